"""Commands for user-defined random tables and ad hoc rolls."""

from rallymarshal.campaign import log
from rallymarshal.campaign.rules import seeds
from rallymarshal.core.answer_types import RollAnswer
from rallymarshal.core.dice import DiceSum
from rallymarshal.core.random_tables import DiceTable
from rallymarshal.core.text import clean_name, format_signed, make_unique_name
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import AdHocRoll, RandomTable

_MAX_LISTED_FACES = 20


def add_table(db: Database, *, name: str, table: DiceTable) -> RandomTable:
    """Insert table. A name that is in use gets a number suffix."""
    name = make_unique_name(
        clean_name(name, "table"), {t.name.casefold() for t in db.find_rows(RandomTable)}
    )
    log.write_log_entry(db, f"Add the table {name}", label="Add a random table")
    return db.insert_row(RandomTable(name=name, content=table))


def repair_table(db: Database, *, table_id: int) -> None:
    table = db.get_row(RandomTable, table_id)
    log.write_log_entry(db, f"Repair the table {table.name}", label="Repair a random table")
    db.update_row(table, content=table.content.repair_defects())


def remove_table(db: Database, *, table_id: int) -> None:
    table = db.get_row(RandomTable, table_id)
    log.write_log_entry(db, f"Remove the table {table.name}", label="Remove a random table")
    db.delete_rows(table)


def roll_dice(db: Database, *, dice: str, typed_total: str = "", public: bool = False) -> AdHocRoll:
    """Record typed_total as the result of dice, or roll them if it is blank."""
    parsed = DiceSum.from_notation(dice)
    return _record_roll(db, str(parsed), parsed, None, typed_total, public)


def roll_table(
    db: Database, *, table_id: int, typed_total: str = "", public: bool = False
) -> AdHocRoll:
    table = db.get_row(RandomTable, table_id)
    return _record_roll(db, table.name, table.content.dice, table.content, typed_total, public)


def _record_roll(
    db: Database,
    subject: str,
    dice: DiceSum,
    table: DiceTable | None,
    typed_total: str,
    public: bool,
) -> AdHocRoll:
    last = db.find_last_row(AdHocRoll.Filter(subject=subject))
    number = last.number + 1 if last else 1
    if typed_total.strip():
        total, breakdown = RollAnswer(dice).parse_text(typed_total), "typed"
    else:
        faces = dice.roll_faces(seeds.create_campaign_rng(db, "loose", subject, number))
        total, breakdown = sum(faces) + dice.modifier, "rolled"
        if len(faces) <= _MAX_LISTED_FACES and (len(faces) > 1 or dice.modifier):
            breakdown += (
                f" {' '.join(map(str, faces))}"
                + f" {format_signed(dice.modifier)}" * bool(dice.modifier)
            )
    outcome = ""
    if table:
        results = [
            ": ".join(filter(None, (e.text, e.description))) for e in table.find_entries(total)
        ]
        outcome = " / ".join(results) or "No result: the table has a gap here"
    text = " · ".join(filter(None, (f"{subject}: {total} ({breakdown})", outcome)))
    log.write_log_entry(db, text, label="Roll on a table" if table else "Roll dice", public=public)
    return db.insert_row(
        AdHocRoll(
            subject=subject,
            number=number,
            total=total,
            outcome=outcome,
            breakdown=breakdown,
            public=public,
        )
    )
