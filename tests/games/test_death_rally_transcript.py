from rallymarshal.campaign.roster import teams
from rallymarshal.games.death_rally.commands import new_teams, rallies
from support import random_play


def test_short_rally_matches_transcript(campaign):
    team_ids = [
        campaign.execute_command(new_teams.add_sample_team, style="balanced") for _ in range(3)
    ]
    cars = [teams.get_team_vehicles(campaign.db, team_id)[0].id for team_id in team_ids]
    plan = rallies.create_custom_plan(stage_count=2)
    event_id = campaign.execute_command(rallies.start_rally, plan=plan, vehicle_ids=cars)
    random_play.play_randomly(campaign, event_id)
    random_play.assert_transcript_matches(campaign.db, event_id, "death-rally")
