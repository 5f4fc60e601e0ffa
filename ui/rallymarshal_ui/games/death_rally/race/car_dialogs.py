"""Dialogs and the context menu for referee commands on one car in a rally."""

from collections.abc import Callable
from functools import partial

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, EntrantId
from rallymarshal.core.times import parse_time
from rallymarshal.games.death_rally.commands import rallies, roster
from rallymarshal.storage.rows import Entrant, Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.crew_dialogs import SEATS_INTRO, list_seat_options
from rallymarshal_ui.games.death_rally.race.crew_dialog import CrewDialog
from rallymarshal_ui.games.death_rally.race.encounter_dialog import EncounterDialog
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit


class CarDialog(CommandDialog):
    def __init__(
        self, session: CampaignSession, car: int | None, title: str, ok_text: str, intro: str
    ) -> None:
        entrant_infos = session.entrant_infos.values()
        cars = [
            (f"{info.number}  {info.name}", info.id) for info in entrant_infos if not info.withdrawn
        ]
        if not cars:
            raise ValidationError("Every car has withdrawn.")
        super().__init__(session, title, ok_text, intro)
        self.car = self.add_field("Car", ValueComboBox(cars, car))


class AdjustTimeDialog(CarDialog):
    def __init__(self, session: CampaignSession, car: int | None = None) -> None:
        intro = "Adjusts the start time before speeds are revealed, and the finish time after."
        super().__init__(session, car, "Adjust time", "Adjust", intro)
        self.time = self.add_field("Time", create_line_edit(placeholder="Example: 2:00 or -0:30"))
        self.reason_edit = self.add_field("Reason", create_line_edit())

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            rallies.adjust_time,
            entrant_id=EntrantId(self.car.value),
            tenths=parse_time(self.time.text()),
            reason=self.reason_edit.text(),
        )


class WithdrawDialog(CarDialog):
    def __init__(self, session: CampaignSession, car: int | None = None) -> None:
        intro = (
            "The car is listed last, unranked, and wins nothing. "
            "For a car that only misses a stage, type x as its speed."
        )
        super().__init__(session, car, "Withdraw car", "Withdraw", intro)

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            rallies.withdraw_entrant, entrant_id=EntrantId(self.car.value)
        )


class ReinstateDialog(CommandDialog):
    def __init__(self, session: CampaignSession) -> None:
        cars = [
            (f"{info.number}  {info.name}", info.id)
            for info in session.entrant_infos.values()
            if info.withdrawn
        ]
        if not cars:
            raise ValidationError("No car has withdrawn.")
        intro = "Restores the car's total time, provided that it has not missed a stage."
        super().__init__(session, "Reinstate car", "Reinstate", intro)
        self.car = self.add_field("Car", ValueComboBox(cars))

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            rallies.reinstate_entrant, entrant_id=EntrantId(self.car.value)
        )


class BreakTieDialog(CarDialog):
    def __init__(self, session: CampaignSession, car: int | None = None) -> None:
        intro = "The selected car ranks ahead of those that share its final position."
        event_id = session.event_id
        if not event_id or not (tied_cars := rallies.find_tied_entrants(session.db, event_id)):
            raise ValidationError("No cars are tied.")
        super().__init__(session, car, "Break final tie", "Break tie", intro)
        entrant_infos = session.entrant_infos
        self.car.set_options(
            [(f"{entrant_infos[c].number}  {entrant_infos[c].name}", c) for c in tied_cars], car
        )

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            rallies.break_tie, entrant_id=EntrantId(self.car.value)
        )


class SeatsDialog(CarDialog):
    def __init__(self, session: CampaignSession, car: int | None = None) -> None:
        super().__init__(session, car, "Change seats", "Apply", SEATS_INTRO)
        self.require_private_access(None)  # A warning would name knocked-out crew.
        self.driver = self.add_field("Driver", ValueComboBox[CharacterId | None]())
        self.gunner = self.add_field("Gunner", ValueComboBox[CharacterId | None]())
        self.car.currentIndexChanged.connect(self._show_seats)
        self._show_seats()

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            roster.change_seats,
            vehicle_id=self._get_vehicle().id,
            driver_id=self.driver.value,
            gunner_id=self.gunner.value,
            override=self.override_reason,
        )

    def _get_vehicle(self) -> Vehicle:
        db = self.session.db
        return db.get_row(Vehicle, db.get_row(Entrant, self.car.value).vehicle_id or 0)

    def _show_seats(self) -> None:
        vehicle = self._get_vehicle()
        options = list_seat_options(self.session.db, vehicle.team_id)
        self.driver.set_options(options, vehicle.driver_id)
        self.gunner.set_options(options, vehicle.gunner_id)


def build_car_menu(session: CampaignSession, car: int) -> list[tuple[str, Callable[[], object]]]:
    """Return the (label, callback) items of the context menu for car."""
    dialogs: dict[str, Callable[[CampaignSession, int], FormDialog]] = {
        "Injuries and deaths…": CrewDialog,
        "Set encounter…": EncounterDialog,
        "Adjust time…": AdjustTimeDialog,
        "Change seats…": SeatsDialog,
        "Withdraw…": WithdrawDialog,
    }

    return [
        (text, partial(session.open_dialog, dialog_factory, car))
        for text, dialog_factory in dialogs.items()
    ]
