"""Drives a Death Race on the pure rules, or starts one in a campaign."""

import msgspec
from msgspec.structs import replace

from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core.game import StageInput
from rallymarshal.core.ledger import sum_postings
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.game import DEATH_RACE
from rallymarshal.games.death_race.rules.result import KillMethod
from rallymarshal.games.death_race.rules.setup import Hit, Setup, Starter, Terms
from rallymarshal.games.death_race.rules.tables import Rules

RACER_NAMES = ("Hound", "Fang", "Viper", "Moth")


class RaceDriver:
    """Racers 1 to 4 have drive skill 3 and are 30 years old, unless starter overrides it."""

    def __init__(self, house_rules=None, *, length=25, is_prerolled=False, starter=None):
        rules = load_rules(Rules, house_rules)
        self.entrant_infos = {
            n: EntrantInfo(n, name, str(n)) for n, name in enumerate(RACER_NAMES, 1)
        }
        terms = Terms(
            length, is_prerolled, dict.fromkeys(self.entrant_infos, starter or Starter(3))
        )
        self.stage_input = StageInput(1, rules, Setup(terms, rules), self.entrant_infos, {})
        self.answers = {
            answer_keys.build_age_key(answer_keys.build_racer_key(racer), 1): 30
            for racer in self.entrant_infos
        }
        self.actions = []
        self.evaluate_stage()

    def evaluate_stage(self):
        self.context = RuleContext(self.answers, self.actions)
        self.result = DEATH_RACE.evaluate_stage(self.stage_input, self.context)
        return self

    def submit_answer(self, key, value):
        self.answers[key] = value
        return self.evaluate_stage()

    def enter_dice(self, *dice):
        """Submit each of dice to the first open question."""
        for die in dice:
            self.submit_answer(self.context.open_questions[0].key, die)
            assert not self.context.invalid_inputs
        return self

    def lay_section(self, *dice):
        """Lay a section, and assert that it consumes exactly the values in dice."""
        self.enter_dice(*dice)
        assert [question.key for question in self.context.open_questions] == [
            answer_keys.build_lay_key(self.result.laid_count + 1)
        ]
        return self.enter_dice(True)

    def lay_empty_sections(self, section_count):
        for _ in range(section_count):
            self.lay_section(1, 1)
        return self

    def record_actions(self, *actions):
        self.actions += [
            replace(action, sequence_index=self.result.sequence_index) for action in actions
        ]
        return self.evaluate_stage()

    def ram_piece(self, racer, piece):
        return self.record_actions(
            Hit(piece, KillMethod.RAMMED, answer_keys.build_racer_key(racer))
        )

    def finish_racers(self, *racers):
        for racer in racers:
            self.submit_answer(answer_keys.build_finish_key(self.result.finisher_count + 1), racer)
        return self

    @property
    def non_racer_pieces(self):
        return [piece for piece in self.result.pieces.values() if piece.racer is None]

    @property
    def sections(self):
        return [
            self.result.pieces[answer_keys.build_racer_key(racer)].section
            for racer in self.entrant_infos
        ]

    @property
    def totals(self):
        return [self.result.get_total_score(racer) for racer in self.entrant_infos]

    @property
    def errors(self):
        return list(self.context.invalid_inputs.values())

    @property
    def standings(self):
        table = DEATH_RACE.compute_standings(
            self.result, self.entrant_infos, sum_postings(self.context.postings)
        )
        return [msgspec.structs.astuple(row) for row in table]


def start_death_race(campaign, *, names=RACER_NAMES[:3], **terms):
    """Start a race and return (event id, stage id)."""
    starters = [(EventEntry(name), Starter()) for name in names]
    event_id = campaign.execute_command(races.start_race, starters=starters, **terms)
    return event_id, get_latest_stage_state(campaign.db, event_id).stage.id
