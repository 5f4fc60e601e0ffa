"""A game's rule tables: TOML files in `resources/tables/<game>/`, overridden by house rules."""

import copy
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Struct

from rallymarshal.core.errors import ValidationError, format_validation_error
from rallymarshal.core.explanations import Basis, Explanation, Term, Unit
from rallymarshal.core.limits import limit_input
from rallymarshal.core.table_directories import TABLE_DIRECTORIES
from rallymarshal_resources import ROOT


def is_within_path(path: str, parent: str) -> bool:
    """Return whether the dotted path equals parent or is a descendant of it."""
    return f"{path}.".startswith(f"{parent}.")


class RuleTable(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of all rule table structs. Validate ranges with `Meta` or `__post_init__`."""


class RuleMetadata(RuleTable, frozen=True):
    """The title, basis and description of one rule table entry."""

    title: str
    basis: Basis
    text: str


class RangeRow(RuleTable, frozen=True, kw_only=True):
    """A dice table row for rolls up to max_roll. The last row has no upper bound."""

    max_roll: Annotated[int, limit_input(-1_000_000, 1_000_000)] | None = msgspec.field(
        default=None, name="upto"
    )


class Rulebook(RuleTable, frozen=True, kw_only=True):
    game: ClassVar[str]
    retired_tables: ClassVar[tuple[str, ...]] = ()
    """Tables that stored versions and house rules may hold, and that loading skips."""
    changed: tuple[str, ...] = ()
    """The paths that house rules have changed."""

    def build_explanation(
        self, path: str, text: str, *terms: Term, unit: Unit = Unit.NUMBER
    ) -> Explanation:
        """Return an explanation that cites path, as a house rule if one overlaps that path."""
        is_house_rule = any(
            is_within_path(changed, path) or is_within_path(path, changed)
            for changed in self.changed
        )
        basis = Basis.HOUSE_RULE if is_house_rule else get_rule_metadata(self.game)[path].basis
        return Explanation(text, f"{self.game}:{path}", basis, terms, unit)


def find_range_row[B: RangeRow](rows: Sequence[B], roll: int) -> B:
    """Return the row that covers roll. A roll outside the table gives the nearest row."""
    for row in rows:
        if row.max_roll is None or roll <= row.max_roll:
            return row
    return rows[-1]


def validate_range_rows(rows: Sequence[RangeRow], name: str) -> None:
    """Raise ValueError, naming the table, unless max_roll increases on each row but the last."""
    upper_bounds = [row.max_roll for row in rows[:-1] if row.max_roll is not None]
    if not rows or len(upper_bounds) != len(rows) - 1 or upper_bounds != sorted(set(upper_bounds)):
        raise ValueError(f'"Up to" must increase on each row of {name}')


@cache
def _load_table_files(game: str) -> tuple[dict[str, Any], dict[str, RuleMetadata]]:
    values: dict[str, Any] = {}
    metadata: dict[str, RuleMetadata] = {}
    directory = TABLE_DIRECTORIES.get(game, ROOT / "tables" / game)
    for file in sorted(directory.glob("*.toml")):
        content = tomllib.loads(file.read_text(encoding="utf-8"))
        metadata |= msgspec.convert(content.pop("about", {}), dict[str, RuleMetadata])
        values |= content
    return values, metadata


def get_default_tables(game: str) -> Mapping[str, Any]:
    return _load_table_files(game)[0]


def get_rule_metadata(game: str) -> Mapping[str, RuleMetadata]:
    """Return the game's metadata by dotted path, such as `switches.encounters`."""
    return _load_table_files(game)[1]


def find_rule_metadata(rule: str) -> RuleMetadata | None:
    game, _, path = rule.partition(":")
    return get_rule_metadata(game).get(path) if path else None


def load_rules[R: Rulebook](
    rules_type: type[R], house_rules: Mapping[str, object] | None = None
) -> R:
    """Return the default tables with each dotted path in house_rules replaced.

    Raise ValidationError if a path is unknown or a value is invalid.
    """
    values = copy.deepcopy(dict(get_default_tables(rules_type.game)))
    changed = sorted(
        path for path in house_rules or {} if path.split(".")[0] not in rules_type.retired_tables
    )
    try:
        for path in changed:
            *parents, leaf = path.split(".")
            table = values
            for name in parents:
                table = table[name]
            table[leaf] = copy.deepcopy((house_rules or {})[path])
        return msgspec.convert(values | {"changed": changed}, rules_type)
    except (KeyError, TypeError) as error:
        raise ValidationError(f"The tables have no entry {error}.") from error
    except msgspec.ValidationError as error:
        raise ValidationError(
            f"The tables can't take that value ({format_validation_error(error)})."
        ) from error
