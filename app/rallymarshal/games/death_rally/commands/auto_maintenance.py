"""Automatic hiring, repairs and purchases for referee-run teams, through the usual commands."""

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core import ledger
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.games.death_rally.commands import (
    characters,
    clones,
    hits,
    new_teams,
    pit_plan,
    roster,
    seating,
)
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import get_captive_account
from rallymarshal.games.death_rally.rules.tables import Style
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Team


def _get_team_style(db: Database, team_id: TeamId) -> Style:
    return get_rally_rules(db).styles.get_style(db.get_row(Team, team_id).style)


def maintain_between_stages(db: Database, team_id: TeamId) -> None:
    """Run maintenance after a stage, including the last. A player team only gets drivers seated."""
    if db.get_row(Team, team_id).style:
        is_racing = characters.get_racing_character_ids(db, team_id)
        for vehicle in () if is_racing else teams.get_team_vehicles(db, team_id):
            hits.place_damage_randomly(db, vehicle)
        _recover_characters(db, team_id)
        if _get_team_style(db, team_id).repairs and not is_racing:
            pit_plan.perform_all_jobs(db, team_id=team_id, replaces_parts=False)
    fill_seats(db, team_id)


def prepare_for_rally(db: Database, team_id: TeamId) -> None:
    """Heal, hire, repair and buy clones. Does nothing for a player team, or during a rally."""
    if not db.get_row(Team, team_id).style or roster.find_unsettled_rally(db, team_id):
        return
    _recover_characters(db, team_id)
    for member in teams.get_living_characters(db, (team_id,)):
        characters.set_wounds(db, character_id=member.id, wounds=0)
    vehicles = teams.get_team_vehicles(db, team_id)
    for _ in range(
        get_rally_rules(db).team.characters - len(teams.get_living_characters(db, (team_id,)))
    ):
        crew = teams.get_living_characters(db, (team_id,))
        has_mechanic = any(
            characters.get_skill_level(db, c.id, skills.MECHANIC) is not None for c in crew
        )
        driving_skill = (
            skills.get_driving_skill(vehicles[0].kind, vehicles[0].design.is_reversed)
            if vehicles
            else skills.DRIVER
        )
        extra_skills = (
            [driving_skill if has_mechanic else skills.MECHANIC] * 3
            + [skills.GUNNER] * 2
            + [driving_skill]
        )
        name, points = new_teams.generate_name_and_skills(db, {}, extra_skills)
        characters.hire_character(
            db, team_id=team_id, name=name, points=points, override="Generated"
        )
    maintain_between_stages(db, team_id)
    style = _get_team_style(db, team_id)
    price = clones.compute_clone_fee(db, clone=True, programming=True).total
    vehicles, available_ids = teams.get_team_vehicles(db, team_id), _get_available_ids(db, team_id)
    for racer in [v.driver_id for v in vehicles] + [v.gunner_id for v in vehicles]:
        if racer is not None and racer in available_ids:
            for _ in range(style.clones_each - sum(clones.get_clone_counts(db, racer).values())):
                if _can_afford(db, team_id, price + style.reserve):
                    clones.order_clone(db, character_id=racer, programmed=True)


def fill_seats(db: Database, team_id: TeamId) -> None:
    """Fill each empty driver's seat with the best substitute, or else with the gunner.

    Empty gunner's seats are filled only for referee-run teams.
    """
    available_ids = _get_available_ids(db, team_id)
    for vehicle in teams.get_team_vehicles(db, team_id):
        if vehicle.driver_id not in available_ids or roster.is_knocked_out(
            db, vehicle.driver_id or CharacterId(0)
        ):
            gunner = vehicle.gunner_id if vehicle.gunner_id in available_ids else None
            conscious_gunner = gunner if gunner and not roster.is_knocked_out(db, gunner) else None
            if (
                driver := seating.find_best_substitute(
                    db, team_id, skills.get_driving_skill(vehicle.kind, vehicle.design.is_reversed)
                )
                or conscious_gunner
            ):
                gunner = None if gunner == driver else gunner
                roster.change_seats(db, vehicle_id=vehicle.id, driver_id=driver, gunner_id=gunner)
    for vehicle in teams.get_team_vehicles(db, team_id) if db.get_row(Team, team_id).style else ():
        needs_gunner = vehicle.kind is VehicleKind.CAR and vehicle.gunner_id not in available_ids
        driver = vehicle.driver_id
        if (
            needs_gunner
            and driver in available_ids
            and (gunner := seating.find_best_substitute(db, team_id, skills.GUNNER))
        ):
            roster.change_seats(db, vehicle_id=vehicle.id, driver_id=driver, gunner_id=gunner)


def _get_available_ids(db: Database, team_id: TeamId) -> list[CharacterId]:
    return [member.id for member in roster.get_available_characters(db, (team_id,))]


def _can_afford(db: Database, team_id: TeamId, cost: int) -> bool:
    return cost <= max(postings.get_balance(db, ledger.get_cash_account(team_id)), 0)


def _recover_characters(db: Database, team_id: TeamId) -> None:
    members = db.find_rows(Character.Filter(team_id=team_id, dismissed=False))
    available_ids, max_characters = (
        _get_available_ids(db, team_id),
        get_rally_rules(db).team.characters,
    )
    for character_id in (member.id for member in members if member.id not in available_ids):
        if postings.get_balance(db, get_captive_account(character_id)):
            is_recoverable = not postings.get_balance(
                db, ledger.get_dead_account(character_id)
            ) or clones.get_next_clone_state(db, character_id)
            if is_recoverable and _can_afford(
                db, team_id, clones.compute_ransom(db, character_id).total
            ):
                clones.pay_ransom(db, character_id=character_id)
            else:
                clones.refuse_ransom(db, character_id=character_id)
        state = postings.get_balance(
            db, ledger.get_dead_account(character_id)
        ) and clones.get_next_clone_state(db, character_id)
        fee = clones.compute_clone_fee(db, programming=state == clones.BLANK).total
        if (
            state
            and _can_afford(db, team_id, fee)
            and len(teams.get_living_characters(db, (team_id,))) < max_characters
        ):
            clones.activate_clone(db, character_id=character_id)
