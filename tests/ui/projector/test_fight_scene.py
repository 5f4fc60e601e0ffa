"""The projector's scene of a tracked fight, and its replay."""

from unittest import mock

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QSize

from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.vehicles import Armor, Location
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import figures, play
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.playlist_builder import build_game_scene
from support.projector import render_all_scenes
from support.stages import force_car_encounter
from support.tracked_fights import FIGURES, FightDriver, create_armed_rally

SHOT = actions.Fire(2, "Front gun", 1, distance=6)


def list_texts(scene, page=0):
    canvas = Canvas(QSize(1024, 768), page=page)
    with mock.patch.object(canvas, "draw_text", wraps=canvas.draw_text) as draw_text:
        scene(canvas)
    return [call.args[1] for call in draw_text.call_args_list]


def read_scene(fight, page=0):
    scene = build_game_scene(build_public_view(fight.campaign.db, fight.event_id))
    return " | ".join(list_texts(scene, page))


def start_fight(campaign, cars="A1 B1", encounter=None):
    rally = create_armed_rally(campaign, cars)
    rally.play_until_fights(**dict.fromkeys(cars.split(), 60))
    if encounter:
        force_car_encounter(rally, "A1", encounter)
    return FightDriver.start_in_rally(rally)


def test_scene_shows_moves_rolls_hits_and_ending(qapp, campaign):
    fight = start_fight(campaign)
    assert 'A1 | 60 | 2" | 5 of 5 | B1 | 60 | 2" | 3 of 3' in read_scene(fight)
    fight.run_command(play.submit_fight_action, action=SHOT)
    assert "needs 7" in read_scene(fight)
    fight.answer_questions(12, 5)
    fight.finish_turn()
    text = read_scene(fight)
    assert "Turn 2" in text
    assert "12✓ | B1 fires Front gun at A1's back, 6\": needs 7, rolled 12, hits" in text
    assert "−5 | A1 takes 5 on the back (Front gun)" in text
    assert "15 left" not in text
    fight.submit_action(actions.EndFight())
    assert "| The fight ends: stopped | Order" in read_scene(fight)


def test_scene_lists_enemies_and_pages_long_line_up(qapp, campaign):
    fight = start_fight(campaign, "A1 B1 C1 D1", "Barricade")
    pages = [read_scene(fight, page) for page in range(2)]
    assert [page.count("| On foot") for page in pages] == [8, 2]


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_unhit_armor_and_unfired_weapon_leave_pixels_unchanged(qapp, tmp_path, size):
    weapons = FIGURES.weapons | {"Back gun": figures.WeaponFigures("laser", Location.BACK)}
    secrets = replace(FIGURES, armor={"front": Armor(3), "back": Armor(40)}, weapons=weapons)
    recordings = []
    for changes in (FIGURES, secrets):
        with Campaign.create_in_memory(tmp_path / "pair.rally", seed="1") as campaign:
            rally = create_armed_rally(campaign)
            vehicle_id = rally.get_vehicle("A1").id
            campaign.execute_command(
                figures.supply_vehicle_figures, vehicle_id=vehicle_id, figures=changes
            )
            rally.play_until_fights(A1=60, B1=60)
            fight, frames = FightDriver.start_in_rally(rally), []
            for step in ((SHOT, 12, 5), (actions.FinishTurn(),), (actions.EndFight(),)):
                fight.submit_action(*step)
                frames.append(render_all_scenes(campaign, fight.event_id, size)["live"])
            recordings.append(frames)
    assert recordings[0] == recordings[1]
    assert recordings[0][0] != recordings[0][1]


def open_projector(driver, campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=60)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    projector = Projector.get_instance(driver.session)
    projector.set_preview_visible(driver, True)
    return rally, projector.scene_controller


def test_projector_follows_tracker_and_returns_to_stage(driver, campaign):
    _, controller = open_projector(driver, campaign)
    driver.press_keys("T")
    assert controller.frame.item.name == "Tracked fight"
    driver.press_keys("Esc")
    assert controller.frame.item.name == "Fight"


@pytest.mark.parametrize("keys", [("P",), ("T", "P")], ids=["card", "tracker"])
def test_play_out_key_replays_turns_and_ending(driver, campaign, monkeypatch, keys):
    _, controller = open_projector(driver, campaign)
    clock = mock.Mock(return_value=0)
    monkeypatch.setattr(controller, "_clock", clock)
    controller.is_animated = True
    driver.press_keys(*keys)
    frames = []
    while controller.frame.item.name == "Fight replay" and len(frames) < 10:
        frames.append(list_texts(controller.frame.item.scene))
        clock.return_value += 2.5
        controller.advance_frame()
    assert 2 <= len(frames) <= 6
    turns = [int(texts[2].removeprefix("Turn ")) for texts in frames[:-1]]
    assert turns == sorted(set(turns))
    assert not frames[-1][2].startswith("Turn")
    assert controller.frame.item.name == ("Tracked fight" if "T" in keys else "Fight")


def test_encounter_without_fight_card_is_played_out_by_key(driver, campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=50)
    force_car_encounter(rally, "A1", "Drunken fans")
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    assert driver.result.encounters[rally.ids["A1"]].ending is None
    driver.press_keys("Z")
    (tracked,) = fights.get_tracked_results(campaign.db, driver.session.stage_id).values()
    assert tracked.is_finished
    assert driver.result.encounters[rally.ids["A1"]].ending.name == "Shoot through"


def test_move_of_automatic_vehicle_is_marked_until_its_speed_is_settled(qapp, campaign):
    fight = start_fight(campaign)
    fight.submit_action(actions.SetTactic(2, "balanced"))
    text = read_scene(fight)
    assert "? Speed change pending" in text
    assert 'A1 | 60 | 2" | 5 of 5 | B1 | 60 | 2"? | 3 of 3' in text
    fight.submit_action(actions.FinishMoves())
    assert "?" not in read_scene(fight)
