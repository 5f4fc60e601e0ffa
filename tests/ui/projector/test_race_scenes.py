"""The scenes of Death Race, Death's Chase and Neon Burn."""

import pytest
from PySide6.QtCore import QSize

from rallymarshal.campaign import log, notes
from rallymarshal.campaign.stages.commands import reroll_question
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core.rule_context import Audience
from rallymarshal.games.death_race.commands import races
from rallymarshal.storage.rows import CampaignInfo, Note
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.projector.playlist_builder import build_game_scene
from rallymarshal_ui.projector.scenes import draw_podium
from rallymarshal_ui.theme import painting, theme
from support.death_races import start_death_race
from support.projector import render_all_scenes
from support.race_scenes import GAME_SCRIPTS


def set_seed(db, seed):
    db.update_row(db.get_row(CampaignInfo, 1), seed=seed)
    log.write_log_entry(db, "New dice")


@pytest.mark.parametrize("game", GAME_SCRIPTS)
def test_no_scene_depends_on_future_dice_hidden_ages_or_notes(qapp, campaign, game):
    for label, event_id in GAME_SCRIPTS[game](campaign, 3):
        expected = render_all_scenes(campaign, event_id)
        seed = campaign.db.get_row(CampaignInfo, 1).seed
        campaign.execute_command(set_seed, label)
        campaign.execute_command(notes.save_note, note=Note(text="Secret", event_id=event_id))
        state = get_latest_stage_state(campaign.db, event_id)
        for key, question in state.context.questions.items():
            if question.audience is Audience.REFEREE and question.value and "/age/" in key:
                campaign.execute_command(reroll_question, stage_id=state.stage.id, key=key)
        assert render_all_scenes(campaign, event_id) == expected, label
        campaign.execute_command(set_seed, seed)


@pytest.mark.parametrize("racer_count", [3, 12])
@pytest.mark.parametrize(
    ("game", "label", "expected"),
    [
        ("death-race", "start", {"At the start · 12 sections", "Pedestrian", "Out of control"}),
        ("death-race", "road", {"Cy out of control"}),
        (
            "deaths-chase",
            "attack",
            {"Wounds", "Bennies", "Lap 2", "Attacks Ann, hits with a raise"},
        ),
        ("neon-burn", "spend", {"Fuel", "Position", "The Field"}),
    ],
)
def test_scene_shows_texts_unclipped_on_one_page(
    qapp, campaign, monkeypatch, game, label, expected, racer_count
):
    event_id = next(e for name, e in GAME_SCRIPTS[game](campaign, racer_count) if name == label)
    texts, draw_text = [], Canvas.draw_text

    def record_text(canvas, area, text, size=32, *args, bold=False, **kwargs):
        assert painting.measure_text(text, theme.get_pixel_font(size, bold)) <= area.width(), text
        texts.append(text)
        return draw_text(canvas, area, text, size, *args, bold=bold, **kwargs)

    theme.apply_theme("dark", theme.scale)
    monkeypatch.setattr(Canvas, "draw_text", record_text)
    build_game_scene(build_public_view(campaign.db, event_id))(canvas := Canvas(QSize(1024, 768)))
    assert canvas.page_count == 1
    assert [text for text in expected if text not in " ".join(texts)] == []


@pytest.mark.parametrize(
    ("names", "expected"), [(("Ann", "Bo"), [-222, 222]), (("Ann", "Bo", "Cy"), [-445, 0, 445])]
)
def test_podium_is_centred(qapp, campaign, monkeypatch, names, expected):
    event_id, stage_id = start_death_race(campaign, names=names)
    campaign.execute_command(races.stop_race, stage_id=stage_id)
    canvas, offsets = Canvas(QSize(1920, 1080)), []

    def record_offset(_canvas, area, *_):
        offsets.append(round(area.center().x() - canvas.width / 2))

    monkeypatch.setattr(Canvas, "draw_chip", record_offset)
    draw_podium(build_public_view(campaign.db, event_id).event, canvas)
    assert sorted(offsets) == expected
