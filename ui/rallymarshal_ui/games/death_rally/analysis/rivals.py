"""The action that generates a referee-run team."""

from rallymarshal.games.death_rally.commands import referee_teams
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.session import CampaignSession


def generate_referee_team(session: CampaignSession) -> None:
    if session.run_command(referee_teams.add_referee_team):
        team = session.db.find_newest_rows(Team)[0]
        session.show_message(f"Added {team.name}, a {team.style} team that runs itself.")
