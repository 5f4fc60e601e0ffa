"""The forms with which the referee changes a fight directly."""

from msgspec.structs import replace

from rallymarshal.car_wars.combat.actions import (
    Action,
    ApplyDamage,
    CrossCounter,
    EndFight,
    Field,
    MoveMarker,
    PlaceCounter,
    RemoveCounter,
    SetConditions,
    SetValue,
)
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant
from rallymarshal.car_wars.combat.control import get_handling_class
from rallymarshal.car_wars.combat.enums import CounterKind, Outcome
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.setup import Direction
from rallymarshal.car_wars.combat.turn import propose_outcome
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import Location, get_tire_part_name
from rallymarshal_ui.games.death_rally.combat.formatting import list_combatant_options
from rallymarshal_ui.games.death_rally.combat.inline_form import (
    InlineForm,
    format_label,
    list_optional,
    list_options,
)
from rallymarshal_ui.widgets.factories import ValueComboBox

type ValueKey = tuple[Field, str]
"""The field and the name of a SetValue action."""

_DIRECTIONS: tuple[tuple[str, Direction], ...] = (("With the race", 1), ("Oncoming", -1))
_VALUE_LABELS = {
    Field.BURNING: "On fire (1 or 0)",
    Field.WRECKED: "Wrecked (1 or 0)",
    Field.GAS_MASK: "gas mask (1 or 0)",
    Field.IN_CONTROL: "Back in control (1)",
    Field.ATTACKER: "Kill credited to (number, or 0)",
}


def create_value_form(
    fight: Fight, combatant: Combatant, selected: ValueKey | None = None
) -> InlineForm[Action]:
    form, values = (
        InlineForm[Action](f"Set a value of {combatant.name}"),
        _get_values(fight, combatant),
    )
    labels = [
        (
            format_label(f"{name}: " * bool(name) + _VALUE_LABELS.get(field, field)),
            (field, name),
        )
        for field, name in values
    ]
    key = form.add_choice("Value", labels, selected, span=3)
    value, reason = form.add_number("New value"), form.add_text("Reason, for the log", span=3)

    def show_current_value() -> None:
        current = values[key.value]
        value.setPlaceholderText("" if current is None else f"Now {current:g}")

    key.currentIndexChanged.connect(show_current_value)
    show_current_value()
    if selected:
        form.first_field = value
    form.build_value = lambda: SetValue(
        combatant.id, key.value[0], value.number, key.value[1], override=reason.text().strip()
    )
    return form


def create_damage_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Damage to {combatant.name}")
    amount = form.add_number("Points", combatant.state.unplaced_damage or None)
    faces = (*SIDES, Location.TOP, Location.UNDERBODY, Location.TURRET)
    items = (
        *combatant.layout.max_dp,
        *map(get_tire_part_name, combatant.wheels),
        *combatant.weapons,
    )
    options: list[tuple[str, tuple[Location | None, str]]] = [
        *((f"{label}, through the layers", (face, "")) for label, face in list_options(faces)),
        *((label, (None, item)) for label, item in list_options(dict.fromkeys(items))),
    ]
    location = form.add_choice("To", options, span=2)
    damage_type = form.add_choice("Type", list_options(DamageType))
    others = list_combatant_options(c for c in fight.list_present() if c is not combatant)
    attacker = form.add_choice("By", list_optional("Nobody", others), span=2)
    form.build_value = lambda: ApplyDamage(
        combatant.id, amount.integer, *location.value, damage_type.value, attacker.value
    )
    return form


def create_marker_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form, state = InlineForm[Action](f"Move the marker of {combatant.name}"), combatant.state
    position = form.add_number("Position, inches", state.position)
    offset = form.add_number("Offset to the right", state.offset)
    direction = form.add_choice("Direction", _DIRECTIONS, state.direction, span=2)
    form.build_value = lambda: MoveMarker(
        combatant.id, position.optional_number, offset.optional_number, direction.value
    )
    return form


def create_counter_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Place a counter. The position shown is that of {combatant.name}")
    kind = form.add_choice("Counter", list_options(CounterKind))
    position = form.add_number("Position, inches", combatant.state.position)
    offset = form.add_number("Offset to the right", combatant.state.offset)
    form.build_value = lambda: PlaceCounter(kind.value, position.number, offset.number)
    return form


def create_removal_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action]("Remove a counter")
    counter = _add_counter_choice(form, fight, combatant)
    form.build_value = lambda: RemoveCounter(counter.value)
    return form


def create_crossing_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} crosses a counter")
    counter = _add_counter_choice(form, fight, combatant)
    adjacent = form.add_checkbox("Passes on the next square", span=2)
    form.build_value = lambda: CrossCounter(combatant.id, counter.value, adjacent.isChecked())
    return form


def create_conditions_form(fight: Fight, _combatant: Combatant) -> InlineForm[Action]:
    form, current, rules = InlineForm[Action]("Road and weather"), fight.conditions, fight.rules
    lanes = form.add_number("Lanes", current.lanes)
    difficulty = form.add_number("Weather D", current.weather_difficulty)
    visibility = form.add_number("Visibility", current.visibility)
    flags = {
        "is_off_road": form.add_checkbox("Off-road", current.is_off_road),
        "has_debris": form.add_checkbox("Debris", current.has_debris),
        "has_curves": form.add_checkbox("Curves", current.has_curves),
        "is_arena": form.add_checkbox("Arena", current.is_arena),
    }
    names = (*rules.handling.surfaces, *rules.shooting.visibility, *rules.shooting.bad_surfaces)
    features = {
        name: form.add_checkbox(label, name in current.features)
        for label, name in list_options(dict.fromkeys(names))
    }
    form.build_value = lambda: SetConditions(
        replace(
            current,
            features=tuple(name for name, checkbox in features.items() if checkbox.isChecked()),
            weather_difficulty=difficulty.integer,
            visibility=visibility.integer,
            lanes=lanes.integer,
            **{name: checkbox.isChecked() for name, checkbox in flags.items()},
        )
    )
    return form


def create_end_form(fight: Fight, _combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action]("End the fight as it stands")
    outcomes = list_options(outcome for outcome in Outcome if outcome is not Outcome.GETAWAY)
    outcome = form.add_choice(
        "Outcome", outcomes, propose_outcome(fight) or Outcome.STOPPED, span=2
    )
    form.build_value = lambda: EndFight(outcome.value)
    return form


def _add_counter_choice(
    form: InlineForm[Action], fight: Fight, combatant: Combatant
) -> ValueComboBox[str]:
    position = combatant.state.position
    options = [
        (f'{format_label(c.kind)}, {c.position - position:+.1f}" from {combatant.name}', c.id)
        for c in sorted(fight.state.counters, key=lambda c: abs(c.position - position))
    ]
    return form.add_choice("Counter", options, span=3, empty_message="No counter is on the road.")


def _get_values(fight: Fight, combatant: Combatant) -> dict[ValueKey, float | None]:
    """Return everything that can be set, with its present value where that is one number."""
    state = combatant.state
    values: dict[ValueKey, float | None] = {(Field.SPEED, ""): state.speed}
    if not combatant.is_pedestrian:
        values |= {
            (Field.HANDLING, ""): state.handling,
            (Field.HC, ""): get_handling_class(fight, combatant),
            (Field.REFLEX_BONUS, ""): state.reflex_bonus,
            (Field.IN_CONTROL, ""): None,
            (Field.BURNING, ""): state.is_burning,
            (Field.FIRE_POINTS, ""): None,
            (Field.PAINTED, ""): None,
            (Field.WRECKED, ""): state.is_wrecked,
            (Field.UNPLACED_DAMAGE, ""): state.unplaced_damage,
        }
    values[Field.ATTACKER, ""] = state.attacker.combatant if state.attacker else 0
    values |= {(Field.DP, n): combatant.get_remaining_dp(n) for n in combatant.layout.max_dp}
    for name, weapon in combatant.weapons.items():
        if weapon.shots is not None:
            values[Field.SHOTS, name] = combatant.get_remaining_shots(weapon)
    for person in combatant.crew:
        values[Field.STUNNED, person.name] = values[Field.BLINDED, person.name] = None
        values[Field.GAS_MASK, person.name] = person.state.has_gas_mask
    return values
