"""The base class of the test drivers for games that are played in rounds."""

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import get_latest_stage_state


class GameDriver:
    def __init__(self, campaign, event_id):
        self.campaign, self.db, self.event_id = campaign, campaign.db, event_id
        self.ids = {
            entrant_info.name: entrant_info.id
            for entrant_info in entrants.get_entrant_infos(self.db, event_id).values()
        }

    @property
    def names(self):
        return {racer: name for name, racer in self.ids.items()}

    @property
    def stage_state(self):
        return get_latest_stage_state(self.db, self.event_id)

    @property
    def result(self):
        return self.stage_state.result

    @property
    def question(self):
        return self.stage_state.context.open_questions[0]

    @property
    def options(self):
        return [option.label for option in self.question.answer_type.get_options()]

    def run_stage_command(self, command, **arguments):
        return self.campaign.execute_command(
            command, stage_id=self.stage_state.stage.id, **arguments
        )
