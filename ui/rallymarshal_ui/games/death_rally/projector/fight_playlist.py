"""The projector's playlists for a tracked fight: live, and as a replay."""

from collections.abc import Sequence
from functools import partial

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.ids import EventId
from rallymarshal.games.death_rally.rules.fight_view import FightView
from rallymarshal_ui.games.death_rally.projector.fight_scene import draw_tracked_fight
from rallymarshal_ui.projector.playlist import Playlist, PlaylistItem

_PAGE_SECONDS, _REPLAY_TURN_SECONDS = 5, 2.5


def build_fight_playlist(event: EventView) -> Playlist:
    view: FightView = event.public_schedule
    history = [
        (stage.result.number, turn_event)
        for stage in event.closed_stages
        if stage.result.number < view.fight.turn
        for turn_event in stage.result.events
    ]
    revision = event.id, view.fight.turn, view.fight.phase, len(view.fight.events)
    scene = partial(draw_tracked_fight, view, history)
    return Playlist([PlaylistItem("Tracked fight", scene, revision, _PAGE_SECONDS)])


def build_replay_items(event_id: EventId, views: Sequence[FightView]) -> list[PlaylistItem]:
    return [
        PlaylistItem(
            "Fight replay",
            partial(draw_tracked_fight, view, (), is_replay=True),
            (event_id, view.fight.turn),
            _REPLAY_TURN_SECONDS,
            requires_animation=view.fight.outcome is None,
        )
        for view in views
    ]
