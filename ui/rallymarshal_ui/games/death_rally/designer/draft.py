"""The design that is being edited, with its undo history. It is saved outside the campaign."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.selection import create_default_design
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import StageId, VehicleId
from rallymarshal.games.death_rally.commands.designs import get_catalog, get_vehicle_design
from rallymarshal.storage.rows import Note, Vehicle
from rallymarshal_ui.framework.drafts import DraftStore
from rallymarshal_ui.framework.session import CampaignSession

_AUTOSAVE_DELAY_MS = 300

type DesignEdit = Callable[[VehicleDesign], VehicleDesign]


class EnemyReference(msgspec.Struct, frozen=True):
    stage_id: StageId
    car: int
    number: int
    name: str


class Draft(msgspec.Struct, frozen=True):
    design: VehicleDesign
    vehicle_id: VehicleId | None = None
    """The vehicle that is being refitted, if any."""
    pasted_line: str = ""
    """The stat line that design was read from, until design is edited."""
    enemy: EnemyReference | None = None
    """The encounter's enemy whose vehicle is being edited, if any."""


class _HistoryEntry(NamedTuple):
    draft: Draft
    campaign_undo_label: str | None
    """The campaign's latest step at the time, which orders the two undo histories."""


class DraftEditor(QObject):
    """One for each session. `changed` is emitted for a new draft or another selected unit."""

    changed = Signal()

    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._session, self._store = session, DraftStore(session, "designer")
        self.draft = Draft(create_default_design(self.catalog))
        self._is_sidecar_requested = False
        self.undo_stack: list[_HistoryEntry] = []
        self.redo_stack: list[_HistoryEntry] = []
        for note in self._store.drafts[:1]:
            self._store.current = note
            with suppress(msgspec.DecodeError):
                self.draft = msgspec.json.decode(note.text, type=Draft)
        self._autosave_timer = QTimer(self, singleShot=True, interval=_AUTOSAVE_DELAY_MS)
        self._autosave_timer.timeout.connect(self._save_draft)
        session.closing.connect(self._save_draft)

    @classmethod
    def get_instance(cls, session: CampaignSession) -> Self:
        return session.findChild(cls) or cls(session)

    @property
    def catalog(self) -> Catalog:
        return get_catalog(self._session.db)

    @property
    def design(self) -> VehicleDesign:
        return self.draft.design

    @property
    def is_sidecar_selected(self) -> bool:
        return self._is_sidecar_requested and self.design.sidecar is not None

    @property
    def unit(self) -> VehicleDesign:
        """The vehicle or its sidecar, whichever the controls edit."""
        return (self._is_sidecar_requested and self.design.sidecar) or self.design

    def find_refitted_vehicle(self) -> Vehicle | None:
        """Return None for a new design, or if the vehicle has left its team."""
        vehicle_id = self.draft.vehicle_id
        return self._session.db.find_last_row(Vehicle.Filter(id=vehicle_id)) if vehicle_id else None

    def start_refit(self, vehicle_id: VehicleId) -> None:
        vehicle = self._session.db.get_row(Vehicle, vehicle_id)
        if (design := get_vehicle_design(self._session.db, vehicle)) is None:
            raise ValidationError(
                f"{vehicle.name} has no design. Convert it from its stat line, or edit its parts."
            )
        self.set_draft(Draft(replace(design, name=vehicle.name), vehicle_id))

    def select_unit(self, is_sidecar: bool) -> None:
        self._is_sidecar_requested = is_sidecar
        self.changed.emit()

    def set_draft(self, draft: Draft) -> None:
        """Replace the draft as one undo step. Raise ValidationError if it can't be priced."""
        if draft != self.draft:
            compute_stats(self.catalog, draft.design)
            self.redo_stack.clear()
            self._push_draft(draft, self.undo_stack)

    def set_design(self, design: VehicleDesign) -> None:
        if design != self.design:
            self.set_draft(Draft(design, self.draft.vehicle_id, enemy=self.draft.enemy))

    def apply_edit(self, edit: DesignEdit) -> bool:
        """Apply edit to the whole design. On a UserError, show it and return False."""
        self._session.show_message("")
        if not (
            succeeded := self._session.try_operation(lambda: self.set_design(edit(self.design)))
        ):
            self.changed.emit()  # Resets the control that requested the edit.
        return succeeded

    def apply_unit_edit(self, edit: DesignEdit) -> bool:
        """Like apply_edit, but edit receives and returns the selected unit."""
        if self.is_sidecar_selected:
            return self.apply_edit(lambda design: replace(design, sidecar=edit(self.unit)))
        return self.apply_edit(edit)

    def is_next_step(self, stack: list[_HistoryEntry]) -> bool:
        """Return whether no campaign step lies between now and the top entry of stack."""
        return bool(stack) and stack[-1].campaign_undo_label == self._session.campaign.undo_label

    def undo_edit(self) -> None:
        if self.undo_stack:
            self._push_draft(self.undo_stack.pop().draft, self.redo_stack)

    def redo_edit(self) -> None:
        if self.redo_stack:
            self._push_draft(self.redo_stack.pop().draft, self.undo_stack)

    def _push_draft(self, draft: Draft, stack: list[_HistoryEntry]) -> None:
        stack.append(_HistoryEntry(self.draft, self._session.campaign.undo_label))
        self.draft = draft
        self._autosave_timer.start()
        self.changed.emit()

    def _save_draft(self) -> None:
        self._autosave_timer.stop()
        if self.undo_stack or self.redo_stack:
            self._store.update_draft(Note(text=msgspec.json.encode(self.draft).decode()))
