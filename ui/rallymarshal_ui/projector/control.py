"""Connects the session to the projector, which receives nothing but the PublicView."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer, Signal

from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.projector.displays import DisplayManager
from rallymarshal_ui.projector.notices import Notice, NoticeBar
from rallymarshal_ui.projector.playlist import PlaylistItem
from rallymarshal_ui.projector.privacy_mode import PrivacyMode
from rallymarshal_ui.projector.scene_controller import SceneController
from rallymarshal_ui.projector.window import ProjectorWindow

_ANIMATED_SETTING = "projector/animated"


def is_animation_enabled() -> bool:
    return settings.read_setting(_ANIMATED_SETTING, True)


class Projector(QObject):
    state_changed = Signal()

    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._session = session
        self._previews: set[object] = set()
        self._has_shown_intro = self._is_closed = False
        self.scene_controller = SceneController(
            build_public_view(session.db, session.event_id), self
        )
        self.scene_controller.is_animated = is_animation_enabled()
        self.window = ProjectorWindow(self.scene_controller)
        self.displays = DisplayManager(self.window, session.window, self)
        self.displays.changed.connect(self._sync_state)
        PrivacyMode.get_instance(session).disabled.connect(self.displays.confirm_unmirrored)
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self._refresh_after_painting)
        session.changed.connect(self._schedule_refresh)
        for signal in (session.view_changed, session.team_selected):
            signal.connect(self._refresh_view)
        self._forecast_sources = {
            game: plugin.load_forecast_source()(session)
            for game, plugin in UI_PLUGINS.items()
            if plugin.load_forecast_source
        }
        for source in self._forecast_sources.values():
            source.changed.connect(self._refresh_view)
        session.view_changed.connect(self.scene_controller.changed)  # For theme changes.
        session.closing.connect(self._on_session_closing)

    @classmethod
    def get_instance(cls, session: CampaignSession) -> Projector:
        return session.findChild(cls) or cls(session)

    def set_preview_visible(self, preview: object, is_visible: bool) -> None:
        (self._previews.add if is_visible else self._previews.discard)(preview)
        self._refresh_view()

    def toggle_window(self) -> None:
        if self.displays.is_on:
            self.displays.hide_window()
            return
        self.displays.show_window()
        if not self._has_shown_intro and not self._session.has_changes and not self.pause_reason:
            self.scene_controller.show_intro()
        self._has_shown_intro = True

    @property
    def is_visible(self) -> bool:
        """Whether the window or a preview of it is shown."""
        return self.displays.is_on or bool(self._previews)

    def play_interlude(self, items: Sequence[PlaylistItem]) -> None:
        self._refresh_view()
        self.scene_controller.play_interlude(items)

    def list_scene_names(self) -> list[str]:
        self._refresh_view(force=True)
        return self.scene_controller.scene_names

    def pin_scene(self, name: str) -> None:
        self._refresh_view(force=True)
        self.scene_controller.pin_scene(name)
        self._sync_state()

    def toggle_pin(self) -> None:
        self._refresh_view(force=True)
        self.pin_scene(
            "" if self.scene_controller.pinned_name else self.scene_controller.frame.item.name
        )

    def pin_next_scene(self) -> None:
        names, name = self.list_scene_names(), self.scene_controller.frame.item.name
        self.pin_scene(names[(names.index(name) + 1) % len(names) if name in names else 0])

    def toggle_rotation(self) -> None:
        self._refresh_view(force=True)
        self.scene_controller.set_rotating(not self.scene_controller.is_rotating)
        self._sync_state()

    def toggle_freeze(self) -> None:
        self._refresh_view(force=True)
        self.scene_controller.set_frozen(not self.scene_controller.is_frozen)
        self._sync_state()

    def toggle_blank(self) -> None:
        self.scene_controller.set_blank(not self.scene_controller.is_blank)
        self._sync_state()

    def resume_live_view(self) -> None:
        self.scene_controller.set_blank(False)
        self.pin_scene("")

    def set_animated(self, is_animated: bool) -> None:
        settings.write_setting(_ANIMATED_SETTING, is_animated)
        self.scene_controller.is_animated = is_animated
        self._refresh_view()

    @property
    def pause_reason(self) -> str:
        """The state that keeps the projector from showing the live scene, or ""."""
        controller = self.scene_controller
        states = {
            "blank": controller.is_blank,
            "frozen": controller.is_frozen,
            "rotating": controller.is_rotating,
            f"pinned to {controller.pinned_name}": controller.pinned_name,
        }
        return next((name for name, is_active in states.items() if is_active), "")

    def _schedule_refresh(self) -> None:
        """Defer the refresh to the event loop, so that the referee window is painted first."""
        self.scene_controller.stop_timer()  # No further frame may be built from the old view.
        self._refresh_timer.start()

    def _refresh_after_painting(self) -> None:
        # Some event dispatchers run a zero timer before the posted layout and paint requests.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        QCoreApplication.sendPostedEvents(self._session.window, QEvent.Type.UpdateRequest)
        self._refresh_view()

    def _refresh_view(self, *_: object, force: bool = False) -> None:
        self._refresh_timer.stop()
        session, controller = self._session, self.scene_controller
        if self._is_closed or not (force or self.is_visible):
            controller.stop_timer()
            return
        include_charts = force or controller.is_rotating or bool(controller.pinned_name)
        controller.highlighted_team = session.highlighted_team
        view = build_public_view(session.db, session.event_id, include_charts=include_charts)
        source = self._forecast_sources.get(view.event.game) if view.event else None
        if view.event and source and (forecast := source.get_forecast_data()):
            view = replace(view, event=replace(view.event, forecast=forecast))
        controller.show_view(view)
        controller.advance_frame()

    def _sync_state(self) -> None:
        if self._is_closed:
            return
        displays, set_notice = self.displays, NoticeBar.get_instance(self._session).set_notice
        if displays.may_be_mirrored and displays.is_unplugged:
            PrivacyMode.get_instance(self._session).enable_mode(
                "the projector is unplugged, or mirrors this screen"
            )
        elif displays.may_be_mirrored:
            PrivacyMode.get_instance(self._session).enable_mode()
        pause_notice = Notice(
            f"The projector is {self.pause_reason}.", "Resume live view", self.resume_live_view
        )
        set_notice("paused", pause_notice if self.pause_reason else None)
        self._refresh_view()
        self.state_changed.emit()

    def _on_session_closing(self) -> None:
        self._is_closed = True
        self.scene_controller.stop_timer()
        self.displays.hide_window()
        self.window.deleteLater()


def prepare_session_switch(
    session: CampaignSession | None,
) -> Callable[[CampaignSession | None], None]:
    """Capture the projector state of `session`, and return a function that restores it.

    Call this before `session` closes, and pass the next session to the returned function.
    """
    previous = session.findChild(Projector) if session else None
    is_on, is_blank = (
        (previous.displays.is_on, previous.scene_controller.is_blank)
        if previous
        else (False, False)
    )

    def restore_state(next_session: CampaignSession | None) -> None:
        if is_on and next_session:
            projector = Projector.get_instance(next_session)
            projector.scene_controller.set_blank(is_blank)
            projector.displays.show_window()

    return restore_state
