"""Renders projector scenes to images, without animation. Requires the `qapp` fixture."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter

from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.projector.playlist_builder import build_game_scene, build_playlist
from rallymarshal_ui.theme import theme


def render_scene(scene, size=(400, 300), **state):
    """Return scene as a QImage. state holds Canvas arguments, such as page and progress."""
    theme.apply_theme(theme.name or "dark", theme.scale)
    image = QImage(*size, QImage.Format.Format_RGB32)
    scene(canvas := Canvas(QSize(*size), **state))
    with QPainter(image) as painter:
        canvas.display_list.paint_commands(painter)
    return image


def render_live_scene(campaign, event_id, size=(400, 300), **state):
    """Return the image of the game's main scene for event_id."""
    return render_scene(build_game_scene(build_public_view(campaign.db, event_id)), size, **state)


def render_all_scenes(campaign, event_id, size=(400, 300), **state):
    """Return {name: image} for every scene that the projector can currently show."""
    playlist = build_playlist(build_public_view(campaign.db, event_id, include_charts=True))
    items = {f"live {index} {item.name}": item for index, item in enumerate(playlist.items)}
    items |= {item.name: item for item in playlist.extra_items}
    images = {name: render_scene(item.scene, size, **state) for name, item in items.items()}
    return images | {"live": render_live_scene(campaign, event_id, size, **state)}
