"""Drives Neon Burn through the real commands, with racers identified by name."""

from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.rules import versions
from rallymarshal.campaign.stages.commands import open_stage, submit_answers
from rallymarshal.campaign.stages.state import get_standings
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.rules.result import DieStatus, Step
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC, Kit
from rallymarshal.games.neon_burn.rules.tables import Rules, Segment, SpecialRule, Track
from support.tables import GameDriver

RULES = load_rules(Rules)
NO_SPECIAL = SpecialRule()


def set_house_rule(campaign, path, value):
    campaign.execute_command(versions.set_house_rule, rules_type=Rules, path=path, value=value)


class BurnDriver(GameDriver):
    """By default: Ann, Bo and Cy in that order, Difficulty 2, Width 3, and no Field."""

    def __init__(
        self,
        campaign,
        *segments,
        laps=3,
        kits=None,
        environment=NO_SPECIAL,
        resolve_roll_off=True,
        **terms,
    ):
        track = Track("Test", segments or (Segment(2, 3),), laps, environment)
        kits = {"Ann": Kit(), "Bo": Kit(), "Cy": Kit()} | (kits or {})
        entries = [(EventEntry(name), kit) for name, kit in kits.items() if kit]
        terms.setdefault("field", None)
        event_id = campaign.execute_command(
            races.start_race, track=track, starters=entries, **terms
        )
        super().__init__(campaign, event_id)
        self.ids["Traffic"] = TRAFFIC
        roll = 6
        while resolve_roll_off and self.question.key.startswith("roll-off"):
            self.enter_answers(roll)
            roll -= 1

    @property
    def order(self):
        return [self.names[racer] for racer in self.result.racers]

    @property
    def standings(self):
        rows = get_standings(self.db, self.event_id)
        return [(row.position, self.names[row.entrant], row.total, row.status) for row in rows]

    def __getitem__(self, name):
        return self.result.racers[self.ids[name]]

    def get_kept_faces(self):
        dice = {name: self[name].dice for name in self.order}
        faces = {n: [die.face for die in dice[n] if die.status is DieStatus.KEPT] for n in dice}
        return {name: kept_faces for name, kept_faces in faces.items() if kept_faces}

    def enter_answers(self, *texts):
        """Submit each text to the next open question. An empty text submits its default."""
        for text in texts:
            question = self.question
            value = question.answer_type.parse_text(str(text)) if text != "" else question.default
            self.run_stage_command(submit_answers, values={question.key: value})
        return self

    def adjust_resource(self, name, resource, amount):
        racer = self.ids[name]
        self.run_stage_command(
            races.adjust_resource, racer=racer, resource=resource, amount=amount, reason="test"
        )

    def play_trick(self, trick_type, name, *details):
        self.run_stage_command(races.play_trick, trick=trick_type(self.ids[name], *details))

    def finish_segment(self):
        """Submit the default for each remaining question, and open the next Segment if any."""
        while not self.stage_state.closed and self.result.step is not Step.ROLL_OFF:
            self.enter_answers("")
        if self.stage_state.closed and self.result.finish is None:
            self.campaign.execute_command(open_stage, event_id=self.event_id)
        return self
