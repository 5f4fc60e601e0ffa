"""The rows of the tracker's table of combatants."""

from collections.abc import Mapping

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import get_handling_class
from rallymarshal.car_wars.combat.driving import find_driving_fault
from rallymarshal.car_wars.combat.enums import Motion, Posture, Presence
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.public_view import PublicCombatant, PublicFight
from rallymarshal.car_wars.combat.queries import assess_hazard, list_free_people
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.text import format_count
from rallymarshal_ui.games.death_rally.combat.formatting import format_control_roll, get_risk_tone
from rallymarshal_ui.games.death_rally.combat.inline_form import format_label
from rallymarshal_ui.games.death_rally.road_view import is_lining_up
from rallymarshal_ui.models.cells import Cell, Column, Row

COLUMNS = (
    Column("Combatant"),
    Column("mph", 86, align_right=True),
    Column("Order", 54, align_right=True),
    Column("Move", 56, align_right=True),
    Column("Handling", 76, align_right=True),
    Column("Next D1", 84, align_right=True),
    Column("Next D3", 84, align_right=True),
    Column("Fire", 84, align_right=True),
    Column("Status", min_width=280),
)
_SAMPLE_DIFFICULTIES = (1, 3)


def build_combatant_rows(
    view: PublicFight, fight: Fight | None, colours: Mapping[int, str]
) -> list[Row]:
    """Return the rows by number. If fight is None, they hold only what view does."""
    rows = [
        Row(c.id, _build_cells(c, order, fight, colours[c.id]))
        for order, c in enumerate(view.combatants, 1)
    ]
    if is_lining_up(view):
        rows = [Row(r.key, [*r.cells[:2], *(Cell() for _ in r.cells[2:])]) for r in rows]
    elif view.outcome:
        rows = [
            Row(r.key, [*r.cells[:2], *(Cell() for _ in r.cells[3:]), r.cells[-1]]) for r in rows
        ]
    return sorted(rows, key=lambda row: row.key)


def _build_cells(
    public: PublicCombatant, order: int, fight: Fight | None, colour: str
) -> list[Cell]:
    is_active = public.presence is Presence.ACTIVE and not public.is_wrecked
    speed_rule = "has changed" if public.has_changed_speed else "may still change"
    move = f'{public.name} moves {public.distance:g}" in this phase, at {public.speed:g} mph'
    cells = [
        Cell(
            public.name,
            "text" if is_active else "muted",
            True,
            plate=(str(public.id), colour),
            explanation=f"{public.name}\nSide: {public.side}",
        ),
        Cell(f"{public.speed:g}", bold=True, explanation=f"The speed {speed_rule} in this turn."),
        Cell(
            str(order) if public.distance else "",
            "muted",
            explanation="The fastest moves first. At equal speed, the better reflex roll does.",
        ),
        Cell(
            f'{public.distance:g}"' if public.distance else "–",
            "muted" if public.has_moved or not public.distance else "accent",
            True,
            explanation=fight.rules.build_explanation("movement", move) if fight else move,
        ),
        Cell(
            f"{public.handling} of {public.max_handling}" if public.kind else "",
            "warn" if public.handling < 0 else "text",
        ),
        *(Cell() for _ in _SAMPLE_DIFFICULTIES),
        Cell("fired" * public.has_fired, "muted"),
        _build_status_cell(public, fight),
    ]
    if fight is None and public.is_speed_pending:
        hint = "A change of speed is pending, which can change the move."
        cells[3] = Cell(f'{public.distance:g}"?', "muted", True, explanation=hint)
    if fight:
        combatant = fight.combatants[public.id]
        if (speed := combatant.state.speed) != public.speed:
            hint = f"Proposed. Order and Move assume it, and the odds assume {speed:g} mph."
            cells[1] = Cell(f"{speed:g} → {public.speed:g}", "accent", True, explanation=hint)
        if public.kind:
            explanation = _explain_handling(fight, combatant, public.max_handling)
            cells[4] = Cell(cells[4].text, cells[4].tone, explanation=explanation)
        if public.kind and public.speed and not find_driving_fault(combatant):
            cells[5:7] = (_build_risk_cell(fight, public.id, d) for d in _SAMPLE_DIFFICULTIES)
        can_act = is_active or (public.presence is Presence.ACTIVE and combatant.can_fire)
        if can_act and (people := list_free_people(fight, public.id)):
            text = format_count(len(people), "action")
            cells[7] = Cell(text, explanation=f"Firing actions left: {', '.join(people)}")
    return cells


def _explain_handling(fight: Fight, vehicle: Combatant, max_handling: int) -> Explanation:
    return fight.rules.build_explanation(
        "handling",
        f"Handling status of {vehicle.name}",
        Term(get_handling_class(fight, vehicle), "HC"),
        Term(vehicle.reflex_bonus, "reflexes"),
        Term(vehicle.state.handling - max_handling, "maneuvers and hazards"),
    )


def _build_risk_cell(fight: Fight, combatant_id: int, difficulty: int) -> Cell:
    risk = assess_hazard(fight, combatant_id, difficulty)
    return Cell(format_control_roll(risk), get_risk_tone(risk), explanation=risk.explanation)


def _build_status_cell(public: PublicCombatant, fight: Fight | None) -> Cell:
    is_killed = fight is not None and fight.combatants[public.id].state.is_killed
    statuses: list[tuple[object, str]] = [
        (public.is_wrecked, "wrecked"),
        (
            is_killed and not public.is_wrecked and public.presence is Presence.ACTIVE,
            "out of the fight",
        ),
        (public.presence is not Presence.ACTIVE, public.presence),
        (public.is_burning, "on fire"),
        (public.motion is not Motion.NORMAL, public.motion),
        (public.crash, public.crash.label if public.crash else ""),
        (public.flat_wheels, f"{format_count(len(public.flat_wheels), 'tire')} lost"),
    ]
    alerts = [text for is_set, text in statuses if is_set]
    posture = "on foot" if public.posture is Posture.STANDING else public.posture
    text = ", ".join(alerts) or ("" if public.kind else posture)
    is_automatic = fight is not None and fight.combatants[public.id].state.tactic and not is_killed
    return Cell(
        format_label(text), "bad" if alerts else "muted", note="automatic" if is_automatic else ""
    )
