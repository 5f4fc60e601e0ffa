"""Imports Car Wars stat lines from free-form text. A value that a line omits is None."""

import re
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import PlantKind
from rallymarshal.car_wars.design.pricing import find_parts
from rallymarshal.car_wars.design.record_sheet import build_tire, get_extinguisher_grade
from rallymarshal.car_wars.design.stat_line import parser
from rallymarshal.car_wars.design.stat_line.lexicon import UNLISTED_DROPPED_WEAPONS
from rallymarshal.car_wars.design.stat_line.parser import ParsedStatLine
from rallymarshal.car_wars.design.stat_line.splitter import split_stat_lines
from rallymarshal.car_wars.design.stats import has_snow_traction
from rallymarshal.car_wars.vehicles import FACES, Design, Effect, Part, VehicleKind, WeaponFamily
from rallymarshal.core.money import format_money
from rallymarshal.core.progress import ProgressCallback, ignore_progress
from rallymarshal.core.text import format_count, make_unique_name
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import CellValue, NumberedRow
from rallymarshal.importers.sources import Diagnostics, ImportPreview, ImportSource

_MOUNT = re.compile(r"(?i)\b(?:front|back|rear|left|right|top|underbody|side|turret|linked)\b")
_MANUAL_WEAPON_NAMES = {
    "vulcan-mg": "Vulcan machine gun",
    "heavy-mg": "Heavy machine gun",
    "hd-flamethrower": "Heavy flamethrower",
}
"""Where the names in the JSON output differ from the catalog's."""


class StatLine(Struct, frozen=True):
    row: int
    text: str
    name: str | None
    kind: VehicleKind | None
    hc: int | None
    hc_fast: int | None
    hc_off_road: int | None
    top_speed: float | None
    weight: float | None
    cost: float | None
    snow_tires: bool
    earth_station: bool
    design: Design
    """The record sheet of a manual vehicle: only what the line states."""
    parsed: ParsedStatLine
    """Its design is the line resolved into catalog parts."""

    def to_json(self) -> dict[str, object]:
        design = self.design
        scalar_fields = {
            name: getattr(self, name)
            for name in self.__struct_fields__
            if name not in ("design", "parsed")
        }
        return {
            k: int(v) if isinstance(v, float) and v.is_integer() else v
            for k, v in scalar_fields.items()
        } | {
            "wheels": design.wheels,
            "armor": {face: armor.points for face, armor in design.armor.items()} or None,
            "tires": {w: {"name": t.name, "dp": t.dp} for w, t in design.tires.items()} or None,
            "weapons": [part.name for part in design.parts] or None,
        }


@dataclass
class ParsedStatLines:
    vehicles: list[StatLine]
    diagnostics: Diagnostics

    def build_preview(self) -> ImportPreview:
        columns = ["Name", "Kind", "HC", "Top speed", "Weight", "Cost", "Tires", "Armor", "Weapons"]
        rows = [_format_preview_row(line) for line in self.vehicles]
        return ImportPreview(format_count(len(rows), "vehicle"), columns, rows)


def parse_stat_lines(
    source: ImportSource, catalog: Catalog, *, progress: ProgressCallback = ignore_progress
) -> ParsedStatLines:
    diagnostics = Diagnostics()
    stat_lines, skipped_lines = split_stat_lines(catalog, source.decode_text(), source.title)
    for row, text in skipped_lines:
        diagnostics.add_note(row, f"Skipped, not a stat line: “{text[:60]}”")
    rows: list[NumberedRow] = [(row, [text]) for row, text in stat_lines]
    mapping = SourceMapping.from_lines(rows, source.answers, diagnostics)

    def parse_row(row: int, cells: list[CellValue]) -> StatLine:
        line = parse_stat_line(row, str(cells[0]), catalog, diagnostics)
        if clause := _find_unmatched_mount(line):
            mapping.resolve_row(row, None, f"“{clause[:60]}” is mounted, but matches no part.")
        return line

    return ParsedStatLines(mapping.parse_rows(parse_row, progress), diagnostics)


def parse_stat_line(row: int, text: str, catalog: Catalog, diagnostics: Diagnostics) -> StatLine:
    """Parse one vehicle's text. row is the number of its first line, for diagnostics."""
    parsed = parser.parse_stat_line(catalog, text)
    stated, notes = parsed.stated, list(parsed.notes)
    if parsed.unmatched:
        notes.append(f"No part matches: {', '.join(parsed.unmatched)[:300]}.")
    if not parsed.name:
        notes.append("No name is given, so it will be called Unnamed vehicle.")
    if parsed.kind is None:
        notes.append("No body is given, so it is imported as a car.")
    if not parsed.is_complete and stated.hc is None:
        notes.append("No HC is given. It needs one before it can race.")
    if parsed.is_complete:
        notes += parser.format_differences(catalog, parsed)
    elif stated.hc_fast is None and find_parts(
        catalog, parsed.draft, Effect.SPOILER, Effect.AIRDAM
    ):
        notes.append(
            "It has a spoiler or airdam but gives no HC above 60 mph, so that is left blank."
        )
    for note in notes:
        diagnostics.add_note(row, note)
    return StatLine(
        row=row,
        text=text,
        name=parsed.name or None,
        kind=parsed.kind,
        hc=stated.hc,
        hc_fast=stated.hc_fast,
        hc_off_road=stated.hc_off_road,
        top_speed=stated.top_speed,
        weight=stated.weight,
        cost=stated.cost,
        snow_tires=has_snow_traction(catalog, parsed.draft),
        earth_station=bool(find_parts(catalog, parsed.draft, Effect.EARTH_STATION)),
        design=_build_manual_sheet(catalog, parsed),
        parsed=parsed,
    )


def _find_unmatched_mount(line: StatLine) -> str:
    """Return a clause with a location and unmatched words that weren't kept as a manual weapon."""
    weapon_names = " ".join(name for name, _ in line.parsed.weapons).casefold()
    dropped = [w for w in line.parsed.unmatched if w.casefold() not in f"{weapon_names} armor"]
    clauses = re.split(r"[,;:.()]", " ".join(line.text.split())) if dropped else []
    return next(
        (c.strip() for c in clauses if _MOUNT.search(c) and any(w in c for w in dropped)), ""
    )


def _build_manual_sheet(catalog: Catalog, parsed: ParsedStatLine) -> Design:
    draft = parsed.draft
    tires = {wheel: build_tire(catalog, draft, spec) for wheel, spec in draft.tires.items()}
    plastic, plant = catalog.armor_types[draft.plastic_type_id], catalog.plants.get(draft.plant_id)
    weapons: dict[str, Part] = {}
    for weapon_id, location in parsed.weapons:
        name, is_dropped = weapon_id, weapon_id in UNLISTED_DROPPED_WEAPONS
        if entry := catalog.weapons.get(weapon_id):
            if entry.family is WeaponFamily.LASER and not entry.damage:
                continue
            name = _MANUAL_WEAPON_NAMES.get(weapon_id, entry.name)
            is_dropped = entry.family is WeaponFamily.DROPPED
        name = make_unique_name(f"{name} ({location})" if location else name, weapons)
        weapons[name.casefold()] = Part(name, "weapon", dropped=is_dropped)
    return Design(
        wheels=parsed.wheel_count,
        tires={w: replace(tire, dp=parsed.tire_dps.get(w, tire.dp)) for w, tire in tires.items()},
        armor=draft.armor,
        fireproof_armor=plastic.is_fireproof,
        reflective_armor=plastic.is_reflective,
        reflective_metal=catalog.armor_types[draft.metal_type_id].is_reflective,
        parts=tuple(weapons.values()),
        ram_plate=bool(find_parts(catalog, draft, Effect.RAM_PLATE)),
        gas_engine=bool(draft.fuel_tank_id or (plant and plant.kind is PlantKind.GAS)),
        extinguisher=get_extinguisher_grade(catalog, draft),
        is_reversed=draft.is_reversed,
        is_sloped=draft.is_sloped,
    )


def _format_preview_row(line: StatLine) -> list[str]:
    hc_variants = (line.hc, ""), (line.hc_fast, " above 60"), (line.hc_off_road, " off-road")
    design = line.design
    tires = dict.fromkeys(f"{t.name}, {t.dp} DP" if t.dp else t.name for t in design.tires.values())
    armor = (
        f"{face[0].upper()}{f'{a.metal}/' if a.metal else ''}{a.plastic}"
        for face in FACES
        if (a := design.armor.get(face))
    )
    return [
        line.name or "",
        line.kind or "",
        ", ".join(f"{hc}{suffix}" for hc, suffix in hc_variants if hc is not None),
        "" if line.top_speed is None else f"{line.top_speed:g}",
        "" if line.weight is None else f"{line.weight:,g}",
        "" if line.cost is None else format_money(round(line.cost)),
        f"{design.wheels or ''} {'; '.join(tires)}".strip(),
        " ".join(armor),
        ", ".join(part.name for part in design.parts),
    ]
