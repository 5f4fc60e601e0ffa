"""Warnings about a car that a pit stop or a change of seats could still resolve."""

from collections.abc import Iterator

from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.rules import hazards, skills, vehicle_state
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput


def iter_start_warnings(stage_input: RallyStageInput, car: Car) -> Iterator[str]:
    name = stage_input.entrants[car.id].name
    if car.design:
        losses = vehicle_state.compute_losses(car.vehicle, car.design, stage_input.balances)
        wheels = vehicle_state.list_flat_wheels(car.design, losses)
        if vehicle_state.find_destroyed_plant(car.design, losses):
            yield f"{name} can't start: its power plant is destroyed."
        elif wheels and not car.is_disabled:
            yield f"{name} has no {join_names(wheels)} tire{'s' * (len(wheels) > 1)}."
    if car.driver and hazards.get_driver_level(stage_input, car) is None:
        skill = skills.get_driving_skill(car.kind, car.is_reversed)
        yield format_untrained_warning(stage_input.setup.people[car.driver].name, name, skill)


def format_untrained_warning(driver_name: str, vehicle_name: str, skill: str) -> str:
    return f"{driver_name} has no {skill} skill, which lowers the HC of {vehicle_name}."
