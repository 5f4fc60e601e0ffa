"""Builds a campaign of all four games with markup, right-to-left and very long names."""

from itertools import count, cycle

from msgspec.structs import replace

from rallymarshal.campaign import notes
from rallymarshal.campaign.events import eligibility, prizes
from rallymarshal.campaign.events.autoplay import create_default_chooser, play_event, play_stage
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import random_tables
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.commands import answer_open_questions, open_stage
from rallymarshal.campaign.stages.state import get_latest_stage_state, get_stage_state
from rallymarshal.campaign.views import season
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core import random_tables as dice_tables
from rallymarshal.core.dice import DiceSum
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.setup import Starter
from rallymarshal.games.death_race.rules.tables import RoadEvent
from rallymarshal.games.death_rally.commands import (
    characters,
    encounters,
    event_terms,
    garage,
    new_teams,
    rallies,
    roster,
    stock,
)
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.setup import Pilot
from rallymarshal.games.neon_burn.commands import races as burns
from rallymarshal.games.neon_burn.commands import tracks
from rallymarshal.games.neon_burn.rules.setup import Kit, RaceType
from rallymarshal.games.neon_burn.rules.tables import Rules as BurnRules
from rallymarshal.games.neon_burn.rules.tables import Segment, SpecialRule, Track
from rallymarshal.storage.rows import Character, Note, Vehicle
from support.paddock import DESIGN

MARKUP = "<b>R&D</b>"
RIGHT_TO_LEFT = "שועל מהיר"
LONG_UNBROKEN_NAME = MARKUP.ljust(200, "W")
LONG_SPACED_NAME = f'{MARKUP} =1+1 “it\'s” "so" 🏁 {RIGHT_TO_LEFT} {"Wide Words " * 20}'[:199] + "!"


def _generate_names():
    """Yield unique names, each of which contains MARKUP or RIGHT_TO_LEFT."""
    for number, name in zip(
        count(10), cycle((LONG_UNBROKEN_NAME, RIGHT_TO_LEFT, LONG_SPACED_NAME, f"=1+1 {MARKUP} 🏁"))
    ):
        if name == RIGHT_TO_LEFT:
            yield name + "".join(chr(ord("א") + int(digit)) for digit in str(number))
        else:
            yield f"{name[:197]}{number}"


def populate_campaign(campaign):
    """Return the id of a settled rally, then the id of a mid-stage event of each game."""
    execute, db, names = campaign.execute_command, campaign.db, _generate_names()
    execute(season.start_season, name=LONG_UNBROKEN_NAME)
    for _ in range(4):
        cars = [new_teams.QuickCar(next(names), 3), new_teams.QuickCar(next(names), 2)]
        team = execute(new_teams.add_quick_team, name=next(names), cash=60_000, cars=cars)
        execute(stock.buy_spares, team_id=team, part=Part(LONG_UNBROKEN_NAME, "weapon", 3, 100))
        execute(notes.save_note, note=Note(text=LONG_SPACED_NAME, team_id=team))
    for character in db.find_rows(Character):
        execute(teams.rename_character, character_id=character.id, name=next(names))
    parts = tuple(Part(next(names), "weapon", 3, 1000, 20) for _ in range(4))
    for car in db.find_rows(Vehicle):
        execute(
            roster.save_vehicle,
            vehicle=replace(car, tracked=True, design=replace(DESIGN, parts=parts)),
        )
        execute(garage.apply_damage, vehicle_id=car.id, damage={part.name: 1 for part in parts})
    for name in (LONG_SPACED_NAME, LONG_UNBROKEN_NAME):
        table = dice_tables.DiceTable(DiceSum(1), (dice_tables.TableEntry(1, 6, name, name),))
        execute(
            random_tables.roll_table,
            table_id=execute(random_tables.add_table, name=name, table=table).id,
        )
    event_ids = [_start_rally(campaign, LONG_SPACED_NAME, 1)]
    execute(play_event, event_id=event_ids[0])
    event_ids += [
        _start_rally(campaign, LONG_UNBROKEN_NAME, 3),
        *_start_other_games(campaign, names),
    ]
    for event_id in event_ids[1:]:
        execute(prizes.set_prizes, event_id=event_id, prizes=[prizes.Prize(1000, 1)])
    execute(play_stage, event_id=event_ids[1])
    stage_id = execute(open_stage, event_id=event_ids[1])
    play_until(campaign, event_ids[1], lambda question: question.step == "fights")
    row = next(row for row in get_active_rules(db, Rules).encounters if row.fight)
    for car, name in zip(
        get_stage_state(db, stage_id).result.speeds,
        (LONG_UNBROKEN_NAME, LONG_SPACED_NAME),
        strict=False,
    ):
        execute(
            encounters.set_custom_encounter,
            stage_id=stage_id,
            car=car,
            row=replace(row, name=name, text=name),
        )
    play_until(campaign, event_ids[1], lambda question: question.step == "fights")
    execute(
        characters.record_death,
        character_id=teams.get_living_characters(db, (1,))[-1].id,
        fate=Fate.MUNDANE,
    )
    execute(
        new_teams.add_quick_team,
        name=LONG_SPACED_NAME,
        cash=0,
        cars=[new_teams.QuickCar(LONG_UNBROKEN_NAME, 3)],
    )
    return event_ids


def play_until(campaign, event_id, should_stop):
    stage = get_latest_stage_state(campaign.db, event_id).stage
    choose_default = create_default_chooser(campaign.db, stage)
    campaign.execute_command(
        answer_open_questions,
        stage_id=stage.id,
        choose=lambda result, q: (
            None if q.key == "close" or should_stop(q) else choose_default(result, q)
        ),
    )


def _start_rally(campaign, name, stage_count):
    plan = rallies.create_custom_plan(stage_count=stage_count)
    plan = replace(plan, name=name, stages=(StagePlan(name, reminder=name),) * stage_count)
    campaign.execute_command(event_terms.save_event, plan=plan)
    cars = [car.id for car in campaign.db.find_rows(Vehicle)]
    return campaign.execute_command(
        rallies.start_rally, plan=plan, vehicle_ids=cars, override="Agreed"
    )


def _start_other_games(campaign, names):
    execute, db = campaign.execute_command, campaign.db
    entries = [*eligibility.build_team_entries(db), *(EventEntry(next(names)) for _ in range(4))]
    race = execute(
        races.start_race,
        starters=[(e, Starter(bounty=500)) for e in entries],
        name=LONG_UNBROKEN_NAME,
    )
    play_until(campaign, race, lambda question: not question.answer_type.rollable)
    stage_id = get_latest_stage_state(db, race).stage.id
    execute(
        races.plant_event,
        stage_id=stage_id,
        section=2,
        road_event=RoadEvent(LONG_UNBROKEN_NAME),
        note=LONG_SPACED_NAME,
    )
    execute(
        races.plant_event,
        stage_id=stage_id,
        section=8,
        road_event=RoadEvent(LONG_SPACED_NAME),
        note=LONG_UNBROKEN_NAME,
    )
    play_until(campaign, race, lambda question: not question.answer_type.rollable)

    chase = execute(
        chases.start_chase,
        starters=[(e, Pilot(8, aircraft=e.name)) for e in entries],
        name=LONG_SPACED_NAME,
    )

    rules = get_active_rules(db, BurnRules)
    weapon, trick = (next(iter(table.values())) for table in (rules.weapons, rules.tricks))
    kit = Kit(
        None,
        {LONG_UNBROKEN_NAME: 3},
        (replace(weapon, name=LONG_SPACED_NAME),),
        (replace(trick, name=LONG_UNBROKEN_NAME),),
    )
    track = Track(
        LONG_UNBROKEN_NAME,
        (Segment(2, 3, LONG_UNBROKEN_NAME, SpecialRule(LONG_SPACED_NAME)),) * 3,
        1,
        SpecialRule(LONG_UNBROKEN_NAME),
    )
    execute(tracks.save_track, track=track)
    burn = execute(
        burns.start_race, track=track, starters=[(e, kit) for e in entries], kind=RaceType.COMBAT
    )
    for event_id, step in ((chase, "turns"), (burn, "spend")):
        execute(play_stage, event_id=event_id)
        execute(open_stage, event_id=event_id)
        play_until(campaign, event_id, lambda question, step=step: question.step == step)
    return race, chase, burn
