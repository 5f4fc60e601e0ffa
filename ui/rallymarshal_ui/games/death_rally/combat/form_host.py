"""Shows one InlineForm at a time, with its keys in the command bar."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rallymarshal.core.errors import UserError
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.drafts import bind_override_draft
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.death_rally.combat.inline_form import InlineForm
from rallymarshal_ui.widgets.factories import create_vbox


class FormHost(QWidget):
    """Hidden while it has no form. The form closes with the input controller's menu."""

    form_toggled = Signal(bool)

    def __init__(self, input_controller: InputController, focus_target: QWidget) -> None:
        """focus_target takes the focus when a form closes."""
        super().__init__()
        self._input_controller, self._focus_target = input_controller, focus_target
        self.form: QWidget | None = None
        self._menu_bindings: Sequence[KeyBinding] = ()
        self._layout = create_vbox()
        self.setLayout(self._layout)
        self.hide()
        input_controller.state_changed.connect(self._close_stale_form)
        input_controller.session.about_to_refresh.connect(self.close_form)

    def show_form[T](self, form: InlineForm[T], key_bindings: Sequence[KeyBinding]) -> None:
        """The form stays open, and shows the error, if a callback raises a UserError."""

        def run_callback(callback: Callable[[], object]) -> None:
            try:
                callback()
            except UserError as error:
                show_keys()
                self.show_error(form, error)

        def show_keys() -> None:
            self._menu_bindings = ()
            self._input_controller.show_menu(
                "", [*bindings, *[tab_binding] * bool(form.fields[1:])]
            )
            self._menu_bindings = self._input_controller.get_key_bindings()

        def focus_next_field() -> None:
            show_keys()
            form.focusNextPrevChild(True)

        bindings = [
            KeyBinding(b.key, b.text, partial(run_callback, b.callback)) for b in key_bindings
        ]
        tab_binding = KeyBinding("Tab", "Next field", focus_next_field)
        self.close_form()
        self.form = form
        self._layout.addWidget(form)
        show_keys()
        self.form_toggled.emit(True)
        self.show()
        form.show()
        form.activate_form()

    def show_error[T](self, form: InlineForm[T], error: UserError) -> None:
        bind_override_draft(self._input_controller.session, error, form.reason_edit)
        form.show_error(error)

    def close_form(self) -> None:
        if (form := self.form) is None:
            return
        self.form, self._menu_bindings = None, ()
        had_focus = self.isAncestorOf(self.window().focusWidget() or self._focus_target)
        self.form_toggled.emit(False)
        if had_focus:
            self._focus_target.setFocus()
        self.hide()
        form.hide()
        form.deleteLater()

    def _close_stale_form(self) -> None:
        controller = self._input_controller
        if self._menu_bindings and controller.get_key_bindings() is not self._menu_bindings:
            self.close_form()
