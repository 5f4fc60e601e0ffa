"""Edits of a rule table: a setting's value, a copied or removed row, a restored default."""

import copy
import re

from rallymarshal.campaign import log
from rallymarshal.campaign.rules.house_rules import (
    ABSENT,
    NAME_FIELDS,
    RulePath,
    convert_to_builtins,
    find_setting_metadata,
    get_at_path,
    get_default_root,
    get_row_name,
)
from rallymarshal.campaign.rules.seasons import pin_ended_scales
from rallymarshal.campaign.rules.versions import get_active_rules, set_house_rule
from rallymarshal.core.encoding import get_encoded_fields
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.limits import validate_input_limits
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.core.text import clean_name
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import HouseRule


def edit_setting(
    db: Database, *, rules_type: type[Rulebook], path: RulePath, value: object
) -> None:
    """Set the value, row or list at path. A value of ABSENT or None removes it."""
    previous_rules = get_active_rules(db, rules_type)
    values = _copy_table(previous_rules, path[0])
    container = get_at_path(values, path[:-1])
    if value is not ABSENT and value is not None:
        container[path[-1]] = value
    elif isinstance(container, list):
        del container[int(path[-1])]
    else:
        container.pop(path[-1], None)
    # A house rule's path has only names, so find the longest prefix that contains this change.
    overridden_paths = {rule.path for rule in db.find_rows(HouseRule.Filter(game=rules_type.game))}
    names: list[str] = []
    for key in path:
        if (
            isinstance(key, int)
            or "." in key
            or get_at_path(values, (*names, key)) in (None, ABSENT)
        ):
            break
        names.append(key)
        if ".".join(names) in overridden_paths:
            break
    if not names:
        raise ValidationError("That table can't be left empty.")
    metadata, dotted_path = find_setting_metadata(rules_type, path), ".".join(names)
    log.set_undo_label(db, f"House rule: {metadata.title if metadata else names[0]}")
    pin_ended_scales(db)
    set_house_rule(
        db, rules_type=rules_type, path=dotted_path, value=get_at_path(values, tuple(names))
    )
    validate_input_limits(previous_rules, get_active_rules(db, rules_type))
    current = get_at_path(_copy_table(get_active_rules(db, rules_type), path[0]), tuple(names))
    if current == get_at_path(get_default_root(rules_type).default, tuple(names)):
        db.delete_rows(*db.find_rows(HouseRule.Filter(game=rules_type.game, path=dotted_path)))


def duplicate_row(
    db: Database, *, rules_type: type[Rulebook], path: RulePath, name: str = ""
) -> None:
    """Insert a copy before the row at path. In a dice table, it takes that row's lowest roll.

    In a table of named entries, append the copy under name.
    """
    if isinstance(path[-1], str):
        _duplicate_entry(db, rules_type, path, clean_name(name, "row"))
        return
    rows, index = (
        get_at_path(_copy_table(get_active_rules(db, rules_type), path[0]), path[:-1]),
        int(path[-1]),
    )
    new_row = copy.deepcopy(rows[index])
    if "upto" in new_row:
        new_row["upto"] = rows[index - 1]["upto"] + 1 if index else (new_row["upto"] or 2) - 1
        for row in rows[index:] if new_row["upto"] == rows[index]["upto"] else ():
            row["upto"] = row["upto"] and row["upto"] + 1
    edit_setting(
        db, rules_type=rules_type, path=path[:-1], value=[*rows[:index], new_row, *rows[index:]]
    )


def _duplicate_entry(db: Database, rules_type: type[Rulebook], path: RulePath, name: str) -> None:
    entries = get_at_path(_copy_table(get_active_rules(db, rules_type), path[0]), path[:-1])
    new_entry, key = entries[path[-1]], name
    new_entry.pop("aliases", None)  # An alias would name two entries.
    names = [*entries, *(get_row_name(entry) for entry in entries.values())]
    if name_field := next((field for field in NAME_FIELDS if field in new_entry), None):
        new_entry[name_field] = name
        key = "-".join(re.findall(r"\w+", name.casefold())) or name
    if {key.casefold(), name.casefold()} & {other.casefold() for other in names}:
        raise ValidationError(f"This table already has a row named {name}.")
    edit_setting(db, rules_type=rules_type, path=(*path[:-1], key), value=new_entry)


def remove_row(db: Database, *, rules_type: type[Rulebook], path: RulePath) -> None:
    """Remove a list item, or a named entry that this campaign added."""
    default = get_at_path(get_default_root(rules_type).default, path)
    if isinstance(path[-1], str) and default is not ABSENT:
        raise ValidationError("Other rules refer to this built-in row, so it can't be removed.")
    edit_setting(db, rules_type=rules_type, path=path, value=ABSENT)


def restore_default(db: Database, *, rules_type: type[Rulebook], path: RulePath) -> None:
    default = get_at_path(get_default_root(rules_type).default, path)
    if default is ABSENT:
        raise ValidationError("This entry was added in this campaign, so it has no default.")
    edit_setting(db, rules_type=rules_type, path=path, value=default)


def _copy_table(rules: Rulebook, name: str | int) -> dict[str | int, object]:
    """Return a mutable copy of rules that has only the top-level table with name."""
    return {name: convert_to_builtins(get_encoded_fields(rules).get(str(name)))}
