"""A driver that plays a small Death's Chase through the campaign commands."""

from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.rules.versions import set_house_rule
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages import state as stage_state
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules import answer_keys, cards
from rallymarshal.games.deaths_chase.rules.setup import Pilot, Ruling
from rallymarshal.games.deaths_chase.rules.tables import Rules
from support.tables import GameDriver

WEAPONS_FREE_RULES = {"race.sounding_laps": 0}
"""House rules under which the first round is weapons free."""


class ChaseDriver(GameDriver):
    """Pilots are named by letter and dealt in that order. Each is a d8 Wild Card, no Bennies."""

    def __init__(self, campaign, names="ABC", rules=None, deal=True, **pilots):
        for path, value in (rules or {}).items():
            campaign.execute_command(set_house_rule, rules_type=Rules, path=path, value=value)
        starters = [(EventEntry(name), pilots.get(name, Pilot(8))) for name in names]
        super().__init__(campaign, campaign.execute_command(chases.start_chase, starters=starters))
        if deal:
            self.submit_answers(
                {
                    answer_keys.build_deal_key(r): [cards.DECK[-index]]
                    for index, r in enumerate(self.names, 1)
                }
            )

    @property
    def order(self):
        return "".join(self.names[racer] for racer in self.result.order)

    @property
    def turn_order(self):
        return "".join(self.names[racer] for racer in self.result.turns)

    @property
    def messages(self):
        return [message.text for message in self.stage_state.context.messages]

    def get_state(self, name):
        return self.result.states[self.ids[name]]

    def get_check(self, name):
        return self.result.checks[self.ids[name]]

    def submit_answers(self, values):
        self.run_stage_command(stage_commands.submit_answers, values=values)

    def enter_answers(self, *texts):
        """Parse each of `texts` as the answer to the first open question."""
        for text in texts:
            self.submit_answers({self.question.key: self.question.answer_type.parse_text(text)})

    def pass_checks_and_draw(self, hands):
        """Pass every Piloting roll, and draw the cards of `hands` in the Race Order."""
        self.enter_answers(*["5"] * len(self.order), *hands.split())

    def record_ruling(self, name, reason="Sabotage", **changes):
        self.run_stage_command(
            chases.record_ruling, ruling=Ruling(self.ids[name], **changes), reason=reason
        )

    def start_next_round(self):
        self.run_stage_command(chases.advance_round)

    def play_idle_rounds(self, round_count):
        """Play `round_count` rounds in which no racer has a legal declaration."""
        for _ in range(round_count):
            if self.question.key == answer_keys.PITS:
                self.submit_answers({answer_keys.PITS: True})
            self.pass_checks_and_draw(" ".join(["2S", "2H", "2D"][: len(self.order)]))
            self.start_next_round()

    def get_standings(self):
        table = stage_state.get_standings(self.db, self.event_id)
        return [(self.names[row.entrant], row.position, row.total, row.status) for row in table]
