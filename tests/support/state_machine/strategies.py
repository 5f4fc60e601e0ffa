"""Picks a command's arguments from whatever the campaign holds."""

import random
from contextlib import suppress

from rallymarshal.campaign import event_index
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages.commands import ROLL
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.core.errors import ValidationError
from rallymarshal.storage.rows import Character, Entrant, Event, Stage, Team, Vehicle

NAMES = ("Ant", "Bee", "Cat", "Dog", "Elk", "<b>R&D</b>", "=1+1", "שועל", "x" * 200, " ")
ANSWER_TEXTS = ("0", "1", "2", "5", "12", "40", "60", "75", "110", "-3", "45:00", "1:10:00")


class NoCandidateError(Exception):
    """The campaign holds nothing for this move to act on."""


class ArgumentPicker(random.Random):
    """Mostly what a referee would choose, and sometimes what is sold, dead or long over."""

    def __init__(self, campaign, seed):
        super().__init__(seed)
        self.db, self.preview_command = campaign.db, campaign.preview_command

    def pick_item(self, items):
        if not (items := list(items)):
            raise NoCandidateError
        return self.choice(items)

    def pick_from(self, *items):
        return self.choice(items)

    def pick_sample(self, items, min_count=1, max_count=4):
        items = list(items)
        return self.sample(items, min(self.randint(min_count, max_count), len(items)))

    def pick_bool(self, probability=0.8):
        return self.random() < probability

    def pick_name(self):
        return self.pick_item(NAMES)

    def pick_override(self):
        return "Agreed" if self.pick_bool() else ""

    def pick_row(self, row_type, **filters):
        return self.pick_item(
            [r for r in self.db.find_rows(row_type) if matches_fields(r, filters)]
        )

    def pick_team_id(self):
        return self.pick_row(Team).id

    def pick_vehicle_id(self):
        return self.pick_row(Vehicle).id

    def pick_character_id(self, account_type=""):
        """`having` is a kind of account, which is preferred where anyone has one."""
        character_ids = [character.id for character in self.db.find_rows(Character)]
        balances = (
            postings.get_balances(self.db, "character", character_ids) if account_type else {}
        )
        seated_ids = [
            character_id
            for car in self.db.find_rows(Vehicle)
            for character_id in (car.driver_id, car.gunner_id)
        ]
        preferred_ids = [account.id for account in balances if account.kind == account_type]
        preferred_ids = preferred_ids or list(filter(None, seated_ids))
        return self.pick_item(
            preferred_ids if preferred_ids and self.pick_bool() else character_ids
        )

    def pick_event(self, game=""):
        unsettled_events = event_index.find_unsettled_events(self.db)
        candidates = (
            unsettled_events
            if unsettled_events and self.pick_bool(0.9)
            else self.db.find_rows(Event)
        )
        return self.pick_item(event for event in candidates if game in ("", event.game))

    def pick_entrant_id(self, game=""):
        return self.pick_row(Entrant, event_id=self.pick_event(game).id).id

    def pick_open_stage(self, game=""):
        """An open stage."""
        stage_states = (
            get_stage_state(self.db, s.id) for s in self.db.find_rows(Stage.Filter(result=None))
        )
        return self.pick_item(
            stage_state for stage_state in stage_states if game in ("", stage_state.event.game)
        )

    def pick_question(self, context):
        return self.pick_item(
            context.open_questions
            if context.open_questions and self.pick_bool(0.4)
            else context.questions.values()
        )

    def pick_value(self, question):
        """An answer that fits, where one can be found."""
        answer_type = question.answer_type
        if answer_type.get_options():
            return self.pick_item(answer_type.get_options()).value
        if answer_type.rollable:
            return answer_type.roll_value(self)
        for text in (
            self.sample(ANSWER_TEXTS, len(ANSWER_TEXTS)) if answer_type.get_input_hint() else ()
        ):
            with suppress(ValidationError):
                return answer_type.parse_text(text)
        return question.default

    def pick_answer(self, question):
        return ROLL if question.answer_type.rollable else self.pick_value(question)


def matches_fields(row, fields):
    return all(getattr(row, name) == value for name, value in fields.items())
