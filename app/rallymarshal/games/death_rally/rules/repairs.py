"""Tires, repair costs and Mechanic rolls."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from rallymarshal.car_wars.design import spares
from rallymarshal.car_wars.vehicles import (
    Design,
    Part,
    Tire,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty, Jobs
from rallymarshal.games.death_rally.rules.tables import Rules

ARMOR = "armor"
TIRE, AMMUNITION, BODY_ARMOR = spares.TIRE, spares.AMMUNITION, spares.BODY_ARMOR
DEFAULT_TOOLS = "tool kit"

_CATEGORY_KEYWORDS = ("link", "computer", "laser", "rocket", "radio", "power plant")


def create_tire(rules: Rules, tire_type: str, options: Collection[str] = ()) -> Tire:
    table = rules.tires
    if unknown := ({tire_type} - table.types.keys()) | (set(options) - table.options.keys()):
        raise ValidationError(f"The tire table has no “{min(unknown)[:40]}”.")
    price, dp = Fraction(table.types[tire_type].price), table.types[tire_type].dp
    selected_options = [name for name in table.options if name in options]
    for name in selected_options:
        option = table.options[name]
        if option.excludes in options:
            raise ValidationError(f"A tire can be {name} or {option.excludes}, but not both.")
        price *= Fraction(100 + option.price_percent, 100)
        dp += dp * option.dp_percent // 100 + option.dp
    return Tire(" ".join([tire_type, *selected_options]), max(dp, 1), int(price + Fraction(1, 2)))


def is_snow_tire(tire: Tire | None) -> bool:
    return tire is not None and "snow" in tire.name.casefold().split()


def replace_tires(
    old_tires: Mapping[str, Tire], wheels: Sequence[str], new_tire: Tire | None, wheel_prefix: str
) -> tuple[dict[str, Tire], bool | None]:
    """Fit `new_tire` to each wheel whose name starts with `wheel_prefix`.

    Return the tires by wheel and the new snow-tire flag, which is None if the change doesn't affect
    it.
    """
    tires = {wheel: tire for wheel, tire in old_tires.items() if wheel in wheels}
    if new_tire is None:
        return tires, None
    tires |= {wheel: new_tire for wheel in wheels if wheel.startswith(wheel_prefix)}
    if not any(map(is_snow_tire, (new_tire, *old_tires.values()))):
        return tires, None
    return tires, all(is_snow_tire(tires.get(wheel)) for wheel in wheels)


def get_part_jobs(rules: Rules, part: Part) -> Jobs:
    """Return the job difficulties. A generic weapon or accessory is categorized by its name."""
    category = part.category
    if category in ("weapon", "accessory") or category not in rules.jobs:
        default_category = category if category in rules.jobs else "accessory"
        category = next(
            (keyword for keyword in _CATEGORY_KEYWORDS if keyword in part.name.casefold()),
            default_category,
        )
    return rules.jobs.get(category, Jobs())


def compute_armor_repair_cost(
    rules: Rules, design: Design, points: int, *, is_metal: bool = False
) -> int:
    costs = rules.repair_costs
    if is_metal:
        return points * costs.metal_point
    factor: int = costs.special_armor_factor ** (design.fireproof_armor + design.reflective_armor)
    return points * costs.armor_point * factor


def compute_part_repair_cost(rules: Rules, price: int, hits: int) -> int:
    costs = rules.repair_costs
    percent = costs.first_hit_percent + costs.further_hit_percent * (hits - 1)
    return price * percent // 100 if hits > 0 else 0


def compute_own_repair_cost(rules: Rules, cost: int, label: str) -> Explanation:
    discount = cost // rules.repair_costs.own_work_saves_one_in
    terms = Term(cost, label), Term(-discount, "own work")
    return rules.build_explanation("repair_costs", "Repair", *terms, unit=Unit.MONEY)


def compute_sale_price(rules: Rules, price: int, repair_cost: int) -> Explanation:
    net_value = max(price - repair_cost, 0)
    terms = (
        Term(price, "price"),
        Term(net_value - price, "repairs"),
        Term(net_value * rules.repair_costs.sale_percent // 100 - net_value, "second-hand"),
    )
    return rules.build_explanation("repair_costs", "Sale", *terms, unit=Unit.MONEY)


class Worker(Struct, frozen=True):
    """One character's parameters for one job."""

    id: CharacterId
    target_roll: int | None
    """The minimum 2d6 total for a success, including tools. None if the job is impossible."""
    minutes: int
    """The duration of one attempt."""
    attempts: int | None
    """The number of attempts that fit in the remaining hours. None if hours are unlimited."""

    @property
    def is_capable(self) -> bool:
        return self.target_roll is not None and self.target_roll <= 12


def create_worker(
    rules: Rules,
    character_id: CharacterId,
    level: int | None,
    difficulty: Difficulty,
    tools: str,
    minutes_left: int | None,
) -> Worker:
    table = rules.mechanic
    if tools not in table.tools:
        raise ValidationError(
            f"Unknown tools “{tools[:40]}”. Select one of: {', '.join(table.tools)}."
        )
    row = table.targets[min(0 if level is None else level + 1, len(table.targets) - 1)]
    is_fast = level is not None and level >= table.fast_level
    minutes = table.fast_minutes if is_fast else table.attempt_minutes
    target_roll = row[difficulty] - table.tools[tools] if difficulty in row else None
    attempts = None if minutes_left is None else max(minutes_left, 0) // minutes
    return Worker(character_id, target_roll, minutes, attempts)


def select_workers(rules: Rules, workers: Sequence[Worker]) -> list[Worker]:
    """Return the best of the workers who have the skill and the hours. A certain job needs one."""
    candidates = sorted(
        (worker for worker in workers if worker.is_capable and worker.attempts != 0),
        key=lambda w: (max(w.target_roll or 0, 2), w.minutes, -(w.attempts or 0)),
    )
    is_success_certain = bool(candidates) and (candidates[0].target_roll or 0) <= 2
    return candidates[: 1 if is_success_certain else rules.mechanic.max_workers_per_job]


def compute_expected_hours(workers: Sequence[Worker], successes: int) -> float | None:
    """Return successes divided by the workers' mean successes an hour, or None with no worker."""
    totals = [first + second for first in range(1, 7) for second in range(1, 7)]
    hourly_rate = sum(
        sum(total >= (worker.target_roll or 0) for total in totals) / 36 * 60 / worker.minutes
        for worker in workers
    )
    if not hourly_rate:
        return None
    return max(successes / hourly_rate, min(worker.minutes for worker in workers) / 60)


class WorkResult(Struct, frozen=True):
    successes: int
    rolls: dict[CharacterId, tuple[int, ...]]
    """The 2d6 totals by character id."""


def run_repair_attempts(
    workers: Sequence[Worker],
    required_successes: int,
    roll_attempt: Callable[[Worker, int], int | None],
) -> WorkResult:
    """Run the workers' attempts in time order, until `required_successes` or no attempts remain.

    `roll_attempt(worker, attempt_index)` returns the 2d6 total, or None to stop.
    """
    rolls: dict[CharacterId, tuple[int, ...]] = {worker.id: () for worker in workers}
    successes = 0
    while successes < required_successes:
        available = [
            w
            for w in workers
            if w.is_capable and (w.attempts is None or len(rolls[w.id]) < w.attempts)
        ]
        if not available:
            break
        worker = min(available, key=lambda w: (len(rolls[w.id]) + 1) * w.minutes)
        if (total := roll_attempt(worker, len(rolls[worker.id]))) is None:
            break
        rolls[worker.id] += (total,)
        successes += total >= (worker.target_roll or 0)
    return WorkResult(successes, rolls)


def format_hours(minutes: int) -> str:
    return format_count(minutes // 60, "hour") if minutes % 60 == 0 else f"{minutes / 60:.3g} hours"
