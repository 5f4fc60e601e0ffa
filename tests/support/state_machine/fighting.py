"""The commands of tracked fights. Each entry builds a command's arguments with a picker."""

from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.enums import ManeuverType
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.commands.tracked_fights import (
    automatic,
    figures,
    play,
    queries,
    start,
)
from rallymarshal.games.death_rally.commands.tracked_fights.combatants import FightEntry
from support.tracked_fights import FIGURES


def pick_action(rng, fight):
    """Return an action for fight, which is often illegal."""
    combatant, target = (rng.choice(list(fight.combatants.values())) for _ in range(2))
    weapon = rng.choice([*combatant.weapons, "smg"])
    return rng.choice(
        [
            *[actions.Fire(combatant.id, weapon, target.id, distance=rng.choice([1, 3, 8]))] * 6,
            actions.ChangeSpeed(combatant.id, max(combatant.state.speed + rng.choice([-15, 5]), 0)),
            actions.Maneuver(combatant.id, ManeuverType.BEND, rng.choice([15, 45])),
            actions.ApplyDamage(combatant.id, 24, Location.FRONT, attacker=target.id),
            actions.SetTactic(combatant.id, rng.choice(["", "balanced"])),
            actions.NextPhase(),
            *[actions.FinishTurn()] * 3,
            actions.Getaway(is_yield=rng.random() < 0.5),
        ]
    )


def _build_card_args(picker):
    stage_state = picker.pick_open_stage("death-rally")
    fight_id = picker.pick_item(stage_state.result.fights).fight.id
    return {"stage_id": stage_state.stage.id, "fight_id": fight_id}


def _build_start_args(picker):
    return _build_card_args(picker) | {"roll_dice": picker.pick_bool()}


def _build_duel_args(picker):
    design = picker.pick_item(designs.list_library_designs(picker.db))
    entries = [FightEntry(picker.pick_vehicle_id()), FightEntry(design)]
    return {"entries": entries, "roll_dice": picker.pick_bool()}


def _build_fight_args(picker):
    return {"event_id": picker.pick_item(queries.list_open_fights(picker.db)).id}


def _build_action_args(picker):
    arguments = _build_fight_args(picker)
    action = pick_action(picker, queries.get_live_fight(picker.db, **arguments).fight)
    return arguments | {"action": action, "roll_dice": picker.pick_bool()}


TRACKED_FIGHT_COMMANDS = {
    start.start_tracked_fight: _build_start_args,
    start.start_duel: _build_duel_args,
    play.submit_fight_action: _build_action_args,
    play.roll_fight_dice: _build_fight_args,
    automatic.play_out_fight: _build_fight_args,
    automatic.play_out_stage_fight: _build_card_args,
    play.stop_fight: _build_fight_args,
    play.abandon_fight: _build_fight_args,
    figures.supply_vehicle_figures: lambda picker: {
        "vehicle_id": picker.pick_vehicle_id(),
        "figures": FIGURES,
    },
}
