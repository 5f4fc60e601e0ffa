"""Commands that start a Death's Chase, advance its rounds and record the referee's rulings."""

from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.campaign.events import eligibility, lifecycle
from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.commands import close_stage, open_stage, record_action
from rallymarshal.campaign.stages.state import StageState, get_stage_state
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.text import clean_name, format_count
from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.game import DEATHS_CHASE
from rallymarshal.games.deaths_chase.rules.result import (
    AT_START,
    BEFORE_OWN_ROLL,
    RoundResult,
    Step,
)
from rallymarshal.games.deaths_chase.rules.round_state import describe_ruling
from rallymarshal.games.deaths_chase.rules.setup import (
    MAX_PILOTS,
    TRAIT_DICE,
    UNTRAINED,
    CombatStats,
    Pilot,
    Ruling,
    RulingReason,
    Setup,
)
from rallymarshal.games.deaths_chase.rules.tables import MAX_BENNIES, MAX_MODIFIER
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import unpack_value

MIN_PILOTS = 2
MAX_SPEED = 100_000
MAX_TOUGHNESS = 999


def start_chase(
    db: Database,
    *,
    starters: Sequence[tuple[lifecycle.EventEntry, Pilot]],
    name: str = "",
    difficult_terrain: bool = False,
) -> EventId:
    """Create the event, open its first round and return the event id."""
    raw_entries = [entry for entry, _ in starters]
    entries = eligibility.validate_entries(
        db, raw_entries, min_count=MIN_PILOTS, max_count=MAX_PILOTS
    )
    pilots = [
        _validate_pilot(entry.name, pilot)
        for entry, (_, pilot) in zip(entries, starters, strict=True)
    ]
    event, entrant_ids = lifecycle.create_event(
        db, game=DEATHS_CHASE.id, name=name.strip() or DEATHS_CHASE.title, entries=entries
    )
    lifecycle.set_terms(
        db, event, Setup(dict(zip(entrant_ids, pilots, strict=True)), difficult_terrain)
    )
    open_stage(db, event_id=event.id)
    return event.id


def find_last_pilot(db: Database, racer: RacerId) -> Pilot | None:
    """Return the racer's `Pilot` from their most recent chase, if there is one."""
    last = eligibility.find_last_entry(db, racer, DEATHS_CHASE.id)
    return unpack_value(last[0].terms, Setup).pilots[last[1]] if last else None


def can_choose_card(stage_state: StageState, racer: int) -> bool:
    """Return whether `racer` has a choice of cards and no turn has started."""
    context = stage_state.context
    has_turn_started = context.has_answer_with_prefix(
        answer_keys.TURN_PREFIX
    ) or context.has_answer_with_prefix(answer_keys.JOKER_PREFIX)
    return (
        any(k.startswith(answer_keys.build_keep_key(racer, ())) for k in context.questions)
        and not has_turn_started
    )


def list_racers_who_can_reroll(result: RoundResult) -> list[int]:
    """Return the racers who can still spend a Benny on this round's Piloting roll."""
    return [
        racer
        for racer, check in result.checks.items()
        if result.step in (Step.PILOTING, Step.CARDS)
        and check.benny_key
        and result.states[racer].bennies
        and racer in result.order
        and racer not in result.hands
    ]


def advance_round(db: Database, *, stage_id: StageId) -> None:
    """Close the round and, unless that ends the race, open the next."""
    close_stage(db, stage_id=stage_id)
    stage_state = get_stage_state(db, stage_id)
    if not stage_state.result.is_last:
        open_stage(db, event_id=stage_state.event.id)


def record_ruling(db: Database, *, stage_id: StageId, ruling: Ruling, reason: str) -> None:
    """Record `ruling` publicly and `reason` privately.

    The ruling applies immediately, or after the current turn if one has started.
    """
    stage_state = get_stage_state(db, stage_id)
    result: RoundResult = stage_state.result
    if ruling.racer not in result.order:
        raise ValidationError(f"Racer {ruling.racer} isn't in the race.")
    name = entrants.get_entrant_infos(db, stage_state.event.id)[ruling.racer].name
    state = result.states[ruling.racer]
    description = describe_ruling(ruling)
    if not description:
        raise ValidationError(f"The ruling on {name} changes nothing. Enter at least one change.")
    if not reason.strip():
        raise ValidationError("Enter a reason. It labels the modifier in each roll's breakdown.")
    for change in (ruling.piloting, ruling.attack, ruling.wounds, ruling.bennies):
        _validate_range(name, "change", change, -MAX_MODIFIER, MAX_MODIFIER)
    if state.wounds + ruling.wounds < 0:
        raise ValidationError(
            f"{name} has {format_count(state.wounds, 'wound')}, "
            f"so {-ruling.wounds} can't be repaired."
        )
    if state.bennies + ruling.bennies < 0:
        bennies_text = format_count(state.bennies, "Benny", "Bennies")
        raise ValidationError(f"{name} has {bennies_text}, so {-ruling.bennies} can't be spent.")
    if ruling.places and not result.is_dealt:
        raise ValidationError("The Race Order hasn't been dealt yet.")
    if not 0 <= result.order.index(ruling.racer) - ruling.places < len(result.order):
        raise ValidationError(
            f"{name} is in position {result.order.index(ruling.racer) + 1} of {len(result.order)}, "
            f"and can't move by {ruling.places:+}."
        )
    ruling_reason = RulingReason(clean_name(reason, "reason"))
    # In round 1, AT_START precedes the deal, whose sort would discard a change of order.
    min_sequence_index = (
        BEFORE_OWN_ROLL if ruling.places and stage_state.stage.number == 1 else AT_START
    )
    action = replace(
        ruling,
        sequence_index=max(result.get_ruling_sequence_index(ruling.racer), min_sequence_index),
    )
    record_action(db, stage_id=stage_id, action=action, text=f"{name}: {description}", public=True)
    record_action(
        db, stage_id=stage_id, action=ruling_reason, text=f"The reason: {ruling_reason.text}"
    )


def validate_combat_stats(name: str, stats: CombatStats) -> None:
    """Raise ValidationError, naming the owner `name`, if a figure of `stats` is impossible."""
    _validate_trait_die(name, "Shooting", stats.shooting)
    if stats.damage and (stats.damage.sides < 2 or stats.damage.is_d66):
        raise ValidationError(f"{name}'s damage can't be {stats.damage}. Write it like 2d8+1.")
    _validate_range(name, "AP", stats.ap, 0, MAX_TOUGHNESS)
    _validate_range(name, "number of weapons", stats.weapon_count, 1, MAX_MODIFIER)
    _validate_range(name, "Toughness", stats.toughness, 1, MAX_TOUGHNESS)
    if not 0 <= stats.armor < (stats.toughness or 1):
        raise ValidationError(
            f"{name}'s Armor is part of Toughness, so it must be 0 or more and below Toughness, "
            f"not {stats.armor}."
        )


def _validate_trait_die(name: str, trait: str, die: int) -> None:
    if die not in (UNTRAINED, *TRAIT_DICE):
        raise ValidationError(
            f"{name}'s {trait} must be d4, d6, d8, d10, d12 or untrained, not d{die}."
        )


def _validate_pilot(name: str, pilot: Pilot) -> Pilot:
    _validate_trait_die(name, "Piloting", pilot.die)
    validate_combat_stats(name, pilot.combat)
    _validate_range(name, "modifier for Edges", pilot.edges, -MAX_MODIFIER, MAX_MODIFIER)
    _validate_range(name, "Bennies", pilot.bennies, 0, MAX_BENNIES)
    _validate_range(name, "top speed", pilot.top_speed, 1, MAX_SPEED)
    _validate_range(name, "Climb", pilot.climb, -MAX_SPEED, MAX_SPEED)
    return replace(
        pilot, aircraft=pilot.aircraft.strip() and clean_name(pilot.aircraft, "aircraft")
    )


def _validate_range(name: str, label: str, value: int | None, minimum: int, maximum: int) -> None:
    if value is not None and not minimum <= value <= maximum:
        raise ValidationError(
            f"{name}'s {label} must be {minimum:,} to {maximum:,}, not {value:,}."
        )
