"""Builds Death Rally's projector playlist from the public view of an event."""

from collections import Counter
from dataclasses import replace
from functools import partial

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.ids import CharacterId
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.games.death_rally.projector import odds, pre_race_scenes, race_scenes, replay
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.projector.playlist import Playlist, PlaylistItem


def build_scene(event: EventView) -> Playlist:
    result: StageResult | None = event.result
    route = PlaylistItem(
        "Route and entrants",
        partial(pre_race_scenes.draw_rally_overview, event),
        page_seconds=15,
        repeats=True,
    )
    post_stage_items, odds_items = _build_post_stage_items(event), _build_odds_items(event)
    if result and result.conditions and not event.stage_closed:
        items = _build_stage_items(event, result)
        live_items = items[2:] if result.revealed else items[1:] if event.sealed_entrants else items
        return Playlist(live_items, [route, *post_stage_items, *odds_items, *items])
    if event.finished and post_stage_items:
        post_stage_items[-1] = replace(post_stage_items[-1], repeats=True)
        if event.public_schedule.earnings:
            prizes = partial(pre_race_scenes.draw_earnings, event)
            post_stage_items.append(
                PlaylistItem("Prizes and sponsorship", prizes, page_seconds=12, repeats=True)
            )
    if post_stage_items and odds_items:  # Alternate until the next stage is announced.
        post_stage_items[-1:] = [replace(post_stage_items[-1], repeats=True), odds_items[0]]
    return Playlist(
        post_stage_items or [route], [route, *odds_items], is_intermission=not post_stage_items
    )


def _build_odds_items(event: EventView) -> list[PlaylistItem]:
    items, forecast = [], event.forecast
    if forecast and forecast.stages_left and forecast.charts:
        revision = event.id, forecast.after_stage
        items.append(
            PlaylistItem(
                "Forecast", partial(odds.draw_forecast, event), revision, 10, 1.2, repeats=True
            )
        )
        items += [
            PlaylistItem(c.title, partial(scenes.draw_chart, c, event.name), revision)
            for c in forecast.charts
        ]
    if event.public_schedule.risks:
        items.append(PlaylistItem("Risk table", partial(odds.draw_risk_table, event), event.id))
    return items


def _build_stage_items(event: EventView, result: StageResult) -> list[PlaylistItem]:
    stage = event.id, result.number
    items = [
        PlaylistItem("Briefing", partial(pre_race_scenes.draw_briefing, event), stage),
        PlaylistItem("Speeds", partial(odds.draw_speed_choice_pages, event), stage),
    ]
    if result.revealed:
        items.append(
            PlaylistItem("Reveal", partial(race_scenes.draw_speed_reveal, event), stage, 5, 1.6)
        )
    if result.hazards:
        # The final roll changes the revision, so it is displayed before the first fight scene.
        revision = stage, bool(result.projected)
        items.append(PlaylistItem("Hazards", partial(race_scenes.draw_hazards, event), revision, 6))
    for car, encounter in result.encounters.items():
        if encounter.revealed and not encounter.row.fight:
            encounter_revision = stage, car, encounter.ending
            items.append(
                PlaylistItem(
                    "Encounter",
                    partial(race_scenes.draw_encounter, event, car),
                    encounter_revision,
                    6,
                )
            )
    for card in result.fights:
        if not card.fight.peaceful:
            fight_revision = stage, card.fight.id, card.done
            items.append(
                PlaylistItem(
                    "Fight", partial(race_scenes.draw_fight, event, card), fight_revision, 4
                )
            )
            if not card.done:
                break
    return items


def _build_post_stage_items(event: EventView) -> list[PlaylistItem]:
    if not event.closed_stages:
        return []
    last_result: StageResult = event.closed_stages[-1].result
    revision = event.id, last_result.number
    standings_item = PlaylistItem(
        "Standings", partial(_draw_standings, event, last_result), revision, 10, 1.6
    )
    if last_result.is_void:
        return [standings_item]
    replay_scene = partial(replay.draw_replay, event, last_result)
    return [
        PlaylistItem(
            "Replay", replay_scene, revision, 11, replay.REPLAY_SECONDS, requires_animation=True
        ),
        standings_item,
    ]


def _draw_standings(event: EventView, last_result: StageResult, canvas: Canvas) -> None:
    car_by_seat = {seat: car for car, crew in last_result.crews.items() for seat in crew}
    prestige_by_car = Counter[int]()
    for award in last_result.awards:
        if award.account.kind == "prestige" and award.account.id in car_by_seat:
            prestige_by_car[car_by_seat[CharacterId(award.account.id)]] += award.amount
    is_in_progress = not event.stage_closed and event.result.totals
    name = "Provisional" if is_in_progress else f"After stage {last_result.number}"
    scenes.draw_standings(
        event,
        canvas,
        name=name,
        prestige={} if is_in_progress else prestige_by_car,
        jersey=last_result.jersey,
    )
    canvas.draw_progress_bar(last_result.number, last_result.stage_count)
