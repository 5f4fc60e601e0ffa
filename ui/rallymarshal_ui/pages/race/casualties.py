"""The notice and key binding for recording the death of a character killed in a race."""

from functools import partial

from rallymarshal.campaign.events import eligibility
from rallymarshal.core.text import join_names
from rallymarshal.storage.rows import Character
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.registry import get_roster_spec
from rallymarshal_ui.framework.session import CampaignSession


def get_casualty_notices(session: CampaignSession) -> list[str]:
    descriptions = [
        f"{character.name} ({cause})" for character, cause in _find_casualties(session).items()
    ]
    return (
        [f"Press K to record a death in the campaign: {join_names(descriptions)}"]
        if descriptions
        else []
    )


def get_casualty_key_bindings(input_controller: InputController) -> list[KeyBinding]:
    session, event = input_controller.session, input_controller.session.current_event
    options = [
        (
            character.name,
            partial(
                session.open_dialog,
                get_roster_spec().load_death_dialog(),
                character.id,
                f"{cause.capitalize()} in {event.name}",
            ),
        )
        for character, cause in _find_casualties(session).items()
        if event
    ]
    binding = KeyBinding(
        "K",
        "Record death…",
        lambda: input_controller.show_numbered_menu("Record death of", options),
    )
    return [binding] if options else []


def _find_casualties(session: CampaignSession) -> dict[Character, str]:
    event = session.current_event
    return eligibility.find_casualties(session.db, event) if event else {}
