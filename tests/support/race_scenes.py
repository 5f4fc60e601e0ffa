"""Plays the three smaller games to each state that has its own projector scene."""

from functools import partial

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import create_default_chooser, play_stage
from rallymarshal.campaign.stages.commands import (
    answer_open_questions,
    create_step_chooser,
    open_stage,
)
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core.dice import Dice
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.result import KillMethod
from rallymarshal.games.death_race.rules.setup import Hit, LoseControl
from rallymarshal.games.deaths_chase.rules.setup import CombatStats, Pilot
from rallymarshal.games.neon_burn.rules.setup import Kit, RaceType
from rallymarshal.games.neon_burn.rules.tables import Segment
from support.burns import RULES, BurnDriver
from support.chases import WEAPONS_FREE_RULES, ChaseDriver
from support.death_races import start_death_race

NAMES = [
    "Ann",
    "Bo",
    "Cy",
    "Frankenstein",
    "Porco",
    "Gina",
    "Curtis",
    "Matilda",
    "Nero",
    "Calamity",
    "Joe",
    "Zed",
]


def _answer_steps(campaign, event_id, *steps):
    stage = get_latest_stage_state(campaign.db, event_id).stage
    choose = create_default_chooser(campaign.db, stage)
    campaign.execute_command(
        answer_open_questions,
        stage_id=stage.id,
        choose=lambda result, question: (
            choose(result, question) if question.step in steps else None
        ),
    )


def play_death_race(campaign, racer_count):
    """Yield (label, event id) at each state."""
    event_id, stage_id = start_death_race(campaign, names=NAMES[:racer_count], length=12)
    run = partial(campaign.execute_command, stage_id=stage_id)
    run(answer_open_questions, choose=create_step_chooser("racers"))
    yield "start", event_id
    for _ in range(8):
        run(races.lay_section)
    race = get_latest_stage_state(campaign.db, event_id).result
    first, second, third = race.rammers[:3]
    victims = [piece for piece in race.pieces.values() if piece.in_play and not piece.racer]
    for car, victim in zip((first, second), victims[::-2], strict=False):
        run(races.record_race_action, action=Hit(victim.id, KillMethod.RAMMED, car.id))
    run(races.record_race_action, action=LoseControl(third.id, first.racer))
    yield "road", event_id
    campaign.execute_command(lifecycle.end_event, event_id=event_id)
    yield "finish", event_id


def play_deaths_chase(campaign, racer_count):
    """Yield (label, event id) at each state."""
    names = NAMES[:racer_count]
    pilot = Pilot(8, bennies=2, top_speed=40, combat=CombatStats(8, Dice(2, 8), 2, 1, 10, 2))
    rules = WEAPONS_FREE_RULES | {"race.rounds": 1}
    chase = ChaseDriver(campaign, names, rules, **dict.fromkeys(names, pilot))
    chase.enter_answers("9", *["5"] * (racer_count - 1), "3S 4D", "KH", "QS")
    _answer_steps(campaign, chase.event_id, "cards")
    yield "turn", chase.event_id
    while chase.result.active_racer != chase.ids["Bo"]:
        chase.enter_answers(*["h"] if chase.question.key.endswith("declare") else ["11"])
    chase.enter_answers("c", "7", "13", "4", "2", "n", "7")
    yield "attack", chase.event_id
    _answer_steps(campaign, chase.event_id, "turns")
    yield "close", chase.event_id
    chase.start_next_round()
    yield "pits", chase.event_id


def play_neon_burn(campaign, racer_count):
    """Yield (label, event id) at each state."""
    kits = dict.fromkeys(NAMES[:racer_count], Kit(weapons=tuple(RULES.weapons.values())))
    burn = BurnDriver(
        campaign,
        *[Segment(2, 4, "Neon Canyon")] * 3,
        kits=kits,
        kind=RaceType.COMBAT,
        field=Kit(),
        resolve_roll_off=False,
    )
    campaign.execute_command(play_stage, event_id=burn.event_id)
    yield "standings", burn.event_id
    campaign.execute_command(open_stage, event_id=burn.event_id)
    _answer_steps(campaign, burn.event_id, "roll", "pay")
    burn.enter_answers("", "", "")
    yield "place", burn.event_id
    _answer_steps(campaign, burn.event_id, "place", "eliminate")
    yield "spend", burn.event_id


GAME_SCRIPTS = {
    "death-race": play_death_race,
    "deaths-chase": play_deaths_chase,
    "neon-burn": play_neon_burn,
}
