"""Replaces the encounter table with one of the referee's random tables."""

from rallymarshal.games.death_rally.importers.encounters import replace_encounters
from rallymarshal.storage.rows import RandomTable
from rallymarshal_ui.framework.session import CampaignSession


def set_encounter_table(session: CampaignSession, table: RandomTable) -> None:
    if session.run_command(replace_encounters, name=table.name, table=table.content):
        session.show_message("Encounters use this table from the next stage that starts.", "good")
