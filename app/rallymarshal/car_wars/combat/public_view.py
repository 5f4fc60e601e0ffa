"""The players' view of a fight. It holds nothing from a record sheet that play hasn't shown."""

from msgspec import Struct

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import (
    CounterKind,
    CrashResult,
    Motion,
    Outcome,
    Posture,
    Presence,
)
from rallymarshal.car_wars.combat.events import Event
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.geometry import Box, get_box, get_counter_box, get_road_edges
from rallymarshal.car_wars.combat.queries import list_moves
from rallymarshal.car_wars.combat.setup import Conditions
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.rule_context import Audience


class PublicCombatant(Struct, frozen=True):
    id: int
    name: str
    side: str
    kind: VehicleKind | None
    presence: Presence
    box: Box
    facing: int
    speed: float
    distance: float
    """Of this phase's move."""
    has_moved: bool
    handling: int
    max_handling: int
    motion: Motion
    crash: CrashResult | None
    posture: Posture
    has_changed_speed: bool
    has_fired: bool
    is_burning: bool
    is_wrecked: bool
    flat_wheels: tuple[str, ...]
    is_speed_pending: bool = False
    """If true, automatic play may still change speed and distance. Whether it will is private."""


class PublicCounter(Struct, frozen=True):
    kind: CounterKind
    box: Box


class PublicFight(Struct, frozen=True):
    turn: int
    phase: int
    """0 is the start of the turn, and 6 its end."""
    conditions: Conditions
    road_edges: tuple[float, float]
    curves: tuple[tuple[float, float], ...]
    """The first and last position of each."""
    combatants: tuple[PublicCombatant, ...]
    """In the order of their moves."""
    counters: tuple[PublicCounter, ...]
    grenades: tuple[Box, ...]
    """Those that lie on the road."""
    events: tuple[Event, ...]
    outcome: Outcome | None
    sides: tuple[str, ...]
    """In order of entering the fight, including those that have left it."""


def redact_fight(fight: Fight) -> PublicFight:
    state, length, combatants = fight.state, fight.rules.road.section_step, []
    for move in list_moves(fight):
        c = fight.combatants[move.combatant]
        combatants.append(
            PublicCombatant(
                c.id,
                c.name,
                c.setup.side,
                c.setup.kind,
                c.state.presence,
                get_box(fight, c),
                c.facing,
                move.speed,
                move.distance,
                move.has_moved,
                move.handling,
                move.max_handling,
                c.state.motion,
                c.state.crash,
                c.state.posture,
                c.turn.has_changed_speed,
                has_fired=bool(c.turn.fired) or c.phase.has_fired,
                is_burning=c.state.is_burning,
                is_wrecked=c.state.is_wrecked or c.is_disabled,
                flat_wheels=tuple(c.flat_wheels),
                is_speed_pending=_is_speed_pending(fight, c),
            )
        )
    return PublicFight(
        fight.turn,
        fight.step,
        fight.conditions,
        get_road_edges(fight),
        curves=tuple((index * length, (index + 1) * length) for index in state.curves),
        combatants=tuple(combatants),
        counters=tuple(PublicCounter(c.kind, get_counter_box(fight, c)) for c in state.counters),
        grenades=tuple(
            Box(g.position, g.offset) for g in state.grenades if g.has_landed and g.inside is None
        ),
        events=tuple(event for event in fight.events if event.audience is Audience.PLAYERS),
        outcome=state.outcome,
        sides=tuple(dict.fromkeys(c.setup.side for c in fight.combatants.values())),
    )


def _is_speed_pending(fight: Fight, combatant: Combatant) -> bool:
    state = combatant.state
    return (
        fight.step == 1
        and fight.is_turn_open
        and bool(state.tactic)
        and state.presence is Presence.ACTIVE
        and state.motion is Motion.NORMAL
        and not (combatant.is_pedestrian or combatant.is_disabled or state.is_wrecked)
        and not (combatant.phase.has_moved or combatant.turn.has_changed_speed)
    )
