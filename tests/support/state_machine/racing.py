"""The commands of play, in every game. Each entry makes a command's arguments from a Picks."""

import dataclasses
from functools import partial

from msgspec.structs import replace

from rallymarshal.campaign.corrections import adjustments
from rallymarshal.campaign.corrections.commands import (
    Correction,
    apply_correction,
    evaluate_correction,
)
from rallymarshal.campaign.events import eligibility, lifecycle
from rallymarshal.campaign.events.autoplay import create_default_chooser, play_event, play_stage
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.commands import (
    answer_open_questions,
    close_stage,
    open_next_stage,
    open_stage,
    reroll_question,
    roll_question,
    roll_secret_questions,
    submit_answers,
)
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.core.dice import Dice
from rallymarshal.games.death_race.commands import bounties, races
from rallymarshal.games.death_race.rules import setup as road
from rallymarshal.games.death_race.rules.result import KillMethod, RacerState
from rallymarshal.games.death_race.rules.tables import PieceType, RoadEvent
from rallymarshal.games.death_rally.commands import (
    designs,
    encounters,
    enemies,
    fights,
    past_rallies,
    rallies,
    referee_teams,
    roster,
)
from rallymarshal.games.death_rally.rules import answer_keys, overtakes
from rallymarshal.games.death_rally.rules.result import Escape, Fate
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.setup import CombatStats, Pilot, Ruling
from rallymarshal.games.neon_burn.commands import races as burns
from rallymarshal.games.neon_burn.rules import setup as burn
from rallymarshal.games.neon_burn.rules.tables import Rules as BurnRules
from rallymarshal.games.neon_burn.rules.tables import Segment, Track
from rallymarshal.storage.rows import Event, RefereeAction, Stage
from support.random_play import create_random_chooser

RALLY, RACE, CHASE, BURN = "death-rally", "death-race", "deaths-chase", "neon-burn"


def _create_stage_args_builder(game, build_extra_args=lambda picker, result: {}):
    """For a command on that game's open stage. `more` gets the stage's result so far."""

    def build_arguments(picker):
        stage_state = picker.pick_open_stage(game)
        return dict(stage_id=stage_state.stage.id, **build_extra_args(picker, stage_state.result))

    return build_arguments


def _build_question_args(picker):
    stage_state = picker.pick_open_stage()
    return {"stage_id": stage_state.stage.id, "key": picker.pick_question(stage_state.context).key}


def _build_answer_args(picker):
    stage_state = picker.pick_open_stage()
    question = picker.pick_question(stage_state.context)
    values = {question.key: picker.pick_value(question) if picker.pick_bool() else None}
    return {"stage_id": stage_state.stage.id, "values": values, "note": picker.pick_override()}


def _build_partial_play_args(picker):
    """It stops somewhere in the stage, and often just short of closing it."""
    stage, answer_budget = (
        picker.pick_open_stage().stage,
        iter(range(picker.pick_from(5, 15, 400, 400))),
    )
    choose_default, should_close = create_random_chooser(picker.db, stage), picker.pick_bool(0.3)

    def choose_answer(result, question):
        is_closing_question = question.key.startswith("result/") or question.key == "close"
        return (
            None
            if next(answer_budget, None) is None or (is_closing_question and not should_close)
            else choose_default(result, question)
        )

    return {"stage_id": stage.id, "choose": choose_answer}


def build_play_until_fights_args(picker):
    stage = picker.pick_open_stage(RALLY).stage
    choose_default = create_default_chooser(picker.db, stage)
    return {
        "stage_id": stage.id,
        "choose": lambda result, q: (
            None if q.step in ("fights", "close") else choose_default(result, q)
        ),
    }


def _build_ending_args(picker):
    stage_state = picker.pick_open_stage(RALLY)
    car = picker.pick_item(
        car for car, encounter in stage_state.result.encounters.items() if encounter.row.endings
    )
    question = picker.pick_item(
        q
        for q in stage_state.context.questions.values()
        if q.key == answer_keys.get_ending_key(car)
    )
    return {"stage_id": stage_state.stage.id, "values": {question.key: picker.pick_value(question)}}


def _build_correction_args(picker):
    """As in the window: preview it, supply what it asks for, and replay if it can't stand."""
    stage = picker.pick_item(stage for stage in picker.db.find_rows(Stage) if stage.result)
    questions = evaluate_rules(picker.db, stage)[1].questions.values()
    questions = [q for q in questions if q.key != "close" and (q.value is not None or q.is_direct)]
    key_prefix = picker.pick_item(sorted({q.key.partition("/")[0] for q in questions}))
    question = picker.pick_item(q for q in questions if q.key.startswith(key_prefix))
    actions = [
        action.id
        for action in picker.db.find_rows(RefereeAction.Filter(stage_id=stage.id, in_stage=True))
    ]
    correction = Correction(
        stage.id,
        {question.key: picker.pick_value(question) if picker.pick_bool(0.9) else None},
        tuple(picker.pick_sample(actions, 0, 1)),
    )
    for _ in range(12):
        preview = picker.preview_command(evaluate_correction, correction=correction)
        supplied = {
            (number, q.key): picker.pick_answer(q) for number, q in preview.required_questions
        }
        following = {
            (c.stage, c.account) for c in preview.conflicts if c.account and picker.pick_bool(0.5)
        }
        correction = dataclasses.replace(
            correction,
            supplied_answers={**correction.supplied_answers, **supplied},
            recomputed_accounts=frozenset(following),
            replay_from=preview.blocked_stage or correction.replay_from,
        )
        if preview.is_ready:
            break
    if picker.pick_bool(0.1):
        correction = dataclasses.replace(correction, replay_from=stage.number)
    return {"correction": correction}


def _build_adjustment_args(picker):
    event = picker.pick_event()
    account = picker.pick_item(adjustments.list_default_accounts(picker.db, event))
    return {
        "event_id": event.id,
        "amounts": {account: picker.pick_from(-600, 5, 600)},
        "reason": "Why",
    }


def _build_rally_args(picker):
    plan = picker.pick_item(get_active_rules(picker.db, Rules).events.values())
    available_teams = [
        team
        for team in teams.get_active_teams(picker.db)
        if not roster.find_unsettled_rally(picker.db, team.id)
    ]
    cars = [
        car.id
        for team in available_teams[:3]
        for car in teams.get_team_vehicles(picker.db, team.id)
    ]
    return {
        "plan": rallies.resize_plan(plan, picker.pick_from(1, 2, 3)),
        "vehicle_ids": cars,
        "override": "Agreed",
    }


def _build_fight_car_args(picker, result):
    fight = picker.pick_item(result.fights).fight
    return {"fight_id": fight.id, "car": picker.pick_item(fight.cars)}


def _build_outcome_args(picker, result):
    changes = {"abandoned": True}, {"got_away": picker.pick_item(Escape)}, {"wrecked": True}
    return _build_fight_car_args(picker, result) | picker.pick_item(changes)


def _build_kill_args(picker, result):
    fight = picker.pick_item(result.fights).fight
    car = picker.pick_item(fight.cars)
    return {
        "fight_id": fight.id,
        "car": car,
        "victim": picker.pick_item({*fight.cars} - {car} or [None]),
    }


def _build_plan_edit_args(picker, result):
    order, cars = list(result.starts), picker.pick_sample(result.speeds, 2, 3)
    edits = [partial(overtakes.add_fight, cars=cars, order=order)]
    for card in picker.pick_sample(result.fights, 1, 1):
        fight, other = card.fight, picker.pick_item(result.fights).fight
        edits += [
            partial(overtakes.split_fight, fight_id=fight.id, removed_cars=fight.cars[:2]),
            partial(overtakes.merge_fights, fight_id=fight.id, other_id=other.id, order=order),
            partial(overtakes.move_fight, fight_id=fight.id, offset=picker.pick_from(-1, 1)),
            partial(overtakes.toggle_peaceful, fight_id=fight.id),
        ]
    return {"edit": picker.pick_item(edits)}


def _pick_encounter(picker):
    rows = get_active_rules(picker.db, Rules).encounters
    captors = [row for row in rows if any(ending.captures for ending in row.endings)]
    return picker.pick_item(captors if captors and picker.pick_bool(0.5) else rows)


def _build_resume_args(picker):
    event = picker.pick_event(RALLY)
    incomplete_entrants = past_rallies.find_incomplete_entrants(picker.db, event.id)
    cars = {
        entrant.id: past_rallies.EntrantDetails(picker.pick_name(), 3)
        for entrant in incomplete_entrants
    }
    return {"event_id": event.id, "stage_count": picker.pick_from(3, 4), "cars": cars}


def _pick_entries(picker):
    members = [
        picker.pick_item(team) for team in eligibility.list_candidates(picker.db).values() if team
    ]
    return [*picker.pick_sample(members, 1, 3), lifecycle.EventEntry(picker.pick_name())]


def _create_road_event(picker):
    return RoadEvent(
        picker.pick_name(),
        picker.pick_item(PieceType),
        picker.pick_from(0, 1, 3),
        picker.pick_bool(0.5),
    )


def _build_race_action_args(picker, race):
    piece, racer = picker.pick_item(race.pieces.values()), picker.pick_item(race.racers)
    attacker_id, section = (
        picker.pick_from("", picker.pick_item(race.pieces)),
        picker.randint(1, race.laid_count + 1),
    )
    actions = [road.Hit(piece.id, picker.pick_item(KillMethod), attacker_id)] * 3 + [
        road.LoseControl(piece.id, racer),
        road.RegainControl(piece.id),
        road.Move(piece.id, section),
        road.RemovePiece(piece.id),
        road.AddOccupant(piece.id),
        road.SetState(racer, picker.pick_item(RacerState)),
        road.BreakTie(racer),
        road.UnplantEvent(1),
        *(road.RevokeDeath(person.id) for person in piece.people[:1]),
    ]
    return {"action": picker.pick_item(actions) if picker.pick_bool(0.95) else road.RedFlag()}


def _build_bounty_args(picker):
    event = picker.pick_row(Event, game=RACE)
    return {
        "event_id": event.id,
        "racer": picker.pick_item(bounties.list_unpaid_bounties(picker.db, event.id) or [0]),
        "team_id": picker.pick_team_id(),
    }


def _build_ruling_args(picker, result):
    change = picker.pick_from(
        {"piloting": -2}, {"wounds": picker.pick_from(1, -1)}, {"bennies": -1}, {"crashes": True}
    )
    return {"ruling": Ruling(picker.pick_item(result.order), **change), "reason": "Why"}


def _build_burn_args(picker):
    rules = get_active_rules(picker.db, BurnRules)
    kit = burn.Kit(
        weapons=(picker.pick_item(rules.weapons.values()),), tricks=tuple(rules.tricks.values())
    )
    return {
        "track": Track("Loop", (Segment(2, 3), Segment(4, 1))),
        "starters": [(entry, kit) for entry in _pick_entries(picker)],
        "kind": picker.pick_item(burn.RaceType),
        "field": picker.pick_from(None, burn.Kit()),
    }


def _build_trick_args(picker, result):
    racer, owner = picker.pick_item(result.racers), picker.pick_item(result.racers)
    trick = picker.pick_item(get_active_rules(picker.db, BurnRules).tricks.values())
    create_trick = {
        "reroll": partial(burn.RerollDie, owner=owner, die=picker.pick_from(600, 100, 40)),
        "change": partial(
            burn.ChangeDie,
            owner=owner,
            die=picker.pick_from(600, 500, 400),
            face=picker.pick_from(1, 6),
        ),
        "move": partial(
            burn.MoveDie,
            owner=owner,
            die=picker.pick_from(600, 500, 400),
            slot=picker.pick_from(1, 2, 6),
        ),
        "trade": partial(burn.TradeResource, give=burn.FUEL, gain=burn.FOCUS),
        "note": partial(burn.NoteEffect, text="Smoke"),
    }[trick.kind]
    return {"trick": create_trick(racer, trick.name)}


START_COMMANDS = {
    rallies.start_rally: _build_rally_args,
    referee_teams.prepare_and_start_rally: _build_rally_args,
    races.start_race: lambda picker: {
        "starters": [
            (e, road.Starter(bounty=picker.pick_from(0, 500))) for e in _pick_entries(picker)
        ],
        "length": picker.pick_from(4, 6),
        "is_prerolled": picker.pick_bool(0.5),
    },
    chases.start_chase: lambda picker: {
        "starters": [
            (
                e,
                Pilot(
                    picker.pick_from(0, 8),
                    picker.pick_bool(),
                    bennies=2,
                    top_speed=40,
                    combat=picker.pick_from(CombatStats(), CombatStats(8, Dice(2), toughness=6)),
                ),
            )
            for e in _pick_entries(picker)
        ]
    },
    burns.start_race: _build_burn_args,
}
ADVANCE_COMMANDS = {
    answer_open_questions: _build_partial_play_args,
    open_stage: lambda picker: {"event_id": picker.pick_event().id},
    open_next_stage: lambda picker: {"event_id": picker.pick_event().id},
    play_stage: lambda picker: {"event_id": picker.pick_event().id},
    lifecycle.settle_event: lambda picker: {"event_id": picker.pick_event().id},
}
ANSWER_COMMANDS = {
    submit_answers: _build_answer_args,
    roll_question: lambda picker: (
        _build_question_args(picker) | {"include_step": picker.pick_bool(0.5)}
    ),
    reroll_question: _build_question_args,
    apply_correction: _build_correction_args,
}
EVENT_COMMANDS = {
    close_stage: _create_stage_args_builder(""),
    roll_secret_questions: lambda picker: {"event_id": picker.pick_event(RALLY).id},
    play_event: lambda picker: {"event_id": picker.pick_event(RALLY).id},
    lifecycle.end_event: lambda picker: {"event_id": picker.pick_event().id},
    adjustments.post_adjustments: _build_adjustment_args,
    rallies.adjust_time: lambda picker: {
        "entrant_id": picker.pick_entrant_id(RALLY),
        "tenths": picker.pick_from(-600, 6000),
        "reason": "Why",
    },
    rallies.withdraw_entrant: lambda picker: {"entrant_id": picker.pick_entrant_id(RALLY)},
    rallies.reinstate_entrant: lambda picker: {"entrant_id": picker.pick_entrant_id(RALLY)},
    rallies.break_tie: lambda picker: {"entrant_id": picker.pick_entrant_id(RALLY)},
    past_rallies.resume_rally: _build_resume_args,
    past_rallies.settle_without_payout: lambda picker: {"event_id": picker.pick_event(RALLY).id},
}
FIGHT_COMMANDS = {
    submit_answers: _build_ending_args,
    answer_open_questions: build_play_until_fights_args,
    fights.update_outcome: _create_stage_args_builder(RALLY, _build_outcome_args),
    fights.toggle_wrecked: _create_stage_args_builder(RALLY, _build_fight_car_args),
    fights.toggle_got_away: _create_stage_args_builder(RALLY, _build_fight_car_args),
    fights.toggle_dead: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "seats": [picker.pick_item(picker.pick_item(result.crews.values()))]
        },
    ),
    fights.update_outcome_and_fates: _create_stage_args_builder(
        RALLY, lambda picker, result: {**_build_outcome_args(picker, result), "fates": {}}
    ),
    fights.toggle_kill: _create_stage_args_builder(RALLY, _build_kill_args),
    fights.restart_fight: _create_stage_args_builder(
        RALLY, lambda picker, result: {"fight_id": picker.pick_item(result.fights).fight.id}
    ),
    fights.set_fates: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "fates": {
                picker.pick_item(picker.pick_item(result.crews.values())): picker.pick_item(Fate)
            }
        },
    ),
    fights.edit_fight_plan: _create_stage_args_builder(RALLY, _build_plan_edit_args),
    fights.reset_fight_plan: _create_stage_args_builder(RALLY),
    encounters.force_encounter: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "car": picker.pick_item(result.hazards),
            "name": _pick_encounter(picker).name if picker.pick_bool() else None,
        },
    ),
    encounters.set_custom_encounter: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "car": picker.pick_item(result.hazards),
            "row": replace(_pick_encounter(picker), name=picker.pick_name()),
        },
    ),
    enemies.reroll_enemies: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "car": picker.pick_item(result.encounters),
            "number": picker.pick_from(None, 1, 2, 7),
        },
    ),
    enemies.set_enemy_design: _create_stage_args_builder(
        RALLY,
        lambda picker, result: {
            "car": picker.pick_item(result.encounters),
            "number": picker.pick_from(1, 2, 7),
            "design": picker.pick_item(designs.list_library_designs(picker.db)),
            "override": picker.pick_override(),
        },
    ),
    encounters.reveal_encounter: _create_stage_args_builder(
        RALLY, lambda picker, result: {"car": picker.pick_item(result.encounters)}
    ),
}
OTHER_GAME_COMMANDS = {
    races.lay_section: _create_stage_args_builder(
        RACE, lambda picker, result: {"roll": picker.pick_bool(), "moved_on": picker.pick_bool()}
    ),
    races.record_race_action: _create_stage_args_builder(RACE, _build_race_action_args),
    races.hit_official: _create_stage_args_builder(
        RACE,
        lambda picker, result: {
            "method": picker.pick_item(KillMethod),
            "attacker_id": picker.pick_from("", *result.pieces),
        },
    ),
    races.plant_event: _create_stage_args_builder(
        RACE,
        lambda picker, result: {
            "section": picker.randint(1, 6),
            "road_event": _create_road_event(picker),
        },
    ),
    races.trigger_event: _create_stage_args_builder(
        RACE, lambda picker, result: {"plant_id": picker.pick_item(result.planted_events).id}
    ),
    races.stop_race: _create_stage_args_builder(RACE),
    bounties.pay_bounty: _build_bounty_args,
    chases.advance_round: _create_stage_args_builder(CHASE),
    chases.record_ruling: _create_stage_args_builder(CHASE, _build_ruling_args),
    burns.accept_proposals: _create_stage_args_builder(
        BURN,
        lambda picker, result: {
            "step": result.step,
            "racer": picker.pick_from(None, *result.racers),
        },
    ),
    burns.play_trick: _create_stage_args_builder(BURN, _build_trick_args),
    burns.adjust_resource: _create_stage_args_builder(
        BURN,
        lambda picker, result: {
            "racer": picker.pick_item(result.racers),
            "resource": picker.pick_from(*burn.RESOURCES, "Heat"),
            "amount": picker.pick_from(-9, -1, 2),
            "reason": "Why",
        },
    ),
}
