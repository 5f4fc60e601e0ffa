"""Creates teams and characters, from the referee's figures or generated."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import Effect, VehicleKind
from rallymarshal.core import ledger, name_generator
from rallymarshal.core.dice import choose_random
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.text import clean_name, clean_text
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.commands.roster import upsert_vehicle
from rallymarshal.games.death_rally.commands.vehicle_validation import validate_vehicle
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import get_debt_account, get_skill_account
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Team, Vehicle
lazy from rallymarshal.car_wars.design.pricing import find_parts
lazy from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
lazy from rallymarshal.car_wars.design.stats import compute_stats
lazy from rallymarshal.car_wars.design.stock import list_stock_designs

MAX_POINTS = 10_000
_MAX_LOAN_PERCENT_PER_VEHICLE = 42
_TEAM_DESIGN_COUNT = 5


class QuickCar(Struct, frozen=True):
    """The minimum data that the stage rules require for a car."""

    name: str
    hc: int
    driver_level: int | None = 2
    gunner: bool = True
    kind: VehicleKind = VehicleKind.CAR


class NewCharacter(Struct, frozen=True):
    name: str
    points: Mapping[str, int]
    """By skill."""
    role: str = ""
    """For display, such as `Driver 1`."""


def get_default_cash(rules: Rules, *, has_cars: bool) -> int:
    """Return a new team's cash. A team with no cars has spent none of its loan."""
    return 0 if has_cars else rules.loan.amount


def add_quick_team(
    db: Database,
    *,
    name: str,
    cash: int,
    cars: Sequence[QuickCar],
    characters: Sequence[NewCharacter] = (),
    style: str = "",
    override: str = "",
) -> TeamId:
    """Create a team with its loan, `cars` and `characters`, and return its id.

    `characters` take the seats of `cars` in order. If it is empty, they are generated.
    """
    rules = get_active_rules(db, Rules)
    team = teams.create_team(db, name=name, style=style)
    violations = ["The team has more cash left than its loan gave it."] * (cash > rules.loan.amount)
    racer_count = sum(1 + car.gunner for car in cars)
    for character in characters:
        character_name = clean_name(character.name, "character")
        violations += [
            f"{character_name}: {text}" for text in find_point_violations(rules, character.points)
        ]
    if len({clean_text(c.name).casefold() for c in characters}) < len(characters):
        violations.append("Two of the characters have the same name.")
    if max(racer_count, len(characters)) > rules.team.characters:
        violations.append(f"A team has at most {rules.team.characters} characters.")
    if violations:
        log.require_override(db, " ".join(violations), override)
    teams.set_opening_balances(
        db,
        balances={
            ledger.get_cash_account(team.id): cash,
            get_debt_account(team.id): rules.loan.amount,
        },
    )
    character_ids = iter(
        [
            add_character(db, team_id=team.id, name=character.name, points=character.points)
            for character in characters or generate_characters(db, cars)
        ]
    )
    for car in cars:
        driver_id = next(character_ids, None)
        gunner_id = next(character_ids, None) if car.gunner else None
        vehicle = Vehicle(team_id=team.id, name=car.name, kind=car.kind, hc=car.hc)
        db.insert_row(
            replace(validate_vehicle(db, vehicle), driver_id=driver_id, gunner_id=gunner_id)
        )
    return team.id


def generate_characters(db: Database, cars: Sequence[QuickCar]) -> list[NewCharacter]:
    """Return the crews of `cars` in seat order, then the support crew. Nothing is stored.

    If `cars` is empty, the crews are for the number of cars that a team normally enters.
    """
    rules = get_active_rules(db, Rules)
    characters: list[NewCharacter] = []
    used_names, character_count = get_used_character_names(db), db.count_rows(Character)

    def append_character(role: str, base_points: dict[str, int], extra_skills: list[str]) -> None:
        rng = seeds.create_campaign_rng(db, "character", character_count + len(characters))
        used_names.add(name := name_generator.generate_person_name(rng, used_names))
        points = _allocate_points(rules, base_points, extra_skills)
        characters.append(NewCharacter(name, points, role))

    default_car = QuickCar("", 0, min(2, len(rules.skills.levels) - 1))
    cars = cars or [default_car] * min(rules.team.cars, rules.team.characters // 2)
    for number, car in enumerate(cars, 1):
        if car.driver_level is not None and not 0 <= car.driver_level < len(rules.skills.levels):
            raise ValidationError(
                f"A driver's level runs from base to +{len(rules.skills.levels) - 1}."
            )
        driving_skill = skills.get_driving_skill(car.kind)
        append_character(
            f"Driver {number}",
            {driving_skill: skills.get_level_points(rules, car.driver_level)},
            [skills.GUNNER, skills.GUNNER, skills.HANDGUNNER],
        )
        if car.gunner:
            extra_skills = [skills.HANDGUNNER, driving_skill, skills.PARAMEDIC]
            append_character(f"Gunner {number}", {}, [skills.GUNNER] * 3 + extra_skills)
    driving_skill = skills.get_driving_skill(cars[0].kind if cars else VehicleKind.CAR)
    for _ in range(rules.team.characters - len(characters)):
        extra_skills = [driving_skill, driving_skill, skills.GUNNER]
        append_character("Support", {}, [skills.MECHANIC] * 3 + extra_skills)
    return characters


def find_point_violations(rules: Rules, points: Mapping[str, int]) -> list[str]:
    """Return the creation rules that `points` breaks. Raise ValidationError if out of range."""
    for skill, skill_points in points.items():
        if not 0 <= skill_points <= MAX_POINTS:
            raise ValidationError(
                f"{skill} can take 0 to {MAX_POINTS:,} points, not {skill_points:,}."
            )
    limits, violations = rules.team, []
    if (total := sum(points.values())) != limits.creation_points:
        violations.append(f"A new character has {limits.creation_points} points; this has {total}.")
    if max(points.values(), default=0) > limits.max_points_per_skill:
        violations.append(
            f"A new character has at most {limits.max_points_per_skill} points in a skill."
        )
    return violations


def add_sample_team(
    db: Database, *, kind: VehicleKind = VehicleKind.CAR, style: str = ""
) -> TeamId:
    """Generate a complete team with stock designs, whose damage is tracked."""
    rules, options = get_active_rules(db, Rules), _list_team_designs(db, kind)
    name = name_generator.find_unused_name("teams", {team.name for team in db.find_rows(Team)})
    rng = seeds.create_campaign_rng(db, "team", name)
    used_names = {vehicle.name for vehicle in db.find_rows(Vehicle)}
    cars, purchases = [], []
    for _ in range(min(rules.team.cars, 2)):
        used_names.add(car := name_generator.find_unused_name("cars", used_names))
        purchases.append(option := choose_random(options, rng))
        level = min(1 + int(rng.random() * 3), len(rules.skills.levels) - 1)
        cars.append(QuickCar(car, 0, level, option.has_gunner, kind))
    cash = max(rules.loan.amount - sum(option.cost for option in purchases), 0)
    team_id = add_quick_team(db, name=name, cash=cash, cars=cars, style=style, override="Generated")
    for vehicle, option in zip(teams.get_team_vehicles(db, team_id), purchases, strict=True):
        design = replace(option.design, name=vehicle.name)
        stat_line = format_stat_line(designs.get_catalog(db), design)
        built_vehicle = designs.apply_design(db, vehicle, design)
        upsert_vehicle(db, replace(built_vehicle, stat_line=stat_line))
    return team_id


class _DesignOption(Struct, frozen=True):
    design: VehicleDesign
    cost: int
    has_gunner: bool


@cached_query
def _list_team_designs(db: Database, kind: VehicleKind) -> list[_DesignOption]:
    """Return the best electric racing stock designs that leave a team part of its loan."""
    catalog, options = designs.get_catalog(db), []
    for design in (stock.design for stock in list_stock_designs() if stock.role != "general"):
        with suppress(ValidationError):  # A house rule removed one of its parts.
            cost = compute_stats(catalog, design).total_cost
            if catalog.bodies[design.body_id].kind == kind.value and not design.fuel_tank_id:
                has_gunner = bool(find_parts(catalog, design, Effect.GUNNER))
                options.append(_DesignOption(design, cost, has_gunner))
    if not options:
        raise ValidationError(f"The house rules leave a generated team no {kind} to drive.")
    options.sort(key=lambda option: option.cost)
    max_cost = get_active_rules(db, Rules).loan.amount * _MAX_LOAN_PERCENT_PER_VEHICLE // 100
    options = [option for option in options if option.cost <= max_cost] or options[:1]
    # Automatic maintenance seats a gunner in every car, and in no other vehicle.
    options = [o for o in options if o.has_gunner == (kind is VehicleKind.CAR)] or options
    return options[-_TEAM_DESIGN_COUNT:]


def add_character(
    db: Database, *, team_id: TeamId, name: str, points: Mapping[str, int]
) -> CharacterId:
    character = db.insert_row(Character(team_id=team_id, name=clean_name(name, "character")))
    log.set_undo_label(db, f"Add {character.name}")
    opening_balances = {get_skill_account(character.id, skill): n for skill, n in points.items()}
    teams.set_opening_balances(db, balances=opening_balances)
    return character.id


def generate_name_and_skills(
    db: Database, base_points: dict[str, int], extra_skills: Sequence[str]
) -> tuple[str, dict[str, int]]:
    """Return a name, and `base_points` plus levels of `extra_skills` up to the point limit."""
    points = _allocate_points(get_active_rules(db, Rules), base_points, extra_skills)
    rng = seeds.create_campaign_rng(db, "character", db.count_rows(Character))
    return name_generator.generate_person_name(rng, get_used_character_names(db)), points


def _allocate_points(
    rules: Rules, base_points: dict[str, int], extra_skills: Sequence[str]
) -> dict[str, int]:
    points, points_per_level = dict(base_points), rules.skills.levels[0]
    for skill in (*extra_skills, skills.HANDGUNNER, skills.PARAMEDIC, skills.MECHANIC):
        remaining_points = rules.team.creation_points - sum(points.values())
        points[skill] = points.get(skill, 0) + max(min(points_per_level, remaining_points), 0)
    return points


def get_used_character_names(db: Database) -> set[str]:
    return {character.name for character in db.find_rows(Character.Filter(dismissed=False))}
