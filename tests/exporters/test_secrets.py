"""Changing a secret value leaves the players' exports byte-identical."""

import json

import pytest
from msgspec.structs import replace

from rallymarshal.campaign import notes
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.car_wars.vehicles import Armor, Design
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.storage.rows import Note, Team
from support import random_play
from support.exports import find_changed_exports, render_all_exports, render_export, update_vehicle
from support.rallies import RallyDriver
from support.secrets import iterate_answers, mutate_all_secrets

pytestmark = pytest.mark.usefixtures("qapp")

TEXT_EXTENSIONS = (".md", ".csv", ".json")


def test_campaigns_differing_only_in_secrets_export_identically(tmp_path):
    def play_and_export(secret_text, size, encounter):
        later_stage = StagePlan("Bruges", miles=size, night=size > 5)
        plan = replace(
            rallies.create_custom_plan(stage_count=3),
            stages=(StagePlan(), StagePlan(), later_stage),
        )
        with Campaign.create_file(
            tmp_path / f"{secret_text}.rally", name="Cup", seed="same"
        ) as campaign:
            rally = RallyDriver(campaign, plan=plan)
            car, entrant_id = rally.get_vehicle("A1"), rally.ids["A1"]
            for _ in range(size // 4):
                note = Note(text=secret_text, team_id=car.team_id)
                campaign.execute_command(notes.save_note, note=note)
                campaign.execute_command(
                    teams.adjust_account,
                    account=ledger.get_cash_account(car.team_id),
                    amount=9,
                    reason=secret_text,
                )
            design = Design(armor={"front": Armor(size)})
            campaign.execute_command(update_vehicle, car, weight=size, cost=size, design=design)
            prestige_account = ledger.get_prestige_account(car.driver_id)
            campaign.execute_command(
                teams.adjust_account, account=prestige_account, amount=2, reason=secret_text
            )
            rally.play_until_fights(A1=60, B1=70, C1=80)
            rally.submit_answers({answer_keys.get_encounter_key(entrant_id, "forced"): encounter})
            if encounter == "Limpet mine":
                rally.submit_answers({answer_keys.get_blast_key(entrant_id): 4})
            rally.run_stage_command(
                submit_answers,
                values={answer_keys.get_stage_time_key(entrant_id): 30_000},
                note=secret_text,
            )
            rally.close_stage()
            campaign.execute_command(
                rallies.adjust_time, entrant_id=entrant_id, tenths=50, reason=secret_text
            )
            rally.announce_conditions()
            rally.submit_answers(
                {answer_keys.get_speed_key(racer): 40 + size * racer for racer in rally.names}
            )
            return render_all_exports(campaign), render_all_exports(
                campaign, extensions=TEXT_EXTENSIONS, referee=True
            )

    baseline, baseline_referee = play_and_export("Bribed", 4, "none")
    variant, variant_referee = play_and_export("Blackmailed", 9, "Limpet mine")
    assert not find_changed_exports(baseline, variant)
    assert find_changed_exports(baseline_referee, variant_referee) >= {
        *("report.md", "yearbook.md", "sheets.md", "roster.csv", "ledger.csv", "campaign.json")
    }
    assert b"Limpet mine" in variant_referee["report.md"]
    assert b"Blackmailed" in variant_referee["ledger.csv"]


def test_unrevealed_encounter_does_not_change_public_exports(campaign):
    rally = RallyDriver(campaign, encounters=True)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    rally.play_until_fights(A1=60, B1=140, C1=80)
    before = render_all_exports(campaign, extensions=TEXT_EXTENSIONS)
    for name in ("TV report", "Sponsor's challenge", "Limpet mine", "Punks"):
        rally.submit_answers({answer_keys.get_encounter_key(rally.ids["A1"], "forced"): name})
        assert not find_changed_exports(
            before, render_all_exports(campaign, extensions=TEXT_EXTENSIONS)
        ), name
    assert b"Punks" in render_export(campaign, "cards", ".md", referee=True)


def test_public_ledger_shows_one_team_and_withholds_active_event(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    team = campaign.db.get_row(Team, rally.get_vehicle("A1").team_id)
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="A", colour=team.colour, is_ledger_public=True
    )
    before = render_all_exports(campaign, extensions=TEXT_EXTENSIONS)
    team_balances = [team["books"] for team in json.loads(before["campaign.json"])["teams"]]
    assert [balances and balances["cash"] for balances in team_balances] == [10_000, None, None]

    campaign.execute_command(
        teams.adjust_account,
        account=ledger.get_cash_account(team.id),
        amount=-7,
        reason="For a mine",
    )
    assert not find_changed_exports(
        before, render_all_exports(campaign, extensions=TEXT_EXTENSIONS)
    )

    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    lines = render_export(campaign, "ledger", ".csv")
    assert b",A,A,cash,-7,9993," in lines
    assert b"mine" not in lines
    assert b",B,B,cash" not in lines


@pytest.mark.parametrize("game", ADAPTERS)
def test_public_exports_of_every_game_are_independent_of_secrets(campaign, game):
    event_id = random_play.start_sample_event(campaign, game)

    def export_with_mutated_secrets(db):
        mutate_all_secrets(db, event_id)
        return render_all_exports(campaign, extensions=TEXT_EXTENSIONS)

    for turn in iterate_answers(campaign, event_id, 36):
        if turn % 6 == 0:
            assert not find_changed_exports(
                render_all_exports(campaign, extensions=TEXT_EXTENSIONS),
                campaign.preview_command(export_with_mutated_secrets),
            )
