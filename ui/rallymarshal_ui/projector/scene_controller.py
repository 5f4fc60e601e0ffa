"""Selects the projector's current frame. Its only input is a PublicView."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QSize, QTimer, Signal

from rallymarshal.campaign.views.public_view import PublicView
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.projector.playlist import PlaylistItem
from rallymarshal_ui.projector.playlist_builder import TITLE_SCENE_NAME, build_playlist
from rallymarshal_ui.widgets.display_list import DisplayList

_FADE_SECONDS = 0.25
_MAX_LEAD_IN_PAGES = 2
"""Limits the pages of a non-repeating item, so that many entrants don't delay the live scene."""
_FRAME_SECONDS, _IDLE_SECONDS = 1 / 40, 0.25


@dataclass(frozen=True)
class Frame:
    item: PlaylistItem
    page: int
    progress: float
    fade_progress: float
    highlighted_team: str


class SceneController(QObject):
    changed = Signal()
    """Views must repaint."""

    def __init__(
        self,
        view: PublicView,
        parent: QObject | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(parent)
        self.is_animated = True
        self.highlighted_team = ""
        self.pinned_name = ""
        self.is_rotating = self.is_frozen = self.is_blank = False
        self._clock = clock
        self._view, self._playlist = view, build_playlist(view)
        self._shown_keys: list[tuple[str, object]] = []
        self._skip_lead_in()  # Those items predate this controller.
        self._is_showing_intro = False
        self._interlude: list[PlaylistItem] = []
        self._current_item = self._select_next_item()
        self._item_start_time = self._fade_start_time = clock()
        self._page_count, self._uses_progress, self._render_seconds = 1, True, 0.0
        self.frame = Frame(self._current_item, 0, 1, 1, "")
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.advance_frame)

    @property
    def scene_names(self) -> list[str]:
        """The names that `pin_scene` currently accepts."""
        return [item.name for item in self._filter_playable(self._playlist.extra_items)]

    def show_view(self, view: PublicView) -> None:
        if view != self._view:
            previous_event = self._view.event
            self._view, self._playlist = view, build_playlist(view)
            if previous_event and view.event and previous_event.id != view.event.id:
                # Back from a tracked fight, the stage's lead-in items have already been shown.
                self._skip_lead_in()
                if not previous_event.finished:
                    self._interlude = []
            self._is_showing_intro = False
            keys = [item.key for item in self._list_active_items()]
            self._shown_keys = [key for key in self._shown_keys if key in keys]
            self.advance_frame()

    def show_intro(self) -> None:
        """Show the title scene until the view changes or its duration elapses."""
        self._is_showing_intro = True
        self.advance_frame()

    def play_interlude(self, items: Sequence[PlaylistItem]) -> None:
        """Show one page of each of `items`, before the playlist, unless the view is paused.

        Pinning a scene, or leaving an event that is still open, cancels them.
        """
        if not (self.pinned_name or self.is_rotating or self.is_frozen):
            self._interlude = self._filter_playable(items)
            self.advance_frame()

    def pin_scene(self, name: str) -> None:
        """Pin the scene `name`. While `name` is empty or unavailable, the live scene is shown."""
        self.pinned_name, self._interlude = name, []
        self.is_rotating = self.is_frozen = self._is_showing_intro = False
        self._skip_lead_in()
        self.advance_frame()

    def set_rotating(self, is_rotating: bool) -> None:
        self.pin_scene("")
        if is_rotating:
            self.is_rotating, self._shown_keys = True, [self._current_item.key]
            self.advance_frame()

    def set_frozen(self, is_frozen: bool) -> None:
        self.is_frozen = is_frozen
        if is_frozen:
            self.frame = replace(self.frame, fade_progress=1)
            if not self.frame.item.requires_animation:
                self.frame = replace(self.frame, progress=1)
        self.changed.emit()
        self.advance_frame()

    def set_blank(self, is_blank: bool) -> None:
        self.is_blank = is_blank
        self.changed.emit()

    def stop_timer(self) -> None:
        """Pause while no view is visible. `advance_frame` restarts the timer."""
        self._timer.stop()

    def advance_frame(self) -> None:
        if self.is_frozen:
            return
        now = self._clock()
        self._switch_item(self._select_next_item(), now)
        page_count = self._page_count
        if not (self._current_item.repeats or self.is_rotating):
            page_count = min(page_count, 1 if self._interlude else _MAX_LEAD_IN_PAGES)
        if (
            now - self._item_start_time >= self._current_item.page_seconds * page_count
            and not self.is_showing_pinned
        ):
            self._is_showing_intro = False
            if self._interlude:
                del self._interlude[0]
            elif (
                len(self._list_active_items()) > 1
                and self._current_item.key not in self._shown_keys
            ):
                self._shown_keys.append(self._current_item.key)
            self._switch_item(self._select_next_item(), now)
        item, elapsed = self._current_item, now - self._item_start_time
        frame = Frame(
            item,
            int(elapsed / item.page_seconds) % self._page_count,
            min(elapsed / item.animation_seconds, 1)
            if self.is_animated and self._uses_progress
            else 1,
            min((now - self._fade_start_time) / _FADE_SECONDS, 1) if self.is_animated else 1,
            self.highlighted_team,
        )
        if frame != self.frame:
            self.frame = frame
            with self.measure_render_time():
                self.changed.emit()
        # A slow display gets fewer frames, so that input handling keeps most of the CPU time.
        is_animating = min(frame.progress, frame.fade_progress) < 1
        self._timer.start(
            round(
                1000
                * (max(_FRAME_SECONDS, 3 * self._render_seconds) if is_animating else _IDLE_SECONDS)
            )
        )
        self._render_seconds = 0

    @property
    def is_showing_pinned(self) -> bool:
        return self.pinned_name == self._current_item.name

    def build_display_list(self, size: QSize) -> DisplayList:
        frame = self.frame
        canvas = Canvas(
            size, page=frame.page, progress=frame.progress, highlighted_team=frame.highlighted_team
        )
        if self.is_blank:
            canvas.draw_overlay("#000000")
            return canvas.display_list
        frame.item.scene(canvas)
        if frame.fade_progress < 1:
            canvas.draw_overlay("ground", 1 - frame.fade_progress)
        self._page_count, self._uses_progress = canvas.page_count, canvas.uses_progress
        return canvas.display_list

    @contextmanager
    def measure_render_time(self) -> Iterator[None]:
        """Add the block's duration to the render time, which throttles the next frame."""
        start_time = time.perf_counter()
        yield
        self._render_seconds += time.perf_counter() - start_time

    def _skip_lead_in(self) -> None:
        self._shown_keys = [item.key for item in self._playlist.items if not item.repeats]

    def _filter_playable(self, items: Sequence[PlaylistItem]) -> list[PlaylistItem]:
        return [item for item in items if self.is_animated or not item.requires_animation]

    def _list_active_items(self) -> list[PlaylistItem]:
        if self.is_rotating:
            return [item for item in self._playlist.extra_items if not item.requires_animation]
        return self._filter_playable(self._playlist.items)

    def _select_next_item(self) -> PlaylistItem:
        if self._interlude:
            return self._interlude[0]
        target_name = TITLE_SCENE_NAME if self._is_showing_intro else self.pinned_name
        if pinned_item := next(
            (item for item in self._playlist.extra_items if item.name == target_name), None
        ):
            return pinned_item
        items = self._list_active_items()
        if all(item.key in self._shown_keys for item in items):
            repeating_keys = [item.key for item in items if item.repeats or self.is_rotating]
            self._shown_keys = [key for key in self._shown_keys if key not in repeating_keys]
        return next((item for item in items if item.key not in self._shown_keys), items[-1])

    def _switch_item(self, item: PlaylistItem, now: float) -> None:
        if item.name != self._current_item.name:
            self._fade_start_time, self._page_count = now, 1
        if item.key != self._current_item.key:
            self._item_start_time, self._uses_progress = now, True
        self._current_item = item
