"""Saves and imports events, tracks and house rules as JSON.

All three are entries of a game's rule tables, so they share one format.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.rules.house_rules import find_rulebook, get_rulebook_types
from rallymarshal.campaign.rules.seasons import pin_ended_scales
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core import rule_tables
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.limits import validate_input_limits
from rallymarshal.core.rule_tables import is_within_path
from rallymarshal.core.text import format_count
from rallymarshal.importers.sources import Diagnostics, ImportPreview, ImportSource
from rallymarshal.storage import output_files
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import HouseRule

FORMAT_ID = "rally-marshal-rules"
FORMAT_VERSION = 1
MAX_RULES = 1000
MAX_NESTING_DEPTH = 32


class SavedRule(Struct, frozen=True, forbid_unknown_fields=True):
    game: str
    path: str
    value: object


class _RulesFile(Struct, frozen=True):
    format: str
    version: int
    rules: list[SavedRule]


@dataclass
class ParsedRules:
    rules: list[SavedRule]
    changes: list[list[str]]
    diagnostics: Diagnostics

    def build_preview(self) -> ImportPreview:
        summary = format_count(len(self.rules), "entry", "entries")
        return ImportPreview(summary, ["Game", "Entry", "Change", "Now", "After"], self.changes)


def get_rule_title(rule: SavedRule | HouseRule) -> str:
    """Return the display name of the entry at rule.path."""
    group, _, rest = rule.path.partition(".")
    if group in ("events", "tracks") and rest:
        name = rule.value.get("name", rest) if isinstance(rule.value, dict) else rest
        return f"{group[:-1].capitalize()}: {name}"
    metadata = rule_tables.get_rule_metadata(rule.game)
    if rule.path in metadata:
        return metadata[rule.path].title
    return f"{metadata[group].title}: {rest}" if group in metadata else rule.path


def save_house_rules(path: Path, rules: Sequence[HouseRule]) -> None:
    if not rules:
        raise ValidationError("Select at least one event, track or house rule.")
    rules_file = _RulesFile(
        FORMAT_ID, FORMAT_VERSION, [SavedRule(rule.game, rule.path, rule.value) for rule in rules]
    )
    output_files.write_atomically(
        msgspec.json.format(msgspec.json.encode(rules_file)) + b"\n",
        output_files.validate_output_path(path),
    )


def parse_house_rules(source: ImportSource, existing: Sequence[HouseRule]) -> ParsedRules:
    """Validate source's rules in combination with existing, the campaign's house rules.

    A diagnostic's row is the entry's 1-based index in the file.
    """
    try:
        file = msgspec.json.decode(source.decode_text(), type=_RulesFile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValidationError(f"{source.title} isn't a valid rules file: {error}.") from error
    if (file.format, file.version) != (FORMAT_ID, FORMAT_VERSION):
        raise ValidationError(f"{source.title} is from another program, or a newer Rally Marshal.")
    if not 1 <= len(file.rules) <= MAX_RULES:
        raise ValidationError(
            f"A rules file must have 1 to {MAX_RULES:,} entries, not {len(file.rules):,}."
        )
    _validate_nesting_depth(source, file.rules)
    parsed = ParsedRules(file.rules, [], Diagnostics())
    for game in dict.fromkeys(rule.game for rule in file.rules):
        rows = {row: rule for row, rule in enumerate(file.rules, 1) if rule.game == game}
        if rulebook := find_rulebook(game):
            _compare_rules(
                parsed, *rulebook, rows, {r.path: r.value for r in existing if r.game == game}
            )
        else:
            parsed.diagnostics.add_error(min(rows), f"There is no game called “{game[:40]}”.")
    return parsed


def _validate_nesting_depth(source: ImportSource, rules: Sequence[SavedRule]) -> None:
    """Iterate level by level, since a recursive function would overflow on the rejected input."""
    values = [rule.value for rule in rules]
    for _ in range(MAX_NESTING_DEPTH):
        containers = (
            value.values() if isinstance(value, dict) else value
            for value in values
            if isinstance(value, dict | list)
        )
        values = list(chain.from_iterable(containers))
    if values:
        raise ValidationError(
            f"{source.title} has a value nested over the limit of {MAX_NESTING_DEPTH} levels."
        )


def import_house_rules(db: Database, *, parsed: ParsedRules) -> None:
    parsed.diagnostics.raise_for_errors()
    log.write_log_entry(
        db, f"Load {format_count(len(parsed.rules), 'saved entry', 'saved entries')}"
    )
    replace_house_rules(db, parsed.rules)


def replace_house_rules(db: Database, rules: Sequence[SavedRule]) -> None:
    """Store rules, deleting any house rule at or below their paths.

    They are validated together, since one entry may refer to another in the same list.
    """
    previous_rules = [
        get_active_rules(db, rules_type) for rules_type in get_rulebook_types().values()
    ]
    pin_ended_scales(db)
    for rule in sorted(rules, key=lambda rule: rule.path):
        db.delete_rows(
            *(
                r
                for r in db.find_rows(HouseRule.Filter(game=rule.game))
                if is_within_path(r.path, rule.path)
            )
        )
        db.insert_row(HouseRule(game=rule.game, path=rule.path, value=rule.value))
        log.write_log_entry(db, f"House rule: {get_rule_title(rule)}")
    for previous in previous_rules:
        validate_input_limits(previous, get_active_rules(db, type(previous)))


def _compare_rules(
    parsed: ParsedRules,
    title: str,
    rules_type: type[rule_tables.Rulebook],
    rows: dict[int, SavedRule],
    existing: dict[str, object],
) -> None:
    previous_rules = rule_tables.load_rules(rules_type, existing)

    def load_with_rules(rules: Sequence[SavedRule]) -> object:
        retained = {
            p: v
            for p, v in existing.items()
            if not any(is_within_path(p, rule.path) for rule in rules)
        }
        overrides = retained | {rule.path: rule.value for rule in rules}
        new_rules = rule_tables.load_rules(rules_type, overrides)
        validate_input_limits(previous_rules, new_rules)
        return msgspec.to_builtins(new_rules, str_keys=True)

    try:
        before, after = load_with_rules([]), load_with_rules(list(rows.values()))
    except ValidationError as error:
        # A rule that fails alone may depend on another, so retry it with the valid rules.
        isolated = Diagnostics()
        for row, rule in rows.items():
            with isolated.capture_errors(row):
                load_with_rules([rule])
        invalid_rules = {diagnostic.row: rows[diagnostic.row] for diagnostic in isolated.errors}
        for row, rule in invalid_rules.items():
            with parsed.diagnostics.capture_errors(row, rule.path[:60]):
                load_with_rules(
                    [
                        *(rows[valid_row] for valid_row in rows if valid_row not in invalid_rules),
                        rule,
                    ]
                )
        if not parsed.diagnostics.errors:
            parsed.diagnostics.add_error(0, str(error))
        return
    for row, rule in rows.items():
        if rule.value is None or rule.path == "changed":
            parsed.diagnostics.add_error(row, f"{rule.path[:60]} has no valid value.")
        old, new = _get_value_at_path(before, rule.path), _get_value_at_path(after, rule.path)
        change = "new" if old is None else "unchanged" if old == new else "replaced"
        difference = ("", "") if old == new else _format_difference(old, new)
        parsed.changes.append([title, get_rule_title(rule), change, *difference])


def _get_value_at_path(values: object, path: str) -> object:
    for name in path.split("."):
        values = values.get(name) if isinstance(values, Mapping) else None
    return values


def _format_difference(old: object, new: object) -> tuple[str, str]:
    """Return summaries of old and new, without the keys whose values are equal."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = [key for key in old | new if old.get(key) != new.get(key)]
        old, new = ({key: mapping.get(key) for key in keys} for mapping in (old, new))
    return _summarize_value(old), _summarize_value(new)


def _summarize_value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_summarize_value(item)}" for key, item in value.items() if item)[
            :400
        ]
    if isinstance(value, list | tuple):
        return f"[{'; '.join(map(_summarize_value, value))}]"[:400]
    if isinstance(value, bool):
        return "on" if value else "off"
    return "" if value is None else str(value)
