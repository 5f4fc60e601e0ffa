"""Hiring and dismissing characters, and recording their points, wounds and deaths."""

from collections.abc import Mapping

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance, get_balances, post_action
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.text import clean_name, clean_text, format_count
from rallymarshal.games.death_rally.commands import body_armor, clones, new_teams, roster
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    create_zeroing_posting,
    get_rally_rules,
    record_transaction,
)
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import (
    get_captive_account,
    get_skill_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.games.death_rally.rules.start_warnings import format_untrained_warning
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Team, Vehicle

DEFAULT_AWARD_REASON = "The referee's award"
MAX_POINTS = new_teams.MAX_POINTS

_DEATH_REVERTED_REASON = "The death was taken back"


def get_general_points_account(character_id: CharacterId) -> Account:
    """Return the account of points awarded by the referee and not yet spent on a skill."""
    return Account("general points", OwnerType.CHARACTER, character_id)


def get_skill_points(
    db: Database, character_id: CharacterId, *, published: bool = False
) -> dict[str, int]:
    accounts = get_balances(db, OwnerType.CHARACTER, (character_id,), published=published)
    return {account.detail: n for account, n in accounts.items() if account.kind == "skill"}


def get_mechanic_level(db: Database, character_id: CharacterId) -> int | None:
    """Return the Mechanic level less the loss for wounds. Below base level it is None."""
    level = get_skill_level(db, character_id, skills.MECHANIC)
    if level is not None:
        level -= get_wound_penalty(db, character_id)
    return None if level is None or level < 0 else level


def get_wound_penalty(db: Database, character_id: CharacterId) -> int:
    """Return the levels that wounds subtract from each of the character's skills."""
    is_wounded = get_balance(db, get_wounds_account(character_id))
    return get_rally_rules(db).wounds.skill_loss if is_wounded else 0


def get_skill_level(db: Database, character_id: CharacterId, skill: str) -> int | None:
    points = get_balance(db, get_skill_account(character_id, skill))
    return skills.get_skill_level(get_rally_rules(db), points, skill)


def normalize_skill_name(
    db: Database, raw_name: str, character_id: CharacterId | None = None
) -> str:
    """Return the known skill that matches `raw_name` ignoring case, or else the cleaned name."""
    name = clean_name(raw_name, "skill")
    own_skills = get_skill_points(db, character_id) if character_id else {}
    known_skills = (*get_rally_rules(db).skills.names, *own_skills)
    return next((skill for skill in known_skills if skill.casefold() == name.casefold()), name)


def hire_character(
    db: Database, *, team_id: TeamId, name: str, points: Mapping[str, int], override: str = ""
) -> CharacterId:
    rules, team = get_rally_rules(db), db.get_row(Team, team_id)
    name, points_by_skill = clean_name(name, "character"), dict[str, int]()
    for raw_name, skill_points in points.items():
        skill = normalize_skill_name(db, raw_name)
        points_by_skill[skill] = points_by_skill.get(skill, 0) + skill_points
    team_rules, violations = rules.team, []
    if rally := roster.find_unsettled_rally(db, team_id):
        violations.append(f"{team.name} can't hire until {rally.name} is settled.")
    members = teams.get_living_characters(db, (team_id,))
    if any(member.name.casefold() == name.casefold() for member in members):
        violations.append(f"{team.name} already has someone called {name}.")
    if len(members) >= team_rules.characters:
        violations.append(f"A team has at most {team_rules.characters} characters.")
    violations += new_teams.find_point_violations(rules, points_by_skill)
    if violations:
        log.require_override(db, " ".join(violations), override)
    log.write_log_entry(db, f"{team.name} hires {name}", public=True)
    dismiss_dead_characters(db, team_id)
    return new_teams.add_character(db, team_id=team_id, name=name, points=points_by_skill)


def dismiss_dead_characters(db: Database, team_id: TeamId) -> None:
    """Dismiss the team's dead characters who have no usable clone and aren't held for ransom."""
    for member in db.find_rows(Character.Filter(team_id=team_id, dismissed=False)):
        is_permanently_dead = get_balance(
            db, ledger.get_dead_account(member.id)
        ) and not clones.get_next_clone_state(db, member.id)
        if is_permanently_dead and not get_balance(db, get_captive_account(member.id)):
            _remove_from_roster(db, member)


def _remove_from_roster(db: Database, character: Character) -> None:
    if postings := body_armor.create_suit_removal_postings(
        db, character.id, f"Left by {character.name}"
    ):
        post_action(db, "body armor", postings)
    roster.unseat_character(db, character)
    db.update_row(character, dismissed=True)


def dismiss_character(db: Database, *, character_id: CharacterId, override: str = "") -> None:
    character = db.get_row(Character, character_id)
    if character.dismissed:
        raise ValidationError(f"{character.name} has already left the team.")
    if get_balance(db, get_captive_account(character_id)):
        raise ValidationError(f"{character.name} is held for ransom. Pay it or refuse it first.")
    _require_not_racing(db, character)
    if rally := roster.find_unsettled_rally(db, character.team_id):
        log.require_override(
            db, f"Nobody can be dismissed until {rally.name} is settled.", override
        )
    _remove_from_roster(db, character)
    log.write_log_entry(
        db, f"{character.name} leaves {db.get_row(Team, character.team_id).name}", public=True
    )


def assign_seat(
    db: Database,
    *,
    character_id: CharacterId,
    vehicle_id: VehicleId,
    drives: bool,
    override: str = "",
) -> None:
    """Seat the character as driver or gunner. A `vehicle_id` of 0 selects the support crew."""
    character = db.get_row(Character, character_id)
    if not vehicle_id:
        roster.unseat_character(db, character)
        log.write_log_entry(db, f"{character.name} joins the support crew")
        return
    vehicle = db.get_row(Vehicle, vehicle_id)
    other_occupant_id = vehicle.gunner_id if drives else vehicle.driver_id
    if other_occupant_id not in {
        c.id for c in roster.get_available_characters(db, (vehicle.team_id,))
    } - {character_id}:
        other_occupant_id = None
    driver, gunner = (
        (character_id, other_occupant_id) if drives else (other_occupant_id, character_id)
    )
    roster.change_seats(
        db, vehicle_id=vehicle_id, driver_id=driver, gunner_id=gunner, override=override
    )


def award_points(
    db: Database,
    *,
    character_id: CharacterId,
    given: int | None = None,
    reason: str = "",
    spent: int | None = None,
    skill: str = "",
    override: str = "",
) -> None:
    """Add `given` general points, spend `spent` on `skill`, or both, in one undo step."""
    if given is None and spent is None:
        raise ValidationError("Enter the points to award or to spend.")
    if given is not None:
        account = get_general_points_account(character_id)
        teams.adjust_account(
            db, account=account, amount=given, reason=reason or DEFAULT_AWARD_REASON
        )
    if spent is not None:
        spend_points(db, character_id=character_id, skill=skill, points=spent, override=override)


def spend_points(
    db: Database, *, character_id: CharacterId, skill: str, points: int, override: str = ""
) -> None:
    character, skill = (
        _require_living_character(db, character_id),
        normalize_skill_name(db, skill, character_id),
    )
    available_points = get_balance(db, get_general_points_account(character_id))
    if not 1 <= points <= available_points:
        raise ValidationError(
            f"{character.name} has {format_count(available_points, 'general point')} to spend."
        )
    if skill == skills.MECHANIC:
        log.require_override(db, "Mechanic can't be raised with points after creation.", override)
    explanation = f"General points spent on {skill}"
    postings = [
        create_posting(get_general_points_account(character_id), -points, explanation),
        create_posting(get_skill_account(character_id, skill), points, explanation),
    ]
    text = f"{character.name} spends {format_count(points, 'point')} on {skill}"
    record_transaction(db, character.team_id, "training", text, postings, public=True)


def set_wounds(db: Database, *, character_id: CharacterId, wounds: int, cause: str = "") -> None:
    character, fatal_wounds = (
        _require_living_character(db, character_id),
        get_rally_rules(db).wounds.dead,
    )
    if not 0 <= wounds < fatal_wounds:
        raise ValidationError(
            f"Wounds must be from 0 to {fatal_wounds - 1}, not {wounds}. "
            f"For {fatal_wounds} or more, record a death."
        )
    if change := wounds - get_balance(db, get_wounds_account(character_id)):
        explanation = clean_text(cause) or ("Wounded" if change > 0 else "Healed")
        text = f"{character.name} now has {format_count(wounds, 'wound')}: {explanation}"
        postings = [create_posting(get_wounds_account(character_id), change, explanation)]
        record_transaction(db, character.team_id, "a medical entry", text, postings)


def record_death(
    db: Database,
    *,
    character_id: CharacterId,
    fate: Fate,
    cause: str = "",
    prestige: int | None = None,
) -> None:
    """Record a death outside a stage. `prestige` overrides the table's change for `fate`."""
    character, rules = _require_living_character(db, character_id), get_rally_rules(db)
    if not fate.is_fatal or abs(prestige or 0) > MAX_POINTS:
        raise ValidationError(
            f"Select how {character.name} died, and enter at most {MAX_POINTS:,} prestige."
        )
    _require_not_racing(db, character)
    loss, cause = rules.prestige.deaths.get_prestige(fate.value), clean_text(cause)
    is_default_loss = prestige in (None, loss)
    postings = [
        create_posting(ledger.get_dead_account(character_id), 1, cause or "Died off the road"),
        create_posting(
            ledger.get_prestige_account(character_id),
            loss if prestige is None else prestige,
            rules.build_explanation("prestige", "Died") if is_default_loss else "Died",
        ),
    ]
    text = f"{character.name} dies" + (f": {cause}" if cause else "")
    record_transaction(db, character.team_id, "death", text, postings, public=True)


def revert_death(
    db: Database, *, character_id: CharacterId, reason: str, prestige: int = 0
) -> None:
    """Revert a death that was entered by mistake, and add `prestige` to the character."""
    character, cleaned_reason = db.get_row(Character, character_id), clean_text(reason)
    if not get_balance(db, ledger.get_dead_account(character_id)):
        raise ValidationError(f"{character.name} isn't dead.")
    if not cleaned_reason or abs(prestige) > MAX_POINTS:
        raise ValidationError(f"Enter a reason for the log, and at most {MAX_POINTS:,} prestige.")
    db.update_row(character, dismissed=False)
    postings = [
        create_zeroing_posting(db, get_account(character_id), _DEATH_REVERTED_REASON)
        for get_account in (ledger.get_dead_account, clones.get_lost_body_account)
    ]
    postings.append(
        create_posting(ledger.get_prestige_account(character_id), prestige, _DEATH_REVERTED_REASON)
    )
    text = f"{character.name} is alive after all"
    record_transaction(db, character.team_id, "correction", text, postings, public=True)
    log.require_override(db, "The dead stay dead.", cleaned_reason)


def get_racing_character_ids(db: Database, team_id: TeamId) -> set[CharacterId]:
    """Return the crews of the team's open stage. Empty until its speeds are revealed."""
    rally = roster.find_unsettled_rally(db, team_id)
    stage_state = get_latest_stage_state(db, rally.id) if rally else None
    crews = stage_state.result.crews.values() if stage_state and stage_state.context.locked else ()
    return {character_id for crew in crews for character_id in crew}


def _require_not_racing(db: Database, character: Character) -> None:
    if character.id in get_racing_character_ids(db, character.team_id):
        raise ValidationError(
            f"{character.name} is out on the stage. Record it on the race page, or close the stage."
        )


def _require_living_character(db: Database, character_id: CharacterId) -> Character:
    character = db.get_row(Character, character_id)
    if character not in teams.get_living_characters(db, (character.team_id,)):
        raise ValidationError(f"{character.name} is dead, or has left the team.")
    return character


def format_driver_warning(db: Database, vehicle: Vehicle) -> str:
    """Return an empty string unless the driver of vehicle lacks the skill for it."""
    skill = skills.get_driving_skill(vehicle.kind, vehicle.design.is_reversed)
    if not vehicle.driver_id or get_skill_level(db, vehicle.driver_id, skill) is not None:
        return ""
    driver = db.get_row(Character, vehicle.driver_id)
    return format_untrained_warning(driver.name, vehicle.name, skill)
