"""The types that all games share: dice, questions, rule tables, time, money and postings."""
