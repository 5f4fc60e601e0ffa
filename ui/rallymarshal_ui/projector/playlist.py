"""Scenes in sequence.

A game's `GameUiPlugin.load_scenes` builds one Scene, or a Playlist: the lead-in items, followed
by the live one. Each item is shown once, so fast input never skips a dice scene. To add a scene,
write a function of the view and a Canvas, and put a PlaylistItem in `items` or `extra_items`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rallymarshal_ui.framework.canvas import Canvas, Scene


@dataclass(frozen=True)
class PlaylistItem:
    name: str
    """Identifies the item in the Pin menu."""
    scene: Scene
    revision: object = None
    """When this value changes, the item is shown again."""
    page_seconds: float = 8
    """The duration of each page while another item is queued."""
    animation_seconds: float = 0.7
    """The seconds in which `Canvas.progress` runs from 0 to 1."""
    repeats: bool = False
    """If true, it is shown again after all items have been shown."""
    requires_animation: bool = False
    """If true, it is omitted while animations are off."""

    @property
    def key(self) -> tuple[str, object]:
        return self.name, self.revision


@dataclass(frozen=True)
class Playlist:
    items: Sequence[PlaylistItem]
    extra_items: Sequence[PlaylistItem] = ()
    """Items that are shown only when pinned or in rotation."""
    is_intermission: bool = False
    """If true, no stage is in progress, and the title scene joins the loop."""

    def __call__(self, canvas: Canvas) -> None:
        self.items[-1].scene(canvas)
