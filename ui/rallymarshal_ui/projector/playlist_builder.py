"""Builds the projector's playlist from a PublicView."""

from dataclasses import replace
from functools import partial

from rallymarshal.campaign.views.public_view import PublicView
from rallymarshal_ui.framework.canvas import Scene
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.projector import scenes, season_scenes
from rallymarshal_ui.projector.playlist import Playlist, PlaylistItem

TITLE_SCENE_NAME = "Title"


def build_game_scene(view: PublicView) -> Scene:
    """Return the game's Scene or Playlist for `view`, or the title if there is no event."""
    if view.event is None:
        return partial(scenes.draw_title, view)
    return get_ui_plugin(view.event.game).load_scenes()(view.event)


def build_playlist(view: PublicView) -> Playlist:
    """Merge the game's items with the shared ones. `extra_items` has one item per name."""
    event, title = (
        view.event,
        PlaylistItem(
            TITLE_SCENE_NAME, partial(scenes.draw_title, view), page_seconds=12, repeats=True
        ),
    )
    charts = {
        chart.id: PlaylistItem(
            chart.title, partial(scenes.draw_chart, chart, overline), page_seconds=10, repeats=True
        )
        for overline, chart_group in (
            (event.name, event.charts) if event else ("", ()),
            (view.campaign, view.charts),
        )
        for chart in chart_group
    }
    season_items = _build_season_items(view)
    if event is None:
        return Playlist([title], [title, *charts.values(), *season_items])
    game_playlist = build_game_scene(view)
    if not isinstance(game_playlist, Playlist):
        game_playlist = Playlist(
            [PlaylistItem("Play", game_playlist, (event.id, event.result), repeats=event.finished)]
        )
    items = list(game_playlist.items)
    if event.finished and any(row.position == 1 for row in event.standings):
        index = next((index + 1 for index, item in enumerate(items) if item.repeats), len(items))
        podium = PlaylistItem(
            "Podium", partial(scenes.draw_podium, event), event.id, 12, 1.2, repeats=True
        )
        items.insert(index, podium)
        items += [
            charts[chart.id]
            for index, chart in enumerate(event.charts)
            if index < 2 or chart.id == "team-prestige"
        ]
    if game_playlist.is_intermission or event.settled:
        items.append(title)
    standings = PlaylistItem("Standings", partial(scenes.draw_standings, event))
    all_items = (
        title,
        standings,
        *game_playlist.extra_items,
        *items,
        *charts.values(),
        *season_items,
    )
    return replace(
        game_playlist,
        items=items,
        extra_items=list({item.name: item for item in all_items}.values()),
    )


def _build_season_items(view: PublicView) -> list[PlaylistItem]:
    season, items = view.season_results, dict[str, Scene]()
    if season and season.rows:
        items[season_scenes.SEASON_SCENE_NAME] = partial(
            season_scenes.draw_season, season, view.campaign
        )
        items[season.chart.title] = partial(scenes.draw_chart, season.chart, season.name)
    if view.records:
        items["Records"] = partial(season_scenes.draw_records, view.records, view.campaign)
    return [PlaylistItem(name, scene, page_seconds=12) for name, scene in items.items()]
