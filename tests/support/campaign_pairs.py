"""Pairs of campaigns that differ only in data that is secret from the players."""

from msgspec.structs import replace

from rallymarshal.campaign import log, notes
from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import random_tables
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import (
    open_stage,
    reroll_question,
    roll_question,
    submit_answers,
)
from rallymarshal.campaign.stages.state import get_latest_stage_state, get_stage_state
from rallymarshal.car_wars.vehicles import FACES, Armor, Part
from rallymarshal.core import ledger
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.tables import RoadEvent
from rallymarshal.games.death_rally.commands import encounters, rallies, roster
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import (
    get_clone_account,
    get_damage_account,
    get_debt_account,
)
from rallymarshal.games.death_rally.rules.encounter_tables import Effect, EncounterRow
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.storage.rows import CampaignInfo, Event, Note, Team, Vehicle
from support import random_play
from support.exports import update_vehicle
from support.paddock import DESIGN
from support.rallies import RallyDriver


def _play_first_stage(campaign, pick_variant, **terms):
    """Play and close one stage, with overrides whose private reasons differ by variant."""
    later_stage = pick_variant(
        StagePlan("Bruges"), StagePlan("Bruges", miles=9, road="Off-road", night=True)
    )
    plan = rallies.create_custom_plan(stage_count=3)
    plan = replace(plan, stages=(StagePlan("Ghent"), StagePlan("Ypres"), later_stage))
    rally = RallyDriver(campaign, plan=plan, **terms)
    campaign.execute_command(
        roster.save_vehicle, vehicle=replace(rally.get_vehicle("A1"), design=DESIGN, tracked=True)
    )
    rally.play_until_fights(A1=60, B1=70, C1=80)
    lead_key = answer_keys.get_award_key(rally.get_vehicle("C1").driver_id, "lead")
    time = {answer_keys.get_stage_time_key(rally.ids["A1"]): 37_000}
    rally.run_stage_command(
        submit_answers, values=time, note=pick_variant("He was rude", "A bribe")
    )
    for car in rally.names if terms else ():
        if answer_keys.get_encounter_key(car, "check") in rally.stage_state.context.questions:
            rally.submit_answers({answer_keys.get_encounter_key(car, "check"): 2})
    rally.run_stage_command(
        submit_answers, values={lead_key: 7}, note=pick_variant("She was kind", "A favour")
    )
    rally.close_stage()
    _add_private_records(campaign, pick_variant)
    return rally


def _enter_speeds(rally, pick_variant):
    rally.announce_conditions()
    speeds = pick_variant((60, 60, 60), (5, 122.5, "no start"))
    rally.submit_answers(
        dict(zip(map(answer_keys.get_speed_key, rally.names), speeds, strict=True))
    )


def set_up_unannounced_conditions(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant)
    campaign.execute_command(open_stage, event_id=rally.event_id)
    road, weather = pick_variant(("Autobahn", "Good"), ("Off-road", "Fog"))
    rally.submit_answers(
        {
            answer_keys.CLIMATE: "temperate",
            answer_keys.MILES: pick_variant(30, 120),
            answer_keys.ROAD: road,
        }
    )
    rally.submit_answers(
        {answer_keys.WEATHER: weather, answer_keys.NIGHT: pick_variant(False, True)}
    )
    return rally


def set_up_undone_announcement(campaign, pick_variant):
    set_up_unannounced_conditions(campaign, pick_variant).submit_answers(
        {answer_keys.ANNOUNCE: True}
    )
    campaign.undo_step()


def set_up_undone_reveal(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant)
    _enter_speeds(rally, pick_variant)
    rally.submit_answers({answer_keys.REVEAL: True})
    campaign.undo_step()


def set_up_cleared_reveal(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant)
    _enter_speeds(rally, pick_variant)
    rally.submit_answers({answer_keys.REVEAL: True})
    rally.submit_answers({answer_keys.REVEAL: None})
    _write_note(campaign, pick_variant)


def set_up_end_before_reveal(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant)
    _enter_speeds(rally, pick_variant)
    campaign.execute_command(lifecycle.end_event, event_id=rally.event_id)


def set_up_encounter_after_fight(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant, encounters=True)
    rally.play_until_fights(A1=60, B1=140, C1=80)
    for car in rally.names:
        if answer_keys.get_encounter_key(car, "check") in rally.stage_state.context.questions:
            rally.submit_answers({answer_keys.get_encounter_key(car, "check"): pick_variant(2, 3)})
    rally.submit_answers(
        {answer_keys.get_encounter_key(rally.ids["A1"], "forced"): pick_variant("none", "Punks")}
    )


def set_up_gift_with_public_ledger(campaign, pick_variant):
    """Team A's ledger is public, so both variants have the same balances."""
    rally = RallyDriver(campaign)
    team = campaign.db.get_row(Team, rally.get_vehicle("A1").team_id)
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="A", colour=team.colour, is_ledger_public=True
    )
    rally.play_until_fights(A1=60, B1=50, C1=55)
    gifts = Effect(gives="cash", amount=900), Effect(gives="prestige", amount=3)
    row = EncounterRow(name="A patron", text="Gifts.", effects=pick_variant((), gifts))
    rally.run_stage_command(encounters.set_custom_encounter, car=rally.ids["A1"], row=row)


def set_up_mine(campaign, pick_variant):
    rally = _play_first_stage(campaign, pick_variant)
    rally.play_until_fights(A1=60, B1=50, C1=55)
    car = rally.ids["A1"]
    rally.submit_answers(
        {answer_keys.get_encounter_key(car, "forced"): pick_variant("none", "Limpet mine")}
    )
    rally.submit_answers(
        pick_variant(
            {answer_keys.get_encounter_key(car, "forced"): "none"},
            {answer_keys.get_blast_key(car): 4},
        )
    )
    _write_note(campaign, pick_variant)
    return rally


def set_up_mine_after_correction(campaign, pick_variant):
    rally = set_up_mine(campaign, pick_variant)
    rally.close_stage()
    values = {answer_keys.get_speed_key(rally.ids["C1"]): 45}
    correction = Correction(
        rally.stage_state.stage.id, values, note=pick_variant("Misheard", "Lied")
    )
    campaign.execute_command(apply_correction, correction=correction)


def set_up_hidden_road(campaign, pick_variant):
    event_id = random_play.start_sample_event(campaign, "death-race")
    stage_id = get_latest_stage_state(campaign.db, event_id).stage.id
    first = get_stage_state(campaign.db, stage_id).first_open_question
    campaign.execute_command(roll_question, stage_id=stage_id, key=first.key, include_step=True)
    for _ in range(6):
        campaign.execute_command(races.lay_section, stage_id=stage_id)
    road_event = RoadEvent(pick_variant("Oil", "A runaway bus"))
    campaign.execute_command(
        races.plant_event,
        stage_id=stage_id,
        section=pick_variant(14, 17),
        road_event=road_event,
        note=pick_variant("a", "b"),
    )
    _add_private_records(campaign, pick_variant)
    _set_seed(campaign, pick_variant("one", "other"))
    for key, question in get_stage_state(campaign.db, stage_id).context.questions.items():
        if "age" in key and question.value is not None:
            campaign.execute_command(reroll_question, stage_id=stage_id, key=key)
    next_section = get_stage_state(campaign.db, stage_id).first_open_question
    campaign.execute_command(
        roll_question, stage_id=stage_id, key=next_section.key, include_step=True
    )
    _set_seed(campaign, "twins")  # Default names and tracks in dialogs depend on the seed.


def _create_second_stage_scenario(game):
    def set_up_scenario(campaign, pick_variant):
        event_id = random_play.start_sample_event(campaign, game)
        campaign.execute_command(play_stage, event_id=event_id)
        campaign.execute_command(open_stage, event_id=event_id)
        _add_private_records(campaign, pick_variant)
        _set_seed(campaign, pick_variant("one", "other"))

    return set_up_scenario


def _write_note(campaign, pick_variant):
    """Save a private note. It is also the step that a later undo reverts, instead of play."""
    note = Note(
        text=pick_variant("Cheats", "Owes me"), event_id=campaign.db.find_last_row(Event).id
    )
    campaign.execute_command(notes.save_note, note=note)


def _set_seed(campaign, seed):
    """Replace the campaign seed, which determines all future rolls and cards."""

    def update_seed(db):
        db.update_row(db.get_row(CampaignInfo, 1), seed=seed)
        log.write_log_entry(db, "New dice")

    campaign.execute_command(update_seed)


def _set_private_design(campaign, pick_variant, car):
    weapon = Part(pick_variant("Cannon", "Laser"), "weapon", 3, pick_variant(1000, 8000))
    armor = dict.fromkeys(FACES, Armor(pick_variant(20, 47)))
    campaign.execute_command(
        update_vehicle,
        vehicle=car,
        design=replace(car.design, armor=armor, parts=(*car.design.parts, weapon)),
        cost=pick_variant(9000, 31_000),
        weight=pick_variant(3000, 5100),
        stat_line=pick_variant("Compact, cannon front", "Van, laser back"),
    )


def _add_private_records(campaign, pick_variant):
    car = campaign.db.find_rows(Vehicle)[0]
    _set_private_design(campaign, pick_variant, car)
    campaign.execute_command(
        random_tables.roll_dice, dice="2d6", typed_total=pick_variant("3", "11")
    )
    campaign.execute_command(
        notes.save_note, note=Note(text=pick_variant("Kind", "Late"), team_id=car.team_id)
    )
    _write_note(campaign, pick_variant)
    prestige_account = ledger.get_prestige_account(car.driver_id)
    campaign.execute_command(
        teams.adjust_account,
        account=prestige_account,
        amount=1,
        reason=pick_variant("Showmanship", "Pity"),
    )
    private_accounts = [
        get_damage_account(car.id, "front"),
        get_clone_account(car.driver_id, "programmed"),
    ]
    private_accounts += [get_debt_account(car.team_id), ledger.get_cash_account(car.team_id)]
    for account, amount in zip(
        private_accounts, pick_variant((1, 1, 10, 10), (9, 2, 7000, -90_000)), strict=True
    ):
        campaign.execute_command(
            teams.adjust_account,
            account=account,
            amount=amount,
            reason=pick_variant("Fine", "Theft"),
        )


SCENARIOS = {
    "conditions": set_up_unannounced_conditions,
    "announcement undone": set_up_undone_announcement,
    "reveal undone": set_up_undone_reveal,
    "reveal taken back": set_up_cleared_reveal,
    "ended before the reveal": set_up_end_before_reveal,
    "encounter behind a fight": set_up_encounter_after_fight,
    "gift with public ledger": set_up_gift_with_public_ledger,
    "mine": set_up_mine,
    "mine after a correction": set_up_mine_after_correction,
    "death-race": set_up_hidden_road,
    "deaths-chase": _create_second_stage_scenario("deaths-chase"),
    "neon-burn": _create_second_stage_scenario("neon-burn"),
}


def create_campaign_variant(path, scenario, variant_index):
    """Create variant_index (0 or 1) of scenario at path, replacing any previous variant."""
    for old_path in path.parent.glob(f"{path.name}*"):
        old_path.unlink()
    campaign = Campaign.create_file(path, name="Cup", seed="twins")
    campaign.backups.automatic = False

    def pick_variant(*variants):
        return variants[variant_index]

    SCENARIOS[scenario](campaign, pick_variant)
    return campaign
