"""Replaces Death Rally's encounter table with a random table."""

import msgspec

from rallymarshal.campaign import log
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.random_tables import DiceTable
from rallymarshal.core.text import MAX_NAME_LENGTH
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers.house_rules import SavedRule, replace_house_rules
from rallymarshal.storage.database import Database


def replace_encounters(db: Database, *, name: str, table: DiceTable) -> None:
    """Store table as a house rule. Raise ValidationError if it has a gap or an overlap.

    A row with the name of an existing encounter keeps that encounter's fight and effects.
    """
    if flaws := table.find_defects():
        raise ValidationError(f"{flaws[0].text} Repair the table before using it for encounters.")
    log.write_log_entry(db, f"Take encounters from {name}", label="Replace the encounter table")
    rows_by_name = {row.name.casefold(): row for row in get_active_rules(db, Rules).encounters}
    dice = table.dice
    reachable = [e for e in table.entries if e.high >= dice.minimum and e.low <= dice.maximum]
    rows = []
    for entry in sorted(reachable, key=lambda entry: entry.low):
        title = " ".join(entry.text.split())[:MAX_NAME_LENGTH]
        text = entry.description if title == entry.text else f"{entry.text} {entry.description}"
        existing = rows_by_name.get(title.casefold())
        row = msgspec.to_builtins(existing) if existing else {"name": title}
        rows.append(row | {"upto": entry.high} | ({"text": text} if text else {}))
    del rows[-1]["upto"]
    changes = {"encounters": rows, "encounter_dice": str(dice)}
    replace_house_rules(db, [SavedRule(Rules.game, path, value) for path, value in changes.items()])
