"""Any game's rule tables as sections of settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.rules.season_rules import SeasonRules
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core import rule_tables
from rallymarshal.core.encoding import get_encoded_fields
from rallymarshal.core.rule_tables import Rulebook, RuleMetadata
from rallymarshal.core.text import capitalize_first
from rallymarshal.storage.database import Database, cached_query

RulePath = tuple[str | int, ...]
"""The path of one value, as encoded field names and list indexes."""

ABSENT = object()

NAME_FIELDS = ("name", "title")


@dataclass(frozen=True)
class Setting:
    path: RulePath
    title: str
    value_type: inspect.Type
    value: Any
    default: Any
    """ABSENT if a house rule added this value."""

    @property
    def changed(self) -> bool:
        return bool(self.value != self.default)


@dataclass(frozen=True)
class Section:
    """A list of single settings, one in each row, or a table with a row for each item."""

    path: RulePath
    titles: tuple[str, ...]
    """The titles of the groups that contain it, outermost first, and then its own."""
    metadata: RuleMetadata | None
    rows: tuple[tuple[Setting, ...], ...]
    is_table: bool
    changed: bool
    entries: Mapping[str | int, Setting] | None = None
    """For a table of named entries, each row as a whole, by its key."""

    @property
    def title(self) -> str:
        return " › ".join(self.titles)


def get_rulebook_types() -> dict[str, type[Rulebook]]:
    """Return the rulebook type of each game and of the season, by title."""
    rulebook_types: dict[str, type[Rulebook]] = {}
    for adapter in ADAPTERS.values():
        rulebook_types[adapter.game.title] = adapter.game.rules_type
        rulebook_types |= adapter.get_extra_rulebooks()
    return rulebook_types | {"Season": SeasonRules}


def find_rulebook(game: str) -> tuple[str, type[Rulebook]] | None:
    """Return the title and rulebook type for a value of HouseRule.game."""
    return next((pair for pair in get_rulebook_types().items() if pair[1].game == game), None)


def find_setting_metadata(rules_type: type[Rulebook], path: RulePath) -> RuleMetadata | None:
    metadata_by_path = rule_tables.get_rule_metadata(rules_type.game)
    paths = (".".join(map(str, path[:length])) for length in range(len(path), 0, -1))
    return next(
        (metadata_by_path[dotted_path] for dotted_path in paths if dotted_path in metadata_by_path),
        None,
    )


@cached_query
def build_sections(db: Database, rules_type: type[Rulebook]) -> tuple[Section, ...]:
    rules, root = get_active_rules(db, rules_type), get_default_root(rules_type)
    changed_names = {path.partition(".")[0] for path in rules.changed}
    values = get_encoded_fields(rules)
    sections: list[Section] = []
    for name, default_sections in _build_default_sections(rules_type).items():
        if name in changed_names:
            changed_root = replace(root, value={name: convert_to_builtins(values[name])})
            entry = next(e for e in _list_children(changed_root) if e.path == (name,))
            sections += _iter_sections(rules_type, entry, ())
        else:
            sections += default_sections
    return tuple(sorted(sections, key=lambda section: section.path != ("switches",)))


@cache
def get_default_root(rules_type: type[Rulebook]) -> Setting:
    """Return the default tables, which callers must not mutate."""
    default = convert_to_builtins(rule_tables.load_rules(rules_type))
    return Setting((), "", inspect.type_info(rules_type), default, default)


@cache
def _build_default_sections(rules_type: type[Rulebook]) -> dict[str, tuple[Section, ...]]:
    """Return the sections of each top-level table, so that an edit rebuilds only its own."""
    return {
        str(entry.path[0]): tuple(_iter_sections(rules_type, entry, ()))
        for entry in _list_children(get_default_root(rules_type))
        if entry.path != ("changed",)
    }


def convert_to_builtins(value: object) -> Any:
    """Convert value to dicts and lists, including the defaults that encoding would omit."""
    if isinstance(value, msgspec.Struct):
        value = get_encoded_fields(value)
    if isinstance(value, dict):
        return {str(name): convert_to_builtins(child) for name, child in value.items()}
    if isinstance(value, tuple | list):
        return [convert_to_builtins(item) for item in value]
    return msgspec.to_builtins(value)


def get_at_path(values: Any, path: RulePath) -> Any:
    try:
        for key in path:
            values = values[key]
    except KeyError, IndexError, TypeError:
        return ABSENT
    return values


def unwrap_type(value_type: inspect.Type) -> inspect.Type:
    if isinstance(value_type, inspect.UnionType):
        return unwrap_type(next(t for t in value_type.types if not isinstance(t, inspect.NoneType)))
    return unwrap_type(value_type.type) if isinstance(value_type, inspect.Metadata) else value_type


def _is_table(setting: Setting) -> bool:
    value_type = unwrap_type(setting.value_type)
    return isinstance(value_type, inspect.CollectionType) and isinstance(
        unwrap_type(value_type.item_type), inspect.StructType | inspect.DictType
    )


def _is_entry_table(setting: Setting) -> bool:
    """Return whether setting maps keys to structs, such as the weapons of a catalog."""
    value_type = unwrap_type(setting.value_type)
    return isinstance(value_type, inspect.DictType) and isinstance(
        unwrap_type(value_type.value_type), inspect.StructType
    )


def _is_scalar(setting: Setting) -> bool:
    nested = isinstance(unwrap_type(setting.value_type), inspect.StructType | inspect.DictType)
    return not nested and not _is_table(setting)


def _list_children(setting: Setting) -> list[Setting]:
    value_type, value = unwrap_type(setting.value_type), setting.value
    child_types: dict[str | int, inspect.Type] = {}
    if isinstance(value_type, inspect.StructType) and value is not None:
        child_types = {field.encode_name: field.type for field in value_type.fields}
    elif isinstance(value_type, inspect.DictType):
        child_types = dict.fromkeys(value or (), value_type.value_type)
    elif isinstance(value_type, inspect.CollectionType):
        child_types = dict.fromkeys(range(len(value or ())), value_type.item_type)
    children = []
    for key, child_type in child_types.items():
        child, default = (get_at_path(values, (key,)) for values in (value, setting.default))
        title = _format_title(key, child)
        child = None if child is ABSENT else child
        children.append(Setting((*setting.path, key), title, child_type, child, default))
    return children


def get_row_name(value: object) -> str:
    fields = value if isinstance(value, dict) else {}
    return next((str(fields[field]) for field in NAME_FIELDS if fields.get(field)), "")


def _format_title(key: str | int, value: object) -> str:
    if isinstance(key, str):
        # A capitalized key is itself a name, and unlike a name field it is unique.
        return key if key[:1].isupper() else get_row_name(value) or _format_key(key)
    max_roll = value.get("upto") if isinstance(value, dict) else None
    return get_row_name(value) or (f"Up to {max_roll}" if max_roll else f"Row {key + 1}")


def _fill_missing_keys(row: Setting, rows: list[Setting]) -> Setting:
    """If row is a mapping, return it with an empty cell for each key that only other rows have."""
    value_type = unwrap_type(row.value_type)
    if not isinstance(value_type, inspect.DictType):
        return row
    blank = dict.fromkeys(key for other in rows for key in other.value)
    cells = inspect.DictType(
        value_type.key_type, inspect.UnionType((value_type.value_type, inspect.NoneType()))
    )
    default = row.default if row.default is ABSENT else blank | row.default
    return Setting(row.path, row.title, cells, blank | row.value, default)


@cache
def _format_key(name: str) -> str:
    spellings = {"dh": "DH", "d": "D", "hc": "HC", "dp": "DP", "upto": "up to"}
    text = " ".join(spellings.get(word, word) for word in name.split("_"))
    return capitalize_first(text)


def _get_title(rules_type: type[Rulebook], setting: Setting) -> str:
    metadata = rule_tables.get_rule_metadata(rules_type.game).get(".".join(map(str, setting.path)))
    return metadata.title if metadata else setting.title


def _iter_sections(
    rules_type: type[Rulebook], setting: Setting, group_titles: tuple[str, ...]
) -> Iterator[Section]:
    metadata, children = find_setting_metadata(rules_type, setting.path), _list_children(setting)
    title = _get_title(rules_type, setting)
    titles = group_titles if title in group_titles[:-1] else (*group_titles, title)
    if _is_scalar(setting):
        yield Section(setting.path, titles, metadata, ((setting,),), False, setting.changed)
    elif _is_table(setting) or _is_entry_table(setting):
        fields = [_list_children(_fill_missing_keys(row, children)) for row in children]
        rows = tuple(filter(None, (tuple(filter(_is_scalar, row)) for row in fields)))
        entries = None if _is_table(setting) else {row.path[-1]: row for row in children}
        if rows or (not children and setting.default not in ([], {}, ABSENT, None)):
            yield Section(setting.path, titles, metadata, rows, True, setting.changed, entries)
        for row, row_fields in zip(children, fields, strict=True):
            for child in (child for child in row_fields if not _is_scalar(child)):
                yield from _iter_sections(rules_type, child, (*titles, row.title))
    else:
        scalars = tuple(
            (replace(child, title=_get_title(rules_type, child)),)
            for child in children
            if _is_scalar(child)
        )
        if scalars:
            changed = any(scalar.changed for (scalar,) in scalars)
            yield Section(setting.path, titles, metadata, scalars, False, changed)
        for child in (child for child in children if not _is_scalar(child)):
            yield from _iter_sections(rules_type, child, titles)
