"""The forms for what people do other than attack."""

from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.actions import (
    Action,
    Board,
    Dismount,
    GiveFirstAid,
    SetPosture,
    StandIn,
    Surrender,
)
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import Posture, Role
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal_ui.games.death_rally.combat.formatting import list_combatant_options
from rallymarshal_ui.games.death_rally.combat.inline_form import InlineForm, list_options
from rallymarshal_ui.widgets.factories import ValueComboBox


def create_posture_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Posture of {combatant.name}")
    posture = form.add_choice("Posture", list_options(Posture), combatant.state.posture)
    form.build_value = lambda: SetPosture(combatant.id, posture.value)
    return form


def create_dismount_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Get out of {fight.get_vehicle(combatant.id).name}")
    person = _add_crew_choice(form, "Who", combatant)
    form.build_value = lambda: Dismount(combatant.id, person.value)
    return form


def create_board_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} gets in")
    vehicles = list_combatant_options(c for c in fight.list_present() if not c.is_pedestrian)
    vehicle = form.add_choice("Vehicle", vehicles, span=2)
    form.build_value = lambda: Board(combatant.id, vehicle.value)
    return form


def create_stand_in_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"Stand in for the driver of {combatant.name}")
    person = _add_crew_choice(form, "Who", combatant)
    person.set_value(next((p.name for p in combatant.crew if p.state.role is not Role.DRIVER), ""))
    takes_seat = form.add_checkbox("Take the driver's seat", span=2)
    form.build_value = lambda: StandIn(combatant.id, person.value, takes_seat.isChecked())
    return form


def create_first_aid_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"First aid by {combatant.name}")
    person = _add_crew_choice(form, "Paramedic", combatant)
    patient = form.add_choice(
        "Patient",
        [(p.name, p.name) for c in fight.list_present() for p in c.crew if p.state.dying_since],
        span=2,
        empty_message="Nobody is at exactly 0 DP.",
    )
    form.build_value = lambda: GiveFirstAid(combatant.id, person.value, patient.value)
    return form


def create_surrender_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form = InlineForm[Action](f"{combatant.name} surrenders")
    enemies = list_combatant_options(queries.list_enemies(fight, combatant))
    options: list[tuple[str, int | None]] = [*enemies, ("Nobody", None)]
    captor = form.add_choice("To", options, span=2)
    captor.setCurrentIndex(0)
    form.build_value = lambda: Surrender(combatant.id, captor.value)
    return form


def _add_crew_choice(
    form: InlineForm[Action], title: str, combatant: Combatant
) -> ValueComboBox[str]:
    names = [(person.name, person.name) for person in combatant.crew]
    return form.add_choice(title, names, span=2, empty_message=f"Nobody is in {combatant.name}.")
