from rallymarshal.analysis.simulation import simulate_events
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import open_next_stage
from rallymarshal.campaign.stages.state import get_standings
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import clones, rallies, referee_teams
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fights import BY_DICE
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.rows import Team
from support.paddock import PaddockDriver
from support.rallies import RallyDriver, set_house_rule


def set_team_styles(campaign, **styles):
    for team in campaign.db.find_rows(Team):
        if style := styles.get(team.name):
            campaign.execute_command(
                teams.edit_team, team_id=team.id, name=team.name, colour=team.colour, style=style
            )


def get_entered_speeds(rally):
    answers = rally.stage_state.answers
    return {
        n: answers[answer_keys.get_speed_key(c)].value
        for n, c in rally.ids.items()
        if answer_keys.get_speed_key(c) in answers
    }


def test_referee_team_speeds_are_set_on_announcement_by_style(campaign):
    for style, risk in (("cautious", 0), ("balanced", 2), ("reckless", 7)):
        set_house_rule(campaign, f"styles.{style}.least_risk", min(risk, 1))
        set_house_rule(campaign, f"styles.{style}.most_risk", risk)
        set_house_rule(campaign, f"styles.{style}.least_risk", risk)
    rally = RallyDriver(campaign, "A1 B1 C1 D1")
    set_team_styles(campaign, B="cautious", C="balanced", D="reckless")
    rally.announce_conditions()
    assert get_entered_speeds(rally) == {"B1": 85, "C1": 95, "D1": 120}
    assert not any(
        rally.stage_state.answers[answer_keys.get_speed_key(rally.ids[car])].public
        for car in get_entered_speeds(rally)
    )

    rally.submit_answers({answer_keys.get_speed_key(rally.ids["C1"]): 61})
    rally.submit_answers({answer_keys.ROAD: "Back road"})
    assert get_entered_speeds(rally) == {"B1": 75, "C1": 61, "D1": 110}


def test_referee_team_speeds_are_independent_of_secret_speeds(tmp_path):
    def get_auto_speeds(secret_speed):
        with Campaign.create_file(tmp_path / f"{secret_speed}.rally", seed="same") as campaign:
            rally = RallyDriver(campaign)
            rally.play_until_fights(A1=100, B1=99, C1=98)
            rally.close_stage()
            rally.announce_conditions()
            set_team_styles(campaign, B="reckless", C="balanced")
            rally.submit_answers(
                {answer_keys.get_speed_key(rally.ids["A1"]): secret_speed}
            )  # The referee-run teams choose their speeds after this answer.
            return get_entered_speeds(rally)["B1"], get_entered_speeds(rally)["C1"]

    assert get_auto_speeds(5) == get_auto_speeds(101) == get_auto_speeds(140)


def test_reckless_style_accepts_extra_risk_to_catch_up(campaign):
    set_house_rule(campaign, "styles.reckless.most_risk", 4)
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=110, B1=105)
    rally.close_stage()
    set_team_styles(campaign, B="reckless")
    rally.announce_conditions()
    assert get_entered_speeds(rally) == {"B1": 116}


def test_only_fights_between_referee_teams_roll_automatically(campaign):
    rally = RallyDriver(campaign, "A1 B1 C1 D1")
    set_team_styles(campaign, B="balanced", C="balanced", D="balanced")
    rally.play_until_fights(A1=60, B1=60, C1=70, D1=70)
    rally.submit_answers(
        {answer_keys.get_done_key(card.fight.id): BY_DICE for card in rally.result.fights}
    )
    assert [card.done for card in rally.result.fights] == [False, True]


def test_referee_teams_buy_clones_by_style_before_rally(campaign):
    player = PaddockDriver(campaign, name="A")
    styles = {"B": "cautious", "C": "balanced", "D": "reckless"}
    rivals = [PaddockDriver(campaign, name=name, style=style) for name, style in styles.items()]
    plan, cars = (
        rallies.create_custom_plan(stage_count=2),
        [p.vehicle_id for p in (player, *rivals)],
    )
    campaign.execute_command(referee_teams.prepare_and_start_rally, plan=plan, vehicle_ids=cars)
    assert campaign.undo_label == "Start Custom rally"
    assert [p.cash for p in (player, *rivals)] == [50_000, 5000, 20_000, 35_000]


def test_referee_teams_activate_clones_before_each_stage_and_after_last(campaign):
    paddocks = (
        PaddockDriver(campaign, name="A"),
        PaddockDriver(campaign, name="B", style="balanced"),
    )
    for paddock in paddocks * 2:
        campaign.execute_command(clones.order_clone, character_id=paddock.driver_id)
    rally = RallyDriver(campaign, "A1 B1", stage_count=2)

    def get_death_flags():
        return [
            rally.get_balance(ledger.get_dead_account(paddock.driver_id)) for paddock in paddocks
        ]

    rally.play_until_fights(A1=60, B1=70)
    rally.submit_answers(
        {answer_keys.get_fate_key(paddock.driver_id): Fate.COMBAT for paddock in paddocks}
    )
    rally.close_stage()
    campaign.execute_command(open_next_stage, event_id=rally.event_id)
    assert (get_death_flags(), campaign.undo_label) == ([1, 0], "Start stage 2")
    rally.play_until_fights(B1=70)
    rally.submit_answers({answer_keys.get_fate_key(paddocks[1].driver_id): Fate.COMBAT})
    rally.close_stage()
    assert get_death_flags() == [1, 0]


def test_simulation_uses_all_styles_and_is_deterministic(tmp_path):
    def run_simulation(name):
        for campaign, event_id in simulate_events(
            tmp_path / name, event_key="bombard-rac", team_count=3, event_count=1, seed=4
        ):
            styles = {team.style for team in campaign.db.find_rows(Team)}
            standings = get_standings(campaign.db, event_id)
        return styles, standings

    first = run_simulation("a.rally")
    assert first == run_simulation("b.rally")
    assert first[0] == set(teams.STYLES)
