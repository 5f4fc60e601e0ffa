"""The contract between the Paddock page and the tabs that games add to it."""

from typing import Protocol

from rallymarshal.core.ids import TeamId
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.session import CampaignSession


class TeamPage(Protocol):
    session: CampaignSession
    team_id: TeamId
    """The selected team, or 0 if there is none."""

    def get_key_bindings(self) -> list[KeyBinding]: ...

    def trigger_binding(self, binding: KeyBinding) -> None: ...


class TeamPanel(Panel):
    """A tab that shows the team selected on `page`."""

    title: str

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page.session)
        self.page = page
        self.key_bindings: list[KeyBinding] = []
