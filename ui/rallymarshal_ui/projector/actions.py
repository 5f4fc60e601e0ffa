"""The items of the Projector menu."""

from collections.abc import Callable

from rallymarshal_ui.framework.actions import ActionSpec, MenuSection
from rallymarshal_ui.framework.session import CampaignSession
lazy from rallymarshal_ui.projector.control import Projector, is_animation_enabled
lazy from rallymarshal_ui.projector.display_dialog import DisplayDialog
lazy from rallymarshal_ui.projector.notices import exit_privacy_mode


def _create_action(
    text: str,
    shortcut: str,
    callback: Callable[[Projector], object],
    get_state: Callable[[Projector], bool] | None = None,
    section: MenuSection = MenuSection.PROJECTOR_SCENES,
) -> ActionSpec:
    """Return an action that passes the session's Projector to `callback`.

    With `get_state` it is checkable. Reading the state never creates the Projector.
    """

    def run_callback(session: CampaignSession) -> None:
        callback(Projector.get_instance(session))

    def is_checked(session: CampaignSession) -> bool:
        projector = session.findChild(Projector)
        return bool(projector and get_state and get_state(projector))

    return ActionSpec(
        section, text, lambda: run_callback, shortcut, is_checked=is_checked if get_state else None
    )


def _toggle_animations(session: CampaignSession) -> None:
    projector = Projector.get_instance(session)
    is_animated = not projector.scene_controller.is_animated
    projector.set_animated(is_animated)
    session.show_message(f"Projector animations are {'on' if is_animated else 'off'}.")


PROJECTOR_ACTIONS = (
    _create_action(
        "Show projector",
        "F5",
        lambda projector: projector.toggle_window(),
        lambda projector: projector.displays.is_on,
        MenuSection.PROJECTOR_WINDOW,
    ),
    ActionSpec(MenuSection.PROJECTOR_WINDOW, "Choose display…", lambda: DisplayDialog, "Shift+F5"),
    _create_action(
        "Pin scene",
        "F6",
        lambda projector: projector.toggle_pin(),
        lambda projector: bool(projector.scene_controller.pinned_name),
    ),
    _create_action("Pin next scene", "Shift+F6", lambda projector: projector.pin_next_scene()),
    _create_action(
        "Rotate scenes",
        "F7",
        lambda projector: projector.toggle_rotation(),
        lambda projector: projector.scene_controller.is_rotating,
    ),
    _create_action(
        "Freeze",
        "F8",
        lambda projector: projector.toggle_freeze(),
        lambda projector: projector.scene_controller.is_frozen,
    ),
    _create_action(
        "Blank",
        "F9",
        lambda projector: projector.toggle_blank(),
        lambda projector: projector.scene_controller.is_blank,
    ),
    ActionSpec(
        MenuSection.PROJECTOR_SCENES,
        "Animations",
        lambda: _toggle_animations,
        is_checked=lambda _: is_animation_enabled(),
    ),
    ActionSpec(
        MenuSection.PROJECTOR_PRIVACY,
        "Show referee view",
        lambda: exit_privacy_mode,
        "Shift+F4",
        lambda session: session.is_privacy_mode,
    ),
)
