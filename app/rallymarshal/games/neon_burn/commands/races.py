"""Commands that start a Neon Burn race, and record tricks and adjustments."""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.events import eligibility, lifecycle
from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.commands import answer_open_questions, open_stage, record_action
from rallymarshal.campaign.stages.state import StageState, get_stage_state
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.text import clean_text, format_signed
from rallymarshal.games.neon_burn.commands.kits import normalize_resource_name, validate_limits
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Die, SegmentResult
from rallymarshal.games.neon_burn.rules.setup import (
    Adjustment,
    ChangeDie,
    Kit,
    MoveDie,
    NoteEffect,
    RaceType,
    RerollDie,
    TrafficOptions,
    TrickUse,
)
from rallymarshal.games.neon_burn.rules.tables import (
    MAX_POINTS,
    Rules,
    Track,
    Trick,
    TrickType,
    Weapon,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Event

FIELD_NAME = "The Field"
MAX_RACERS = 200
DEFAULT_KIT = Kit()
DEFAULT_TRAFFIC_OPTIONS = TrafficOptions(pool=True)


class Terms(Struct, frozen=True):
    """The stored terms of a race.

    `track` is a copy, so later edits to the track don't affect it.
    """

    kind: RaceType
    track: Track
    kits: dict[int, Kit]
    field: int | None
    street: TrafficOptions
    field_pays: bool = False
    """The switch at the start of the race. False in a race stored before the switch existed."""


def load_race_terms(event: Event) -> Terms:
    return unpack_value(event.terms, Terms)


def start_race(
    db: Database,
    *,
    track: Track,
    starters: Sequence[tuple[EventEntry, Kit]],
    kind: RaceType = RaceType.REGULAR,
    name: str = "",
    field: Kit | None = DEFAULT_KIT,
    street: TrafficOptions = DEFAULT_TRAFFIC_OPTIONS,
) -> EventId:
    """Create the event, open its first Segment and return the event id.

    `field` is the Field's kit, or None to race without the Field.
    """
    entries = eligibility.validate_entries(
        db, [entry for entry, _ in starters], max_count=MAX_RACERS
    )
    kits = [kit for _, kit in starters]
    if field is not None:
        if any(entry.name.casefold() == FIELD_NAME.casefold() for entry in entries):
            raise ValidationError(
                f"{FIELD_NAME} is already in the race. Give that racer another name."
            )
        entries, kits = [*entries, EventEntry(FIELD_NAME)], [*kits, field]
    if kind is RaceType.STREET and street == TrafficOptions():
        raise ValidationError(
            "A street race needs a Traffic pool, or traffic that changes the Difficulty."
        )
    event, entrant_ids = lifecycle.create_event(
        db, game=Rules.game, name=name or track.name, entries=entries
    )
    terms = Terms(
        kind=kind,
        track=validate_limits(track, Track, "track"),
        kits={
            racer: validate_limits(kit, Kit, "racer")
            for racer, kit in zip(entrant_ids, kits, strict=True)
        },
        field=None if field is None else entrant_ids[-1],
        street=street if kind is RaceType.STREET else TrafficOptions(),
        field_pays=get_active_rules(db, Rules).switches.field_pays,
    )
    lifecycle.set_terms(db, event, terms)
    open_stage(db, event_id=event.id)
    return event.id


def validate_weapons(race_type: RaceType, kits: Iterable[Kit]) -> None:
    """Raise ValidationError if a kit has weapons outside the combat league.

    The rules would ignore them, but the user who entered them expects them to fire.
    """
    if race_type is not RaceType.COMBAT and any(kit.weapons for kit in kits):
        raise ValidationError(
            "Weapons fire only in the combat league. Change the race type, or remove them."
        )


def find_last_kit(db: Database, racer: RacerId) -> Kit:
    """Return the racer's kit from their most recent race, or `DEFAULT_KIT`."""
    last = eligibility.find_last_entry(db, racer, Rules.game)
    return load_race_terms(last[0]).kits[last[1]] if last else DEFAULT_KIT


def find_last_weapons(db: Database, racer: RacerId) -> tuple[Weapon, ...]:
    """Return the weapons from the racer's most recent race in the combat league."""
    for event, entrant_id in eligibility.iter_past_entries(db, racer, Rules.game):
        if (terms := load_race_terms(event)).kind is RaceType.COMBAT:
            return terms.kits[entrant_id].weapons
    return ()


def accept_proposals(
    db: Database, *, stage_id: StageId, step: str, racer: int | None = None
) -> None:
    """Answer the open questions of `step` with their defaults, for `racer` or, if None, all."""
    log.set_undo_label(db, f"Accept suggestions: {step}")
    answer_open_questions(
        db,
        stage_id=stage_id,
        choose=lambda _, q: q.default if q.step == step and racer in (None, q.entrant) else None,
    )


def get_open_question_key(stage_state: StageState) -> str:
    """Return the key of the first open question, which is the `before_key` of a new action."""
    return next((question.key for question in stage_state.context.open_questions), "")


def are_dice_final(stage_state: StageState) -> bool:
    """Return whether elimination or spending has begun, after which no trick can alter a die."""
    return stage_state.result.elimination_steps > 0 or any(
        key.startswith(answer_keys.SPEND_PREFIX) and question.value is not None
        for key, question in stage_state.context.questions.items()
    )


def find_trick_targets(
    stage_state: StageState, result: SegmentResult, trick: Trick
) -> dict[int, list[Die]]:
    """Return the dice that `trick` can target, by owner. `result` may be the published one."""
    is_move = trick.kind is TrickType.MOVE
    if are_dice_final(stage_state) or (is_move and result.slot_count < 2):
        return {}
    return {
        owner: dice
        for owner, racer in result.racers.items()
        if (dice := [die for die in racer.dice if die.slot or not is_move])
    }


def list_playable_tricks(stage_state: StageState, result: SegmentResult) -> list[tuple[int, Trick]]:
    """Return a (racer, trick) pair for each trick that can be played now."""
    states = result.racers
    return [
        (racer, trick)
        for racer, kit in load_race_terms(stage_state.event).kits.items()
        for trick in kit.tricks
        if not stage_state.closed
        and not states[racer].out_reason
        and states[racer].tricks[trick.name]
        if trick.kind in (TrickType.TRADE, TrickType.NOTE)
        or find_trick_targets(stage_state, result, trick)
    ]


def play_trick(db: Database, *, stage_id: StageId, trick: TrickUse) -> None:
    """Record `trick`, or raise ValidationError if it can't take effect at the current step."""
    stage_state = get_stage_state(db, stage_id)
    if isinstance(trick, RerollDie | ChangeDie | MoveDie) and are_dice_final(stage_state):
        raise ValidationError(
            f"The dice are final, so {trick.trick} can't change them. "
            "Undo the elimination or the spending first."
        )
    if isinstance(trick, NoteEffect) and not clean_text(trick.text):
        raise ValidationError(f"Enter the effect of {trick.trick}.")
    if isinstance(trick, RerollDie):
        used_keys = stage_state.answers.keys() | stage_state.context.questions.keys()
        unused_numbers = (
            n
            for n in count(1)
            if answer_keys.build_reroll_key(trick.owner, trick.die, n) not in used_keys
        )
        trick = replace(trick, number=next(unused_numbers))
    text = f"{_get_racer_name(db, stage_state, trick.racer)} plays {trick.trick}"
    record_action(
        db, stage_id=stage_id, action=trick, text=text, public=type(trick) is not NoteEffect
    )
    new_result: SegmentResult = get_stage_state(db, stage_id).result
    if new_result.racers[trick.racer].tricks == stage_state.result.racers[trick.racer].tricks:
        raise ValidationError(f"It is too early in the Segment for {trick.trick}.")


def adjust_resource(
    db: Database, *, stage_id: StageId, racer: int, resource: str, amount: int, reason: str
) -> None:
    """Add `amount` to `resource`. An unknown name adds a stat. `reason` is logged privately."""
    stage_state = get_stage_state(db, stage_id)
    name = _get_racer_name(db, stage_state, racer)
    resource = normalize_resource_name(resource, stage_state.result.racers[racer].resources)
    if not 0 < abs(amount) <= MAX_POINTS:
        raise ValidationError(
            f"{resource} can change by 1 to {MAX_POINTS}, up or down, not by {amount}."
        )
    if not (reason := clean_text(reason)):
        raise ValidationError("Enter a reason for the log.")
    action = Adjustment(racer, resource, amount, get_open_question_key(stage_state))
    text = f"Adjust {resource} for {name}: {format_signed(amount)}"
    record_action(db, stage_id=stage_id, action=action, text=text, public=True)
    log.write_log_entry(
        db, f"The reason: {reason}", event_id=stage_state.event.id, stage_id=stage_id
    )


def _get_racer_name(db: Database, stage_state: StageState, racer: int) -> str:
    entrant_info = entrants.get_entrant_infos(db, stage_state.event.id).get(racer)
    if entrant_info is None:
        raise ValidationError(f"Racer {racer} isn't in this race.")
    return entrant_info.name
