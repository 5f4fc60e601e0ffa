"""Parses the skills in a roster sheet, which are given as points or as levels."""

import re

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_name
from rallymarshal.games.death_rally.importers.roster_entries import RosterEntry
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers import value_parsers
from rallymarshal.importers.questions import CellValue
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.importers.table_reader import format_cell_value, normalize_title

SKILL_UNITS = ("points", "levels")

_SKILL_TITLE = re.compile(r"(?:skill\W+)?(.+?)(?:\W+(points|pts|level|skill)\W*)?", re.I)
_SKILL_ITEM = re.compile(r"([^\d+:(]+?)[ :(]*(\+? ?\d{1,4}|\bbase)?\)?", re.I)


class SkillParser:
    def __init__(self, rules: Rules, unit: str, diagnostics: Diagnostics) -> None:
        """unit applies to numbers under a unitless title such as `Driver`."""
        self._rules, self._unit, self._diagnostics = rules, unit, diagnostics
        self._skill_names = {normalize_title(name): name for name in rules.skills.names}
        self._unitless_skills: list[tuple[int, RosterEntry, str]] = []

    def is_skill_title(self, title: str) -> bool:
        skill = self.parse_title(title)[0]
        return skill != title or skill in self._skill_names.values()

    def parse_title(self, title: str) -> tuple[str, str]:
        """Return the skill's name and unit, from a title such as `Luck points`."""
        if not (match := _SKILL_TITLE.fullmatch(title[:200].replace("_", " "))):
            return title, ""
        unit = {"points": "points", "pts": "points", "level": "levels"}.get(
            (match[2] or "").lower(), ""
        )
        name = title if match[1] == match[0] else match[1]
        return self._skill_names.get(normalize_title(name), name), unit

    def apply_unit(self) -> bool:
        """Apply the skill unit, and return whether the unitless values are ambiguous.

        A spreadsheet converts `+2` to 2, so if all are small they could be levels or points.
        """
        numbers = [character.skills[skill] for _, character, skill in self._unitless_skills]
        is_ambiguous = bool(numbers) and max(numbers) < self._rules.skills.levels[0]
        if is_ambiguous and not self._unit:
            self._diagnostics.add_error(
                self._unitless_skills[0][0],
                f"Skills such as {numbers[0]} could be levels or points. Choose which (Skill unit, "
                "or --skills), or title the column like “Driver level”.",
            )
        for row, character, skill in self._unitless_skills if self._unit == "levels" else ():
            with self._diagnostics.capture_errors(row, skill):
                character.skills[skill] = self._get_level_points(character.skills[skill])
        return is_ambiguous

    def set_skill(
        self, row: int, character: RosterEntry | None, skill: str, unit: str, value: CellValue
    ) -> None:
        text = format_cell_value(value).casefold()
        if character is None:
            raise ValidationError("This row names no character.")
        if text in ("base", "untrained"):
            character.skills[skill] = self._get_level_points(0) if text == "base" else 0
        elif text.startswith("+") or unit == "levels":
            character.skills[skill] = self._get_level_points(value_parsers.parse_integer(value))
        else:
            character.skills[skill] = value_parsers.parse_integer(value)
            if not unit:
                self._unitless_skills.append((row, character, skill))

    def parse_item(self, row: int, character: RosterEntry | None, text: str) -> None:
        """Parse text such as `Driver +2`, `Gunner 30`, or `Mechanic` for base level."""
        if not (match := _SKILL_ITEM.fullmatch(text[:200])):
            raise ValidationError(f"“{text[:40]}” should read like Driver +2.")
        name = self._skill_names.get(normalize_title(match[1])) or clean_name(match[1], "skill")
        self.set_skill(row, character, name, "", match[2] or "base")

    def _get_level_points(self, level: int) -> int:
        if not 0 <= level < len(self._rules.skills.levels):
            raise ValidationError(
                f"A level must be from base to +{len(self._rules.skills.levels) - 1}, not {level}."
            )
        return skills.get_level_points(self._rules, level)
