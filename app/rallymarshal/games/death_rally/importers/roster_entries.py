"""A parsed roster: its teams, characters and cars, the figures that each has, and its preview."""

from dataclasses import dataclass, field

from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count, join_names
from rallymarshal.importers.sources import Diagnostics, ImportPreview
from rallymarshal.importers.table_reader import format_cell_value

MONEY_KEYS = "cash", "owed", "arrears", "cost"
TEAM_COLUMNS = {"cash": "Cash", "owed": "Debt", "arrears": "Arrears", "colour": "Colour"}
CHARACTER_COLUMNS = {"prestige": "Prestige", "kills": "Kills", "dead": "Dead"}
CAR_COLUMNS = {
    "kind": "Kind",
    "hc": "HC",
    "hc_fast": "HC above 60",
    "hc_off_road": "HC off-road",
    "top_speed": "Top speed",
    "weight": "Weight",
    "cost": "Cost",
    "snow_tires": "Snow tires",
    "earth_station": "Earth station",
    "stat_line": "Stat line",
}

STATE_COLUMNS = {
    "stock": "team",
    "clones": "character",
    "condition": "character",
    "design": "car",
    "damage": "car",
}
"""The owner of each column that an export fills with JSON."""


@dataclass
class RosterEntry:
    """A character or a car. Only the values that the sheet states are present."""

    row: int
    name: str
    values: dict[str, str | float] = field(default_factory=dict)
    skills: dict[str, int] = field(default_factory=dict)
    seats: dict[str, RosterEntry] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    """JSON by key of STATE_COLUMNS."""


@dataclass
class RosterTeam(RosterEntry):
    characters: list[RosterEntry] = field(default_factory=list)
    cars: dict[str, RosterEntry] = field(default_factory=dict)


@dataclass
class ParsedRoster:
    teams: list[RosterTeam]
    diagnostics: Diagnostics
    has_ambiguous_skills: bool = False

    def build_preview(self) -> ImportPreview:
        rows = []
        for team in self.teams:
            rows.append([team.name, "", _format_entry(team, TEAM_COLUMNS)])
            rows += [
                ["", character.name, _format_entry(character, CHARACTER_COLUMNS)]
                for character in team.characters
            ]
            rows += [["", car.name, _format_entry(car, CAR_COLUMNS)] for car in team.cars.values()]
        counts = (
            format_count(len(self.teams), "team"),
            format_count(sum(len(team.characters) for team in self.teams), "character"),
            format_count(sum(len(team.cars) for team in self.teams), "car"),
        )
        return ImportPreview(join_names(counts), ["Team", "Character or car", "Read as"], rows)


def _format_entry(entry: RosterEntry, titles: dict[str, str]) -> str:
    def format_field(key: str, value: str | float) -> str:
        if key in MONEY_KEYS:
            return f"{titles[key]} {format_money(int(value))}"
        if isinstance(value, bool) or key == "stat_line":
            return titles[key] if value else ""
        return f"{titles[key]} {format_cell_value(value)}"

    parts = [format_field(key, entry.values[key]) for key in titles if key in entry.values]
    parts += [
        f"{skill} {format_count(points, 'point')}" for skill, points in sorted(entry.skills.items())
    ]
    parts += [f"{seat} {character.name}" for seat, character in sorted(entry.seats.items())]
    return ", ".join(filter(None, (*parts, *entry.state)))
