"""The menus and forms for speed, maneuvers, hazards and collisions."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.actions import Action, ChangeSpeed, Collide, Hazard, Maneuver
from rallymarshal.car_wars.combat.collisions import propose_striker_face, propose_struck_face
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant
from rallymarshal.car_wars.combat.engine import validate_bounds
from rallymarshal.car_wars.combat.enums import CollisionType, HazardType, ManeuverType
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.queries import Risk
from rallymarshal_ui.games.death_rally.combat import formatting
from rallymarshal_ui.games.death_rally.combat.choice_panel import Tile
from rallymarshal_ui.games.death_rally.combat.inline_form import (
    InlineForm,
    Preview,
    format_label,
    list_optional,
    list_options,
    show_proposal,
)
from rallymarshal_ui.games.death_rally.combat.tracker import Tracker

SPEED_STEP = 5
SPEED_KEYS = {"+": 1, "=": 1, "-": -1}
"""The direction in which each key changes the speed."""

_SIDES: tuple[tuple[str, Literal[1, -1]], ...] = (("Left", -1), ("Right", 1))
_MAX_BEND_COUNT = 9
_COLLISION_LABELS = {
    CollisionType.REAR_END: "Rear-end",
    CollisionType.HEAD_ON: "Head-on",
    CollisionType.T_BONE: "T-bone",
    CollisionType.SIDESWIPE_SAME: "Sideswipe, same direction",
    CollisionType.SIDESWIPE_OPPOSED: "Sideswipe, opposite directions",
}


def create_speed_form(direction: int, fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form, speed = InlineForm[Action](f"Speed of {combatant.name}"), combatant.state.speed
    edit = form.add_number("mph", max(speed + direction * SPEED_STEP, 0))
    reverse = None if speed or combatant.is_pedestrian else form.add_checkbox("Reverse")

    def step_speed(direction: int) -> None:
        current = float(edit.text()) if edit.text().replace(".", "", 1).isdecimal() else speed
        edit.setText(f"{max(current + direction * SPEED_STEP, 0):g}")
        edit.selectAll()

    def build_action() -> ChangeSpeed:
        is_reverse = reverse is not None and reverse.isChecked()
        return validate_bounds(ChangeSpeed(combatant.id, edit.number, is_reverse))

    def describe_speed() -> Preview:
        action = build_action()
        risk = queries.assess_speed_change(fight, action)
        text = f"{combatant.name}: {speed:g} to {action.speed:g} mph"
        return (
            _describe_risk(text, risk) if risk.difficulty else Preview(text, None, _get_note(risk))
        )

    form.key_callbacks = {key: partial(step_speed, sign) for key, sign in SPEED_KEYS.items()}
    form.build_value, form.build_preview = build_action, describe_speed
    return form


def show_maneuver_menu(tracker: Tracker, fight: Fight, combatant: Combatant) -> None:
    number = fight.get_vehicle(combatant.id).id

    def create_tile(key: str, title: str, action: Maneuver) -> Tile:
        risk = queries.assess_maneuver(fight, action)
        return _create_risk_tile(key, title, partial(tracker.submit_action, action), risk)

    def create_submenu(key: str, title: str, tiles: list[Tile]) -> Tile:
        callback = partial(tracker.show_menu, f"{title} of {combatant.name}", tiles)
        return tiles[0]._replace(key=key, title=f"{title}…", callback=callback)

    def list_bends(kind: ManeuverType) -> list[Tile]:
        rules = fight.rules.maneuvers
        angles = range(rules.bend_step, rules.max_bend + 1, rules.bend_step)[:_MAX_BEND_COUNT]
        return [
            create_tile(str(index), f"{angle}° {kind}", Maneuver(number, kind, angle))
            for index, angle in enumerate(angles or [rules.bend_step], 1)
        ]

    def list_drifts(kind: ManeuverType) -> list[Tile]:
        return [
            create_tile(
                name[0], format_label(f"{kind} {name.lower()}"), Maneuver(number, kind, side=side)
            )
            for name, side in _SIDES
        ]

    tiles = [
        *list_bends(ManeuverType.BEND),
        *list_drifts(ManeuverType.DRIFT),
        create_submenu("S", "Steep drift", list_drifts(ManeuverType.STEEP_DRIFT)),
        create_submenu("W", "Swerve", list_bends(ManeuverType.SWERVE)),
        *(
            create_tile(kind[0].upper(), format_label(kind), Maneuver(number, kind))
            for kind in (ManeuverType.BOOTLEGGER, ManeuverType.T_STOP, ManeuverType.PIVOT)
        ),
        Tile("K", "Controlled skid…", partial(tracker.open_form, _create_skid_form)),
        Tile("D", "Type a D…", partial(tracker.open_form, _create_typed_maneuver_form)),
    ]
    tracker.show_menu(f"Maneuver of {combatant.name}", tiles)


def show_hazard_menu(tracker: Tracker, fight: Fight, combatant: Combatant) -> None:
    number, hazards = fight.get_vehicle(combatant.id).id, fight.rules.hazards

    def create_tile(key: str, title: str, action: Hazard, difficulty: int) -> Tile:
        risk = queries.assess_hazard(fight, number, difficulty)
        return _create_risk_tile(key, title, partial(tracker.submit_action, action), risk)

    named_hazards = {
        HazardType.DEBRIS: hazards.debris,
        HazardType.OBSTACLE: hazards.obstacle,
        HazardType.CURB: hazards.curb,
    }
    tiles = [
        *(
            create_tile(kind[0].upper(), format_label(kind), Hazard(number, kind), difficulty)
            for kind, difficulty in named_hazards.items()
        ),
        Tile("J", "Jump", partial(tracker.submit_action, Hazard(number, HazardType.JUMP))),
        Tile("T", "Type a D…", partial(tracker.open_form, _create_hazard_form)),
        *(
            create_tile(str(d), f"D{d} hazard", Hazard(number, difficulty=d), d)
            for d in range(1, 7)
        ),
    ]
    tracker.show_menu(f"Hazard for {combatant.name}", tiles)


def create_collision_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} collides")
    enemies = queries.list_enemies(fight, combatant)
    others = [c for c in fight.list_present() if c is not combatant and c not in enemies]
    options: list[tuple[str, int | None]] = [*formatting.list_combatant_options(enemies + others)]
    target = form.add_choice("With", [*options, ("A fixed object", None)], span=2)
    target.setCurrentIndex(0)
    kind = form.add_choice("Type", [(text, k) for k, text in _COLLISION_LABELS.items()], span=2)
    face = form.add_choice("Own face", list_optional("Auto", list_options(SIDES)))
    target_face = form.add_choice("Other's face", list_optional("Auto", list_options(SIDES)))
    object_dp = form.add_number("Object's DP", hint="Unbreakable")

    def show_proposed_faces() -> None:
        struck = fight.combatants[target.value] if target.value else None
        show_proposal(face, propose_striker_face(combatant, struck, kind.value))
        target_face.setEnabled(struck is not None)
        show_proposal(
            target_face, propose_struck_face(combatant, struck, kind.value) if struck else "none"
        )

    for combo in (target, kind):
        combo.currentIndexChanged.connect(show_proposed_faces)
    show_proposed_faces()
    form.build_value = lambda: Collide(
        combatant.id,
        kind.value,
        target.value,
        object_dp.optional_integer,
        face.value,
        target_face.value,
    )
    return form


def _create_skid_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form, rules = InlineForm[Action](f"Controlled skid of {combatant.name}"), fight.rules.maneuvers
    squares = form.add_choice("Squares", [(str(n), n) for n in range(1, len(rules.skids) + 1)])
    kind = form.add_choice("After", list_options((ManeuverType.BEND, ManeuverType.SWERVE)))
    degrees = form.add_number("Degrees", rules.bend_step)
    return _bind_maneuver(
        form,
        fight,
        lambda: Maneuver(combatant.id, kind.value, degrees.integer, None, squares.value),
    )


def _create_typed_maneuver_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Maneuver of {combatant.name}")
    difficulty = form.add_number("D", 1)
    kind = form.add_choice("Maneuver", list_options(ManeuverType), ManeuverType.OTHER, span=2)
    degrees = form.add_number("Degrees of a bend", fight.rules.maneuvers.bend_step)
    return _bind_maneuver(
        form,
        fight,
        lambda: Maneuver(
            combatant.id, kind.value, degrees.integer, difficulty=difficulty.optional_integer
        ),
    )


def _bind_maneuver(
    form: InlineForm[Action], fight: Fight, build_action: Callable[[], Maneuver]
) -> InlineForm[Action]:
    form.build_value = build_action
    form.build_preview = lambda: _describe_risk(
        form.title, queries.assess_maneuver(fight, validate_bounds(build_action()))
    )
    return form


def _create_hazard_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Hazard for {combatant.name}")
    difficulty = form.add_number("D", 1)
    kind = form.add_choice("Hazard", list_options(HazardType), HazardType.OTHER)
    form.build_value = lambda: Hazard(combatant.id, kind.value, difficulty.integer)
    form.build_preview = lambda: _describe_risk(
        form.title, queries.assess_hazard(fight, combatant.id, difficulty.integer)
    )
    return form


def _get_note(risk: Risk) -> str:
    return risk.objection.message if risk.objection else ""


def _describe_risk(text: str, risk: Risk) -> Preview:
    parts = [text, formatting.format_risk(risk), f"handling falls to {risk.new_status}"]
    parts += [f"each tire takes {risk.tire_damage}"] * bool(risk.tire_damage)
    return Preview(" · ".join(parts), risk.explanation, _get_note(risk))


def _create_risk_tile(key: str, title: str, callback: Callable[[], object], risk: Risk) -> Tile:
    if risk.objection:
        remedy = "needs an override" if risk.objection.can_override else "not possible"
        detail = f"D{risk.difficulty} · {remedy}"
        return Tile(key, title, callback, detail, "faint", risk.objection.message)
    tone = formatting.get_risk_tone(risk)
    return Tile(key, title, callback, formatting.format_risk(risk), tone, risk.explanation)
