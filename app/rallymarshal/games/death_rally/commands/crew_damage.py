"""Damage to the people in a vehicle, and to their body armor, outside a stage's rules."""

from collections.abc import Iterable, Mapping

from rallymarshal.campaign.ledger.postings import get_balance, get_balances
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.car_wars.damage.layout import Occupant
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import OwnerType
from rallymarshal.games.death_rally.commands import body_armor, characters, fights, roster
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import answer_keys, vehicle_state
from rallymarshal.games.death_rally.rules.accounts import get_wounds_account
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.games.death_rally.rules.setup import Suit
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Vehicle


def get_suits(db: Database, character_ids: Iterable[CharacterId]) -> dict[CharacterId, Suit]:
    """Return the worn body armor by character. A suit of unknown DP is omitted."""
    suits = {}
    for character_id in character_ids:
        if (spare := body_armor.get_worn_suit(db, character_id)) and spare.part.dp:
            name = spare.part.name.casefold()
            dp = spare.part.dp - spare.hits
            suits[character_id] = Suit(dp, "improved" in name, "impact" in name)
    return suits


def get_available_crew(db: Database, vehicle: Vehicle) -> dict[str, CharacterId]:
    """Return the seated characters who are alive and free, by DRIVER and GUNNER."""
    available_ids = {c.id for c in roster.get_available_characters(db, (vehicle.team_id,))}
    seats = {vehicle_state.DRIVER: vehicle.driver_id, vehicle_state.GUNNER: vehicle.gunner_id}
    return {role: member for role, member in seats.items() if member and member in available_ids}


def get_occupants(db: Database, vehicle: Vehicle) -> dict[CharacterId, Occupant]:
    crew = get_available_crew(db, vehicle)
    return vehicle_state.build_occupants(
        get_rally_rules(db),
        vehicle.design,
        crew,
        get_suits(db, crew.values()),
        get_balances(db, OwnerType.CHARACTER, crew.values()),
    )


def apply_crew_losses(
    db: Database, vehicle: Vehicle, losses: Mapping[str, int], cause: str, fate: Fate
) -> None:
    """Record the crew's entries in `losses`. A loss of all remaining DP is a death by `fate`."""
    for character_id, occupant in get_occupants(db, vehicle).items():
        if hits := losses.get(occupant.armor_name):
            body_armor.apply_suit_hits(db, character_id=character_id, hits=hits)
        if (loss := losses.get(occupant.name, 0)) >= occupant.dp:
            _record_death(db, db.get_row(Character, character_id), cause, fate)
        elif loss:
            wounds = get_balance(db, get_wounds_account(character_id)) + loss
            characters.set_wounds(db, character_id=character_id, wounds=wounds, cause=cause)


def _record_death(db: Database, character: Character, cause: str, fate: Fate) -> None:
    if character.id not in characters.get_racing_character_ids(db, character.team_id):
        characters.record_death(db, character_id=character.id, fate=fate, cause=cause)
        return
    rally = roster.find_unsettled_rally(db, character.team_id)
    stage_state = get_latest_stage_state(db, rally.id) if rally else None
    if (
        not stage_state
        or answer_keys.get_fate_key(character.id) not in stage_state.context.questions
    ):
        raise ValidationError(
            f"This damage kills {character.name}. Finish the stage's hazard rolls, then enter it."
        )
    fights.set_fates(db, stage_id=stage_state.stage.id, fates={character.id: fate})
