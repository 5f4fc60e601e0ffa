"""The stat line parser: text to terms, terms to phrases, and phrases to a design."""
