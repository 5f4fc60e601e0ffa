"""A campaign's active rule tables, and the stored versions that stages refer to."""

import hashlib
from collections.abc import Hashable
from functools import lru_cache
from typing import cast

import msgspec

from rallymarshal.campaign import log
from rallymarshal.core import rule_tables
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.encoding import pack_value, unpack_value
from rallymarshal.storage.rows import HouseRule, RulesVersion


def get_active_rules[R: Rulebook](db: Database, rules_type: type[R]) -> R:
    def load_active_rules() -> R:
        changes = {
            rule.path: rule.value for rule in db.find_rows(HouseRule.Filter(game=rules_type.game))
        }
        return rule_tables.load_rules(rules_type, changes)

    return db.cache.get_or_compute((get_active_rules, rules_type), load_active_rules)


@cached_query
def _compute_fingerprint(db: Database, rules_type: type[Rulebook]) -> tuple[str, bytes]:
    blob = pack_value(get_active_rules(db, rules_type))
    return hashlib.sha256(blob).hexdigest(), blob


def ensure_active_version(db: Database, rules_type: type[Rulebook]) -> int:
    """Return the id of the active rules' RulesVersion, inserting it if it is missing."""
    digest, blob = _compute_fingerprint(db, rules_type)
    existing = db.find_last_row(RulesVersion.Filter(digest=digest))
    return (existing or db.insert_row(RulesVersion(digest=digest, tables=blob))).id


def load_stored_rules[R: Rulebook](db: Database, rules_type: type[R], version_id: int) -> R:
    return cast(
        R, _decode_rules(db.get_row(RulesVersion, version_id).tables, cast(Hashable, rules_type))
    )


@lru_cache(maxsize=16)
def _decode_rules(blob: bytes, rules_type: type[Rulebook]) -> Rulebook:
    # A table that a later release adds is missing from older versions, and takes its default.
    tables = unpack_value(blob, dict)
    if not tables.keys() >= set(rules_type.__struct_encode_fields__):
        tables = {**rule_tables.get_default_tables(rules_type.game), **tables}
    for name in rules_type.retired_tables:
        tables.pop(name, None)
    return msgspec.convert(tables, rules_type)


def set_house_rule(
    db: Database, *, rules_type: type[Rulebook], path: str, value: object | None
) -> None:
    """Override the rule table entry at path with value. None restores the default."""
    db.delete_rows(
        *(
            r
            for r in db.find_rows(HouseRule.Filter(game=rules_type.game))
            if rule_tables.is_within_path(r.path, path)
        )
    )
    if value is not None:
        db.insert_row(HouseRule(game=rules_type.game, path=path, value=msgspec.to_builtins(value)))
    get_active_rules(db, rules_type)  # Raises ValidationError if value is invalid.
    metadata = rule_tables.get_rule_metadata(rules_type.game).get(path)
    title = metadata.title if metadata else path
    log.write_log_entry(
        db, f"House rule: {title}" + (" back to its default" if value is None else "")
    )
