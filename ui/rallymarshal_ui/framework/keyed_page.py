"""A page with its own key bindings, which the command bar lists while the page is visible."""

from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent

from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.widgets.keyboard import find_binding


class KeyBindingPage(Panel):
    def get_key_bindings(self) -> list[KeyBinding]:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        binding = find_binding(event, self.get_key_bindings())
        event.setAccepted(binding is not None)
        if binding:
            self.session.show_message("")  # An earlier message would cover the key bindings.
            binding.callback()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.session.command_bar.show_prompt()
