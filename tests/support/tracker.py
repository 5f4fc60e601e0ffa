"""Plays the combat tracker with real key presses."""

from rallymarshal.campaign import log
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.car_wars.combat.setup import Conditions, FightSetup
from rallymarshal.car_wars.vehicles import Effect, Location, Part
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT, FightTerms
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import Event
from support.combat import MG, create_car, create_weapon
from support.window_driver import WindowDriver

BACK_GUNS = (
    create_weapon("MG", MG, Location.BACK),
    create_weapon("MG 2", MG, Location.BACK),
    Part("Link", effect=Effect.LINK, targets=("MG", "MG 2")),
)


def create_duellists():
    """Ajax leads Bolt by 6", and each has a linked pair of guns that covers the other."""
    return create_car(1, 0, parts=BACK_GUNS), create_car(2, -7)


def insert_fight(db, combatants, conditions):
    terms = FightTerms(FightSetup(tuple(combatants), conditions))
    event = db.insert_row(Event(game=CAR_WARS_FIGHT.id, name="Duel", terms=pack_value(terms)))
    log.write_log_entry(db, "Start a duel")
    open_stage(db, event_id=event.id)
    return event.id


class TrackerDriver(WindowDriver):
    @property
    def screen(self):
        return self.race_window.race_screen

    @property
    def fight(self):
        return self.screen.tracker.live.fight

    @property
    def question(self):
        return self.race_window.input_controller.question

    @property
    def form(self):
        return self.screen.tracker.form_host.form

    @property
    def tile_details(self):
        return {tile.key: tile.detail for tile in self.screen.action_panel.choices.tiles}

    @property
    def event_texts(self):
        return [event.text for event in self.fight.events]

    def open_duel(self, *combatants, reflexes=None, **conditions):
        """Start a duel, type the reflex rolls (default: 4, 3, 2…), and reset the key count."""
        combatants = combatants or create_duellists()
        conditions = Conditions(**{"has_curves": False} | conditions)
        self.session.show_event(
            self.session.campaign.execute_command(insert_fight, combatants, conditions)
        )
        self.enter_texts(*(reflexes or range(4, 0, -1)[: sum(bool(c.kind) for c in combatants)]))
        self.key_press_count = 0

    def press_keys(self, *keys):
        for key in keys:
            if key in ("+", "-", "?"):
                self.type_text(key)
            else:
                super().press_keys(key)

    def resolve_questions(self):
        """Roll every die, and accept every proposed decision."""
        while question := self.question:
            self.press_keys("Shift+Space" if question.answer_type.rollable else "Enter")

    def play_typical_turn(self, *, is_typed):
        """Each car changes speed, makes two maneuvers and fires. Typed dice hit with 2 of 4."""
        to_hit_rolls = iter((11, 4, 10, 5))

        def enter_dice():
            while is_typed and (question := self.question):
                is_to_hit = question.answer_type.get_input_hint() == "2d6"
                self.enter_texts(next(to_hit_rolls) if is_to_hit else 5)
            self.resolve_questions()

        fire_key = "Enter" if is_typed else "Shift+Space"
        bend_key = "3" if is_typed else "2"  # A rolled crash would forbid the shots.
        for keys in (
            ("+", "Enter", "M", "2"),
            ("2", "+", "Enter", "M", "2"),
            ("Enter", "M", bend_key),
            ("1", "M", bend_key),
            ("Enter", "F", fire_key),
            ("2", "F", fire_key),
            ("Shift+Enter",),
        ):
            self.press_keys(*keys)
            enter_dice()

    def resolve_rolls(self):
        """Roll the open dice, and stop at any other question."""
        while (question := self.question) and question.answer_type.rollable:
            self.press_keys("Shift+Space")
