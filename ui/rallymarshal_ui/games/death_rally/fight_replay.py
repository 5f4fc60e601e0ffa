"""Starts the projector's replay of a finished fight."""

from rallymarshal.core.ids import EventId
from rallymarshal.games.death_rally.commands.tracked_fights.public_views import list_replay_views
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.projector.fight_playlist import build_replay_items
from rallymarshal_ui.projector.control import Projector


def play_fight_replay(session: CampaignSession, event_id: EventId) -> None:
    """Replay the finished fight event_id on the projector, which then resumes following play.

    Call it after a command has played a fight out. It returns at once, and shows up to five turns
    and the ending in 15 seconds at most. It does nothing while the projector is off or paused, and
    shows only the ending while animations are off.
    """
    projector = session.findChild(Projector)
    if projector and projector.is_visible:
        views = list_replay_views(session.db, event_id)
        projector.play_interlude(build_replay_items(event_id, views))
