"""Overtake detection, fight planning and edits to the fight plan."""

from collections.abc import Mapping, Sequence
from itertools import combinations, count

from msgspec.structs import replace

from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.rules.result import Fight, Pass
from rallymarshal.games.death_rally.rules.tables import Rules

FightPlan = tuple[Fight, ...]


def compute_projected_total(rules: Rules, start: int, eta: int, delay: int) -> int:
    """Return the total time used to plan a car's fights."""
    return start + eta + delay * rules.switches.delay_in_projection


def find_passes(
    starts: Mapping[int, int], speeds: Mapping[int, float], projected: Mapping[int, int]
) -> list[Pass]:
    """Return the passes in road order. `projected` contains the running cars, in start order."""
    passes = []
    for ahead, behind in combinations(projected, 2):
        gap = starts[behind] - starts[ahead]
        if gap == 0:
            if speeds[ahead] == speeds[behind]:
                passes.append(Pass(ahead, behind, 0.0, is_tied=True))
        elif (lead := projected[ahead] - projected[behind]) >= 0:
            passes.append(Pass(ahead, behind, gap / (gap + lead)))
    return sorted(passes, key=lambda meeting: meeting.fraction)


def plan_fights(
    rules: Rules, passes: Sequence[Pass], order: Sequence[int], teams: Mapping[int, int]
) -> FightPlan:
    groups = [{meeting.ahead, meeting.behind} for meeting in passes]
    if rules.switches.merge_meetings:
        group_by_car: dict[int, set[int]] = {}
        for meeting in passes:
            merged = group_by_car.get(meeting.ahead, {meeting.ahead})
            if meeting.behind not in merged:
                merged = merged | group_by_car.get(meeting.behind, {meeting.behind})
                group_by_car |= dict.fromkeys(merged, merged)
        groups = list(
            {id(group_by_car[c]): group_by_car[c] for c in order if c in group_by_car}.values()
        )
    fights = []
    for group in groups:
        cars = tuple(car for car in order if car in group)
        is_peaceful = len({teams[car] for car in cars}) == 1 and not rules.switches.team_mates_fight
        fights.append(Fight("-".join(map(str, cars)), cars, peaceful=is_peaceful))
    return tuple(fights)


def add_fight(plan: FightPlan, cars: Sequence[int], order: Sequence[int]) -> FightPlan:
    lineup = tuple(car for car in order if car in cars)
    if not lineup:
        raise ValidationError("A fight needs at least one car that is still running.")
    used_ids = {fight.id for fight in plan}
    prefix = "-".join(map(str, lineup))
    fight_id = next(name for n in count(1) if (name := f"{prefix}.{n}") not in used_ids)
    return (*plan, Fight(fight_id, lineup))


def split_fight(plan: FightPlan, fight_id: str, removed_cars: Sequence[int]) -> FightPlan:
    """Remove `removed_cars` from the fight. If there are two or more, add a fight for them."""
    index = _find_fight_index(plan, fight_id)
    remaining_cars = tuple(car for car in plan[index].cars if car not in removed_cars)
    if len(remaining_cars) < 2 or not removed_cars:
        raise ValidationError("Select the cars to remove, leaving at least two, or skip the fight.")
    split = add_fight(plan, removed_cars, plan[index].cars)[-1:] if len(removed_cars) > 1 else ()
    return (*plan[:index], replace(plan[index], cars=remaining_cars), *split, *plan[index + 1 :])


def merge_fights(plan: FightPlan, fight_id: str, other_id: str, order: Sequence[int]) -> FightPlan:
    first, other = plan[_find_fight_index(plan, fight_id)], plan[_find_fight_index(plan, other_id)]
    cars = tuple(car for car in order if car in first.cars + other.cars)
    merged = Fight(first.id, cars)
    return tuple(merged if f is first else f for f in plan if f is first or f is not other)


def move_fight(plan: FightPlan, fight_id: str, offset: int) -> FightPlan:
    fights, index = list(plan), _find_fight_index(plan, fight_id)
    fights.insert(max(index + offset, 0), fights.pop(index))
    return tuple(fights)


def toggle_peaceful(plan: FightPlan, fight_id: str) -> FightPlan:
    index = _find_fight_index(plan, fight_id)
    return (
        *plan[:index],
        replace(plan[index], peaceful=not plan[index].peaceful),
        *plan[index + 1 :],
    )


def _find_fight_index(plan: FightPlan, fight_id: str) -> int:
    for index, fight in enumerate(plan):
        if fight.id == fight_id:
            return index
    raise ValidationError("That fight is against an encounter alone, so it isn't part of the plan.")
