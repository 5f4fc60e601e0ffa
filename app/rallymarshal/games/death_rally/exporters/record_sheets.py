"""Builds the blocks of a vehicle's record sheet: its figures, and boxes for DP and ammunition."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched

from rallymarshal.car_wars.vehicles import (
    FACES,
    SIDECAR_PREFIX,
    Armor,
    Design,
    Effect,
    Location,
    Part,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    get_wheel_names,
)
from rallymarshal.core.explanations import Unit
from rallymarshal.core.text import capitalize_first
from rallymarshal.exporters.document import (
    Amount,
    Block,
    BoxTrack,
    CellValue,
    Panel,
    PanelGrid,
    Text,
    format_value,
)
from rallymarshal.storage.rows import Vehicle

_COLUMN_COUNT = 3
OCCUPANT_EFFECTS = (Effect.DRIVER, Effect.GUNNER, Effect.PASSENGER)


def build_figure_grid(figures: Mapping[str, CellValue]) -> PanelGrid:
    panels = [Panel(title, figure=format_value(value) or "–") for title, value in figures.items()]
    return PanelGrid("", [panels])


def build_performance_grid(vehicle: Vehicle) -> PanelGrid:
    """Return the vehicle's figures. The HCs include the loss for snow tires."""

    def get_hc(hc: int | None) -> int | None:
        return None if hc is None else hc - vehicle.snow_tires

    return build_figure_grid(
        {
            "Acceleration": vehicle.design.acceleration,
            "Top speed": vehicle.top_speed,
            "HC": get_hc(vehicle.hc),
            "HC above 60": get_hc(vehicle.hc if vehicle.hc_fast is None else vehicle.hc_fast),
            "HC off-road": get_hc(vehicle.hc_off_road),
            "Weight": vehicle.weight and f"{vehicle.weight:,.0f} lb",
            "Cost": None if vehicle.cost is None else Amount(vehicle.cost, Unit.MONEY),
        }
    )


def build_panel_grid(title: str, panels: Sequence[Panel]) -> PanelGrid:
    rows = batched(panels, _COLUMN_COUNT, strict=False)
    return PanelGrid(title, [[*row, *[None] * (_COLUMN_COUNT - len(row))] for row in rows])


def build_damage_grids(
    kind: VehicleKind,
    design: Design,
    damage: Mapping[str, int],
    shots_fired: Mapping[str, int] | None = None,
) -> Iterator[Block]:
    """Yield the exterior as seen from above, then the parts. Both mappings are by part name."""
    faces = FACES[:2] if kind is VehicleKind.CYCLE else FACES
    wheels = get_wheel_names(kind, design.wheels, design.is_reversed)
    armor = {face: _build_armor_panel(design, face, damage) for face in (*faces, *design.armor)}
    tires = {wheel: _build_tire_panel(design, wheel, damage) for wheel in (*wheels, *design.tires)}

    def pop_end_row(end: str) -> list[Panel | None]:
        left_tire = tires.pop(f"{end} left", None) or tires.pop(end, None)
        return [left_tire, armor.pop(end), tires.pop(f"{end} right", None)]

    rows = [
        pop_end_row("front"),
        [armor.pop(face, None) for face in ("left", "top", "right")],
        [
            tires.pop("back left 2", None),
            armor.pop("underbody", None),
            tires.pop("back right 2", None),
        ],
        pop_end_row("back"),
    ]
    yield PanelGrid("Armor and tires", [row for row in rows if any(row)])
    if other_panels := [*armor.values(), *tires.values()]:
        yield build_panel_grid("Sidecar" * bool(design.sidecar_spaces), other_panels)
    parts = [part for part in design.parts if part.effect not in OCCUPANT_EFFECTS]
    boxed_parts = [part for part in parts if part.dp or part.shots or not part.catalog_id]
    boxed_parts.sort(key=lambda part: not (part.loads or part.shots))
    panels = [_build_part_panel(part, damage, shots_fired or {}) for part in boxed_parts]
    blank_panels = [Panel("Part:", tracks=[BoxTrack("DP", None)])] * _COLUMN_COUNT
    yield build_panel_grid("Weapons and parts", panels or blank_panels)
    if names := [
        part.name + f" ({', '.join(part.targets)})" * bool(part.targets)
        for part in parts
        if part not in boxed_parts
    ]:
        yield Text(f"Accessories: {', '.join(names)}.")


def _build_armor_panel(design: Design, face: str, damage: Mapping[str, int]) -> Panel:
    name, armor = get_armor_part_name(face), design.armor.get(face)
    if armor is None and design.compartments:
        armor = Armor()
    tracks = []
    if armor and armor.metal:
        tracks.append(BoxTrack("Metal", armor.metal, damage.get(get_metal_part_name(face), 0)))
    if not tracks or (armor and armor.plastic):
        label = "reflective " * design.reflective_armor + "fireproof " * design.fireproof_armor
        total = armor.plastic if armor else None
        tracks.append(BoxTrack(capitalize_first(f"{label}plastic"), total, damage.get(name, 0)))
    return Panel(capitalize_first(name), tracks=tracks)


def _build_tire_panel(design: Design, wheel: str, damage: Mapping[str, int]) -> Panel:
    name, tire = get_tire_part_name(wheel), design.tires.get(wheel)
    track = BoxTrack("DP", tire.dp if tire else None, damage.get(name, 0))
    return Panel(capitalize_first(name), tire.name if tire else "", [track])


def _build_part_panel(
    part: Part, damage: Mapping[str, int], shots_fired: Mapping[str, int]
) -> Panel:
    details = [SIDECAR_PREFIX.strip() * part.is_in_sidecar, *part.targets]
    if part.location not in (None, Location.PLANT):
        details.append(str(part.location))
    for load in part.loads:
        to_hit = f"to hit {load.stats.to_hit}" if load.stats.to_hit else ""
        details.append(", ".join(filter(None, (load.name, to_hit, str(load.stats.damage or "")))))
    tracks = [BoxTrack("DP", part.dp, damage.get(part.name, 0))]
    if part.shots:
        tracks.append(BoxTrack("Shots", part.shots, shots_fired.get(part.name, 0)))
    detail = " · ".join(dict.fromkeys(filter(None, details)))
    return Panel(capitalize_first(part.name), capitalize_first(detail), tracks)
