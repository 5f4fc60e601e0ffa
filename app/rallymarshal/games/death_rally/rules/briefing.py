"""Text that describes a fight's conditions and causes."""

from collections.abc import Mapping

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_signed, join_names
from rallymarshal.games.death_rally.rules.result import Conditions, FightState, StageResult


def format_fight_conditions(conditions: Conditions, visibility: int) -> str:
    """`visibility` is the to-hit modifier of the weather and of night together."""
    lanes = f"{conditions.road.lanes} lanes" if conditions.road.lanes else "No lanes"
    return f"{lanes} · D {format_signed(conditions.d)} · visibility {format_signed(visibility)}"


def list_fight_causes(
    result: StageResult, card: FightState, entrant_infos: Mapping[int, EntrantInfo]
) -> list[str]:
    miles, cars = result.conditions.miles if result.conditions else 0, card.fight.cars
    passes = [m for m in result.passes if m.ahead in cars and m.behind in cars]
    tied_groups: dict[tuple[int, float], dict[int, str]] = {}
    for car in (car for m in passes if m.is_tied for car in (m.ahead, m.behind)):
        tied_groups.setdefault((result.starts[car], result.speeds[car]), {})[car] = entrant_infos[
            car
        ].name
    pass_causes = [
        f"{join_names(names.values())} start level at {mph:g} mph"
        for (_, mph), names in tied_groups.items()
    ]
    pass_causes += [
        f"{entrant_infos[meeting.behind].name} catches {entrant_infos[meeting.ahead].name} "
        f"at mile {round(miles * meeting.fraction, 1):g}"
        for meeting in passes
        if not meeting.is_tied
    ]
    encounter_causes = [
        f"{entrant_infos[car].name} meets: "
        f"{', '.join(filter(None, (encounter.row.name, encounter.start)))}"
        for car in card.encounters
        for encounter in [result.encounters[car]]
    ]
    return encounter_causes + pass_causes or ["Added by the referee"]
