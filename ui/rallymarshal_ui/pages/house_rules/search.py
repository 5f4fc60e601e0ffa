"""Text search in the rule tables of every game."""

from collections.abc import Sequence

from rallymarshal.campaign.rules import house_rules
from rallymarshal.campaign.rules.house_rules import Section
from rallymarshal.campaign.rules.setting_text import format_setting
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.storage.database import Database, cached_query
from rallymarshal_ui.pages.house_rules.columns import SettingRow


def find_sections(db: Database, rules_type: type[Rulebook], terms: Sequence[str]) -> list[Section]:
    """Return the sections whose title, description or settings have every case-folded term."""
    index = _index_sections(db, rules_type)
    return [section for section, text in index if all(term in text for term in terms)]


def find_rows(section: Section, terms: Sequence[str]) -> Sequence[SettingRow]:
    """Return the rows whose names have the terms that the title lacks, or else all."""
    terms = [term for term in terms if term not in section.title.casefold()]
    entries = section.entries
    if section.is_table and not entries:
        return section.rows
    names = (
        (row, (entries[row[0].path[-2]] if entries else row[0]).title.casefold())
        for row in section.rows
    )
    return [row for row, name in names if all(term in name for term in terms)] or section.rows


@cached_query
def _index_sections(db: Database, rules_type: type[Rulebook]) -> list[tuple[Section, str]]:
    return [(s, _join_text(s)) for s in house_rules.build_sections(db, rules_type)]


def _join_text(section: Section) -> str:
    settings = (f"{s.title} {format_setting(s.value)}" for row in section.rows for s in row)
    names = (entry.title for entry in (section.entries or {}).values())
    description = section.metadata.text if section.metadata else ""
    return " ".join((section.title, description, *names, *settings)).casefold()
