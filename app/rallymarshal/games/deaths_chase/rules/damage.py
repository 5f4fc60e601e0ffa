"""Resolves attacks and collisions: Shooting, damage, wounds, critical hits and control."""

from msgspec.structs import replace

from rallymarshal.core.answer_types import ChoiceAnswer, Option, TableRollAnswer
from rallymarshal.core.dice import MAX_DICE, Dice
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.text import format_count
from rallymarshal.games.deaths_chase.rules import answer_keys, cards
from rallymarshal.games.deaths_chase.rules.result import Check, Turn
from rallymarshal.games.deaths_chase.rules.round_state import RoundState
from rallymarshal.games.deaths_chase.rules.tables import CriticalEffect
from rallymarshal.games.deaths_chase.rules.traits import DamageRoll, Outcome, format_dice_sum

UNHARMED, SHAKEN = -1, 0
"""Special damage values. A positive value is a number of wounds."""


def resolve_piloting_check(
    round_state: RoundState, key: str, racer: int, title: str, *terms: Term
) -> bool:
    """Require a Piloting roll in the current turn, and return whether it succeeds."""
    check = round_state.roll_piloting_check(
        key, racer, f"{title} roll", "cards" if terms else "wounds", *terms, stop_on_failure=True
    )
    return _require_outcome(round_state, check).success


def resolve_attack(
    round_state: RoundState, attacker: int, target: int, modifiers: Explanation
) -> None:
    """Resolve an attack with the Shooting `modifiers`, as far as the figures allow."""
    rules, stats = round_state.rules, round_state.pilots[attacker].combat
    key = answer_keys.build_hit_key(attacker, target)
    prompt = f"Damage to {round_state.get_name(target)}"
    if stats.damage is None:
        _apply_hit(round_state, key, target, _request_result(round_state, key, target, prompt))
        return
    check = round_state.roll_trait(
        answer_keys.build_shooting_key(key),
        attacker,
        stats.shooting,
        replace(modifiers, text="Shooting roll"),
        stop_on_failure=True,
    )
    outcome = _require_outcome(round_state, check)
    verb = "hits with a raise" if outcome.raises else "hits" if outcome.success else "misses"
    round_state.report_incident(attacker, verb, verb)
    if not outcome.success:
        return
    dice = (stats.damage.sides,) * stats.damage.count
    dice += (rules.damage.raise_die,) * bool(outcome.raises)
    has_joker = cards.is_joker(round_state.result.kept_cards.get(attacker))
    terms = Term(stats.damage.modifier, "weapon"), Term(rules.joker.bonus * has_joker, "Joker")
    damage = _roll_damage(round_state, key, target, prompt, "damage", dice, *terms, ap=stats.ap)
    _apply_hit(round_state, key, target, damage)


def resolve_collision(round_state: RoundState, racer: int) -> None:
    """Resolve a collision at half the top speed of `racer`."""
    key, top_speed = answer_keys.build_collision_key(racer), round_state.get_top_speed(racer)
    speed_text = "half top speed" if top_speed is None else f"speed {top_speed / 2:g}"
    prompt = f"Collision damage to {round_state.get_name(racer)}, at {speed_text}"
    if top_speed is None:
        damage = _request_result(round_state, key, racer, prompt)
    else:
        table = round_state.rules.collision
        dice = (table.die,) * min(top_speed // (2 * table.speed_per_die), MAX_DICE)
        damage = _roll_damage(round_state, key, racer, prompt, "collision", dice)
    _apply_hit(round_state, key, racer, damage)


def _get_current_turn(round_state: RoundState) -> Turn:
    return round_state.result.turns[round_state.result.active_racer or 0]


def _require_outcome(round_state: RoundState, check: Check) -> Outcome:
    _get_current_turn(round_state).checks.append(check)
    round_state.require_all_answers()
    assert check.outcome is not None
    return check.outcome


def _request_result(round_state: RoundState, key: str, racer: int, prompt: str) -> int:
    """Require the damage value that was computed at the table."""
    wound_counts = range(1, round_state.rules.wounds.wrecked_at + 1)
    wounds = (Option(n, format_count(n, "wound"), str(n)) for n in wound_counts)
    choice = ChoiceAnswer((Option(UNHARMED, "None", "0"), Option(SHAKEN, "Shaken", "s"), *wounds))
    return round_state.require_answer(key, choice, prompt, racer, UNHARMED)


def _roll_damage(
    round_state: RoundState,
    key: str,
    racer: int,
    prompt: str,
    path: str,
    dice: tuple[int, ...],
    *terms: Term,
    ap: int = 0,
) -> int:
    """Return the damage value of `dice` plus `terms` against `racer`. `path` is the rule table."""
    stats, rules = round_state.pilots[racer].combat, round_state.rules
    if stats.toughness is None:
        return _request_result(round_state, key, racer, prompt)
    if not dice:
        return UNHARMED
    toughness = stats.toughness - min(ap, stats.armor)
    rolled_total = round_state.require_answer(
        answer_keys.build_damage_roll_key(key, dice), DamageRoll(dice), prompt, racer
    )
    explanation = rules.build_explanation(
        path,
        f"Damage against Toughness {toughness}",
        Term(rolled_total, f"on {format_dice_sum(dice)}"),
        *(term for term in terms if term.amount),
    )
    _get_current_turn(round_state).damage_rolls.append(explanation)
    round_state.add_message(f"{explanation.total} damage against Toughness {toughness}")
    return max((explanation.total - toughness) // rules.damage.per_wound, UNHARMED)


def _apply_hit(round_state: RoundState, key: str, racer: int, damage: int) -> None:
    """Apply the value `damage`, and require a control roll if it has any effect."""
    name, table = round_state.get_name(racer), round_state.rules.out_of_control
    _apply_damage(round_state, key, racer, damage)
    if damage == UNHARMED or not round_state.is_flying(racer):
        return
    if resolve_piloting_check(round_state, answer_keys.build_control_key(key), racer, "Control"):
        round_state.report_incident(racer, "keeps control", "keeps control")
        return
    answer_type = TableRollAnswer(Dice(2), lambda total: find_range_row(table, total).name)
    total = round_state.require_answer(
        answer_keys.build_out_of_control_key(key), answer_type, f"{name} is out of control", racer
    )
    row = find_range_row(table, total)
    row_name = row.name.lower()
    round_state.report_incident(racer, f"is out of control: {row_name}", row_name)
    if row.damage:
        key, prompt = answer_keys.build_tumble_key(key), f"Damage to {name} from the {row_name}"
        _apply_damage(round_state, key, racer, _request_result(round_state, key, racer, prompt))


def _apply_damage(round_state: RoundState, key: str, racer: int, damage: int) -> None:
    if damage <= SHAKEN:
        texts = ("is Shaken", "Shaken") if damage == SHAKEN else ("is unharmed", "takes no damage")
        round_state.report_incident(racer, *texts)
        return
    wounds_text = format_count(damage, "wound")
    round_state.report_incident(racer, f"takes {wounds_text}", wounds_text)
    if round_state.pilots[racer].combat.toughness is None:
        round_state.apply_wounds(racer, damage)
        return
    for wound in range(1, damage + 1):
        if round_state.is_flying(racer):
            _resolve_critical_hit(round_state, answer_keys.build_critical_key(key, wound), racer)


def _resolve_critical_hit(round_state: RoundState, key: str, racer: int) -> None:
    """Require a critical hit roll, and apply it with its wound."""
    table, name = round_state.rules.critical_hits, round_state.get_name(racer)
    answer_type = TableRollAnswer(Dice(2), lambda total: find_range_row(table, total).name)
    total = round_state.require_answer(key, answer_type, f"Critical hit on {name}", racer)
    row, state = find_range_row(table, total), round_state.result.states[racer]
    if row.effect is not CriticalEffect.NONE:
        round_state.report_incident(racer, f"rolls a critical hit: {row.name}", row.name)
    match row.effect:
        case CriticalEffect.CANCEL:
            return
        case CriticalEffect.HALVE_SPEED:
            round_state.update_racer(racer, speed_halvings=state.speed_halvings + 1)
        case CriticalEffect.LOSE_WEAPON:
            round_state.update_racer(racer, lost_weapons=state.lost_weapons + 1)
        case CriticalEffect.REFEREE:
            round_state.context.notices.append(
                f"{name}'s critical hit is yours to judge: {row.name}"
            )
    is_wrecked = row.effect is CriticalEffect.WRECK
    round_state.apply_wounds(racer, round_state.rules.wounds.wrecked_at if is_wrecked else 1)
