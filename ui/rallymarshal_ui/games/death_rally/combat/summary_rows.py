"""The table that sums up a finished fight."""

from collections.abc import Mapping

from rallymarshal.car_wars.combat.enums import Presence
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.summary import (
    Condition,
    FightSummary,
    VehicleSummary,
    summarize_fight,
)
from rallymarshal_ui.models.cells import Cell, Column, Row

COLUMNS = (
    Column("Combatant"),
    Column("Result"),
    Column("Damage", 76, align_right=True),
    Column("Shots", 64, align_right=True),
    Column("Casualties"),
)


def build_summary_rows(fight: Fight, colours: Mapping[int, str]) -> list[Row]:
    summary = summarize_fight(fight)
    vehicles, rows = {vehicle.combatant: vehicle for vehicle in summary.vehicles}, []
    for combatant in fight.combatants.values():
        people = [person for person in summary.people if person.combatant == combatant.id]
        vehicle = vehicles.get(combatant.id)
        if vehicle is None and not people:
            continue
        losses = vehicle.losses if vehicle else {}
        shot_counts = [*(vehicle.shots_fired.values() if vehicle else ())]
        shot_counts += [count for person in people for count in person.shots_fired.values()]
        casualties = [
            f"{p.name} {p.condition}" for p in people if p.condition is not Condition.UNHURT
        ]
        plate = str(combatant.id), colours.get(combatant.id, "faint")
        cells = [
            Cell(combatant.name, bold=True, plate=plate),
            _build_result_cell(fight, summary, vehicle) if vehicle else Cell("On foot", "muted"),
            Cell(
                str(sum(losses.values())) if vehicle else "",
                explanation=", ".join(f"{name} {loss}" for name, loss in losses.items()),
            ),
            Cell(str(sum(shot_counts))),
            Cell(", ".join(casualties) or "None", "bad" if casualties else "muted"),
        ]
        rows.append(Row(combatant.id, cells))
    return rows


def _build_result_cell(fight: Fight, summary: FightSummary, vehicle: VehicleSummary) -> Cell:
    killer = vehicle.killer and fight.combatants[vehicle.killer.combatant].name
    credit = f"kill: {killer}" if killer else ""
    if vehicle.presence is Presence.SURRENDERED:
        return Cell("Surrendered", "warn", note=credit)
    if not vehicle.is_drivable:
        credit = credit if vehicle.is_killed else "no kill: it can still fire"
        return Cell("Exploded" if vehicle.has_exploded else "Undrivable", "bad", note=credit)
    return Cell("Got away" if vehicle.combatant == summary.escaped else "Drives on", note=credit)
