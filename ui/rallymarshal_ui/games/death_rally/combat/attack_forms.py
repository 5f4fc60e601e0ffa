"""The forms for firing actions: shots, dropped weapons, grenades and equipment."""

from msgspec.structs import replace

from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.actions import (
    Action,
    Drop,
    Fire,
    Operate,
    Reload,
    SetAutomatic,
    ThrowGrenade,
)
from rallymarshal.car_wars.combat.aiming import plan_fire
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant
from rallymarshal.car_wars.combat.engine import validate_bounds
from rallymarshal.car_wars.combat.enums import CounterKind, Equipment, TargetPart
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import sum_terms
from rallymarshal.car_wars.combat.formulas.shooting import get_hit_chance
from rallymarshal.car_wars.combat.geometry import format_range
from rallymarshal.car_wars.combat.grenades import count_grenades, plan_throw
from rallymarshal.car_wars.combat.to_hit import explain_shot
from rallymarshal.car_wars.combat.weapons import FIST, get_mounted_weapon, list_linked_parts
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.text import format_count
from rallymarshal_ui.games.death_rally.combat import formatting
from rallymarshal_ui.games.death_rally.combat.inline_form import (
    InlineForm,
    Preview,
    list_optional,
    list_options,
    show_proposal,
)
from rallymarshal_ui.widgets.factories import ValueComboBox

_PROPOSED = "Auto"
_PREVIEW_REASON = "preview"
"""Lets the engine plan a shot that breaks a rule, so that its roll can be shown."""


def create_fire_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} fires")
    proposal = (queries.propose_fire(fight, combatant.id) or (Fire(combatant.id, ""),))[0]
    weapon = form.add_choice(
        "Weapon", _list_aimed_weapons(fight, combatant), proposal.weapon, span=2
    )
    targets: list[tuple[str, int | str]] = [
        *_list_targets(fight, combatant),
        *list_options(fight.rules.shooting.scenery),
    ]
    target = form.add_choice("Target", targets, proposal.target, span=2)
    distance = form.add_number("Range")
    faces = list_options((*SIDES, Location.TOP, Location.UNDERBODY))
    face = form.add_choice("Face hit", list_optional(_PROPOSED, faces))
    wheels = dict.fromkeys(wheel for c in fight.list_present() for wheel in c.wheels)
    parts: list[tuple[str, tuple[TargetPart | None, str]]] = [
        ("None", (None, "")),
        *((label, (part, "")) for label, part in list_options(TargetPart)),
        *((f"{label} tire", (TargetPart.TIRE, wheel)) for label, wheel in list_options(wheels)),
    ]
    part = form.add_choice("Picked part", parts, (proposal.part, ""))
    person = _add_person(form, combatant)
    arc = form.add_choice("Firer's arc", list_optional(_PROPOSED, list_options(SIDES)))
    smoke, modifier = form.add_number("Smoke, inches"), form.add_number("Modifier", hint="0")
    outside_arc = form.add_checkbox("Outside its arc")
    walkers = [c.id for c in fight.list_present() if c.is_pedestrian and c is not combatant]
    area = form.add_checkbox("Those nearby") if walkers[1:] else None
    hand_weapons = [fight.rules.hand_weapons[w] for w in _list_hand_weapons(combatant)]
    barrels = form.add_checkbox("All barrels") if any(w.barrels > 1 for w in hand_weapons) else None

    def build_action() -> Fire:
        aim = target.value
        action = Fire(
            combatant.id,
            weapon.value,
            aim if isinstance(aim, int) else None,
            person.value,
            distance.optional_number,
            face.value,
            arc.value,
            *part.value,
            is_outside_arc=outside_arc.isChecked(),
            smoke_distance=smoke.optional_number,
            modifier=modifier.optional_integer or 0,
            scenery=aim if isinstance(aim, str) else proposal.scenery,
            uses_all_barrels=barrels is not None and barrels.isChecked(),
        )
        action = validate_bounds(action)
        if area is None or not area.isChecked():
            return action
        nearby = (
            walker
            for walker in walkers
            if walker != aim
            and not queries.find_objection(
                plan_fire, fight, replace(action, other_targets=(walker,))
            )
        )
        return replace(action, other_targets=tuple(nearby))

    def describe_shot() -> Preview:
        action = build_action()
        plan = plan_fire(fight, replace(action, override=_PREVIEW_REASON))
        line, objection = plan.shots[0].line, queries.find_objection(plan_fire, fight, action)
        distance.setPlaceholderText(format_range(line.distance))
        smoke.setPlaceholderText(f'{line.smoke_distance:g}"')
        for combo, proposed in (
            (face, line.face),
            (arc, line.firer_arc),
            (person, plan.person.name),
        ):
            if not combo.currentIndex():
                show_proposal(combo, proposed)
        text = f"{plan.person.name}: {formatting.format_fire_plan(plan)}"
        return Preview(
            text, explain_shot(fight, plan.shots[0]), objection.message if objection else ""
        )

    form.build_value, form.build_preview = build_action, describe_shot
    return form


def create_drop_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} drops")
    weapon = form.add_choice(
        "Weapon",
        [(name, name) for name in list_dropped_weapons(combatant)],
        span=2,
        empty_message=f"{combatant.name} has no dropped weapon.",
    )
    person = _add_person(form, combatant)
    form.build_value = lambda: Drop(combatant.id, weapon.value, person.value)
    return form


def create_grenade_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form, rules = InlineForm[Action](f"{combatant.name} throws a grenade"), fight.rules
    grenade = form.add_choice(
        "Grenade",
        list_options(list_grenades(combatant)),
        empty_message=f"{combatant.name} has no grenade.",
    )
    targets: list[tuple[str, int | None]] = [*_list_targets(fight, combatant)]
    target = form.add_choice("At", targets or [("A position", None)], span=2)
    fuses: list[tuple[str, int | None]] = [
        (format_count(turns, "turn"), turns)
        for turns in range(1, rules.throwing.max_fuse_turns + 1)
    ]
    fuse = form.add_choice("Fuse", [*fuses, ("Impact", None)], 1)
    launchers = [w for w in _list_hand_weapons(combatant) if not rules.hand_weapons[w].damage]
    launcher = form.add_choice(
        "Launcher", [("Thrown", ""), *((rules.hand_weapons[w].name, w) for w in launchers)]
    )
    person, modifier = _add_person(form, combatant), form.add_number("Modifier", hint="0")
    position = form.add_number("Or at position", hint=f"Own: {combatant.state.position:g}")
    offset = form.add_number("Offset")

    def build_action() -> ThrowGrenade:
        return ThrowGrenade(
            combatant.id,
            grenade.value,
            target.value,
            position.optional_number,
            offset.optional_number,
            fuse.value,
            launcher.value,
            person.value,
            modifier.optional_integer or 0,
        )

    def describe_throw() -> Preview:
        plan = plan_throw(fight, validate_bounds(build_action()))
        needed = sum_terms(plan.terms)
        chance = formatting.format_chance(get_hit_chance(needed))
        distance_text = format_range(plan.distance)
        text = f"{plan.person.name}: grenade at {distance_text}: needs {needed} ({chance})"
        return Preview(text, rules.build_explanation("throwing", text, *plan.terms))

    form.build_value, form.build_preview = build_action, describe_throw
    return form


def create_automatic_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Automatic fire of {combatant.name}")
    options = []
    for name in (*combatant.links, *combatant.weapons):
        parts = list_linked_parts(combatant, name)
        is_on = any(part.name in combatant.state.automatic for part in parts)
        options.append((f"{name}: turn {'off' if is_on else 'on'}", (name, not is_on)))
    setting = form.add_choice(
        "Weapon", options, span=3, empty_message=f"{combatant.name} has no mounted weapon."
    )
    person = _add_person(form, combatant)
    form.build_value = lambda: SetAutomatic(combatant.id, *setting.value, person.value)
    return form


def create_operate_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} spends a firing action")
    mines = [
        (f'Set off the mines at {counter.position:g}"', counter.id)
        for counter in fight.state.counters
        if counter.kind is CounterKind.MINES
    ]
    options: list[tuple[str, tuple[str, Equipment | None]]] = [
        (label, (counter_id, None)) for label, counter_id in mines
    ]
    for equipment in combatant.list_equipment():
        verb = "Raise" if equipment in combatant.state.lowered_equipment else "Lower"
        options.append((f"{verb} the {equipment}", ("", equipment)))
    message = f"{combatant.name} has no mines to set off, pop-up turret or retractable guards."
    choice = form.add_choice("To", options, span=3, empty_message=message)
    person = _add_person(form, combatant)
    form.build_value = lambda: Operate(combatant.id, choice.value[0], person.value, choice.value[1])
    return form


def create_reload_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} reloads")
    weapon = form.add_choice(
        "Weapon",
        [(fight.rules.hand_weapons[w].name, w) for w in _list_hand_weapons(combatant)],
        span=2,
        empty_message=f"{combatant.name} has no hand weapon.",
    )
    person = _add_person(form, combatant)
    form.build_value = lambda: Reload(combatant.id, weapon.value, person.value)
    return form


def list_dropped_weapons(combatant: Combatant) -> list[str]:
    """Return the names of the links and weapons that drop something."""
    return [n for n in (*combatant.links, *combatant.weapons) if any(_get_drop_flags(combatant, n))]


def list_grenades(combatant: Combatant) -> list[str]:
    """Return the type id of each kind of grenade that the crew still carries."""
    carried = (g for p in combatant.crew for g in p.setup.grenades if count_grenades(p, g) > 0)
    return list(dict.fromkeys(carried))


def _get_drop_flags(combatant: Combatant, name: str) -> list[bool]:
    return [get_mounted_weapon(combatant, p).is_dropped for p in list_linked_parts(combatant, name)]


def _list_hand_weapons(combatant: Combatant) -> list[str]:
    return list(dict.fromkeys(w for person in combatant.crew for w in person.setup.hand_weapons))


def _list_aimed_weapons(fight: Fight, combatant: Combatant) -> list[tuple[str, str]]:
    options = [
        (f"{name} ({faces})" if faces else name, name)
        for name in (*combatant.links, *combatant.weapons)
        if not all(_get_drop_flags(combatant, name))
        and (parts := list_linked_parts(combatant, name))
        for faces in [formatting.format_items(p.location for p in parts if p.location)]
    ]
    hand_weapons = dict.fromkeys((*_list_hand_weapons(combatant), FIST))
    return options + [(fight.rules.hand_weapons[w].name, w) for w in hand_weapons]


def _list_targets(fight: Fight, combatant: Combatant) -> list[tuple[str, int]]:
    """Return the nearest enemies first, and then everyone else."""
    others = dict.fromkeys((*queries.list_enemies(fight, combatant), *fight.list_present()))
    return formatting.list_combatant_options(c for c in others if c is not combatant)


def _add_person(form: InlineForm[Action], combatant: Combatant) -> ValueComboBox[str]:
    people = [("Best free person", ""), *((p.name, p.name) for p in combatant.crew)]
    return form.add_choice("By", people, span=2)
