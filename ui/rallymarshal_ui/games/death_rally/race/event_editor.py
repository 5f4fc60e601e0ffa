"""The dialog that creates, copies or edits a Death Rally event."""

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.games.death_rally.commands import event_terms
from rallymarshal.games.death_rally.rules.encounters import get_encounter_rows
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.stage_list import StageList
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
)

_FLAGS = {
    "open_entry": "Unlimited entries",
    "can_be_longer": "Allow extra stages",
    "salvage": "Salvage",
    "jersey": "Yellow Jersey",
    "european": "No gas engines",
}


class EventEditor(FormDialog):
    saved = Signal(str)
    """Emitted with the saved event's key, or with "" after a deletion or reset."""

    def __init__(
        self,
        session: CampaignSession,
        template_key: str | None = None,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent or session.window, "Event editor", ok_text="Save", width=900)
        self._session = session
        self._rules = rules = get_active_rules(session.db, Rules)
        sources = [
            (f"{verb} {plan.name}", (key, is_copy))
            for verb, is_copy in (("Copy", True), ("Edit", False))
            for key, plan in rules.events.items()
        ]
        initial_source = (
            (template_key, event_terms.is_builtin_event(template_key)) if template_key else None
        )
        self.source = ValueComboBox[tuple[str, bool] | None](
            [("New event", None), *sources], initial_source
        )
        self.name = create_line_edit()
        self.terms = create_line_edit(placeholder="Shown when a rally is started")
        entries_placeholder = f"Any {rules.team.cars}. Example: 2 cars, or 1 car and 2 cycles"
        self.entries = create_line_edit(placeholder=entries_placeholder)
        self.gifts = create_line_edit(placeholder="Parts for each team, separated by ;")
        self.reminder = create_line_edit(placeholder="For every briefing and fight card")
        self.clones, self.offers = ValueComboBox[int](), ValueComboBox[str]()
        fields = QGridLayout()
        fields.setHorizontalSpacing(14)
        widgets_by_title = {
            "Template": self.source,
            "Name": self.name,
            "Description": self.terms,
            "Reminder": self.reminder,
            "Entry limit": self.entries,
            "Gifts": self.gifts,
            "Free clones": self.clones,
            "Offers": self.offers,
        }
        for index, (title, widget) in enumerate(widgets_by_title.items()):
            widget.setAccessibleName(title)
            fields.addWidget(create_label(title, "muted"), index // 2, index % 2 * 2)
            fields.addWidget(widget, index // 2, index % 2 * 2 + 1)
            fields.setColumnStretch(index % 2 * 2 + 1, 1)
        self.flags = {field: QCheckBox(text) for field, text in _FLAGS.items()}
        self.stages = StageList(rules)
        self.delete_button = create_button("", self._delete_event)
        self.button_layout.insertWidget(0, self.delete_button)
        self.body.addLayout(fields)
        self.body.addLayout(create_hbox(*self.flags.values(), STRETCH, spacing=18))
        self.body.addWidget(self.stages, 1)
        self.source.currentIndexChanged.connect(self._show_source)
        self._show_source()

    @property
    def _edited_key(self) -> str | None:
        key, is_copy = self.source.value or (None, True)
        return None if is_copy else key

    def submit_form(self) -> None:
        plan = EventPlan(
            name=self.name.text(),
            stages=self.stages.get_stages(),
            terms=self.terms.text(),
            entries=event_terms.parse_limits(self.entries.text()),
            gifts=tuple(gift for gift in self.gifts.text().split(";") if gift.strip()),
            free_clones=self.clones.value,
            offers=self.offers.value,
            reminder=self.reminder.text(),
        )
        plan = replace(plan, **{field: box.isChecked() for field, box in self.flags.items()})
        key = self._session.campaign.execute_command(
            event_terms.save_event, plan=plan, event_key=self._edited_key
        )
        self.saved.emit(key)

    def _show_source(self) -> None:
        plan = EventPlan("", (StagePlan(climate=next(iter(self._rules.climates))),))
        if source := self.source.value:
            plan = self._rules.events[source[0]]
            plan = replace(plan, name=f"{plan.name} (copy)") if source[1] else plan
        for edit, text in (
            (self.name, plan.name),
            (self.terms, plan.terms),
            (self.entries, event_terms.describe_limits(plan.entries)),
            (self.gifts, "; ".join(plan.gifts)),
            (self.reminder, plan.reminder),
        ):
            edit.setText(text)
            edit.setCursorPosition(0)
        numbers = sorted({*range(4), plan.free_clones})
        clones = [(f"{n} for each member" if n else "None", n) for n in numbers]
        self.clones.set_options(clones, plan.free_clones)
        table = [
            (f"{name}, at the referee's choice", name) for name in get_encounter_rows(self._rules)
        ]
        self.offers.set_options([("No special encounter", ""), *table], plan.offers)
        for field, box in self.flags.items():
            box.setChecked(getattr(plan, field))
        self.stages.show_stages(plan.stages)
        key = self._edited_key or ""
        self.delete_button.setText(
            "Reset to default" if event_terms.is_builtin_event(key) else "Delete"
        )
        self.delete_button.setVisible(f"events.{key}" in self._rules.changed)

    def _delete_event(self) -> None:
        if self._session.run_command(
            event_terms.remove_custom_event, event_key=self._edited_key or ""
        ):
            self.saved.emit("")
            self.reject()
