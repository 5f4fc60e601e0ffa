import pytest
from msgspec.structs import replace

from rallymarshal.analysis.simulation import simulate_events
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.commands import event_terms, fights, rallies
from rallymarshal.games.death_rally.rules import answer_keys, conditions
from rallymarshal.games.death_rally.rules.accounts import get_clone_account, get_stock_account
from rallymarshal.games.death_rally.rules.event_tables import EntryLimit, EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Event, EventState, LogEntry, Vehicle
from support.rallies import RallyDriver, set_house_rule
from support.stages import get_crew_ids, get_crew_prestige, get_member_ids

RULES = load_rules(Rules)
EVENTS = RULES.events
GAS_REMINDER = "Gas engines are illegal on European roads, except at unofficial events."


def get_stock_count(rally, car, item):
    return rally.get_balance(get_stock_account(rally.get_vehicle(car).team_id, item))


@pytest.mark.parametrize(
    ("event_key", "car_count", "cycle_count", "expected_violation"),
    [
        ("paris-dakar", 2, 0, ""),
        ("paris-dakar", 1, 2, ""),
        (
            "paris-dakar",
            2,
            1,
            "A enters 2 cars and 1 cycle; Paris-Dakar allows 2 cars, or 1 car and 2 cycles.",
        ),
        ("munich-stockholm", 1, 1, ""),
        ("munich-stockholm", 3, 0, "A enters 3 cars; the usual limit is 2."),
        ("dublin-athens", 2, 4, ""),
        ("death-de-france", 0, 2, ""),
        ("death-de-france", 1, 0, "A enters 1 car; Death de France allows 2 cycles."),
    ],
)
def test_entry_limits_are_validated_per_event(
    event_key, car_count, cycle_count, expected_violation
):
    kinds = [VehicleKind.CAR] * car_count + [VehicleKind.CYCLE] * cycle_count
    vehicles = [Vehicle(team_id=1, name="V", kind=kind, driver_id=1) for kind in kinds]
    assert (
        event_terms.find_entry_violation(RULES, EVENTS[event_key], "A", vehicles)
        == expected_violation
    )


def test_open_entry_requires_crewed_vehicles():
    uncrewed = [Vehicle(team_id=1, name="Spare")]
    violation = event_terms.find_entry_violation(RULES, EVENTS["dublin-athens"], "A", uncrewed)
    assert violation == "A enters more than it can crew: Spare."


def test_entry_limit_override_is_logged(campaign):
    plan = EVENTS["death-de-france"]
    with pytest.raises(OverrideRequiredError, match="allows 2 cycles"):
        RallyDriver(campaign, "A1", plan=plan)
    campaign.execute_command(rallies.start_rally, plan=plan, vehicle_ids=[1], override="No bikes")
    assert any(entry.text.endswith("Reason: No bikes") for entry in campaign.db.find_rows(LogEntry))


def test_munich_stockholm_gives_each_team_one_thundercat(campaign):
    rally = RallyDriver(campaign, "A1 A2 B1", plan=EVENTS["munich-stockholm"])
    assert [get_stock_count(rally, car, "Thundercat power plant") for car in ("A1", "B1")] == [1, 1]


def test_bombard_rac_free_clones_expire_on_settlement(campaign):
    rally = RallyDriver(campaign, "A1 B1", plan=EVENTS["bombard-rac"])
    clone_accounts = [get_clone_account(member, "free") for member in get_member_ids(rally, "A1")]
    campaign.execute_command(
        teams.adjust_account, account=clone_accounts[0], amount=-1, reason="Used"
    )
    campaign.execute_command(lifecycle.end_event, event_id=rally.event_id)
    assert [rally.get_balance(account) for account in clone_accounts] == [0, 1, 1, 1, 1, 1]
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    assert [rally.get_balance(account) for account in clone_accounts] == [0] * 6


@pytest.mark.parametrize(
    ("event_key", "stage_number", "reminders"),
    [
        ("bombard-rac", 3, [GAS_REMINDER]),
        ("bombard-rac", 4, ["Night: light intensifiers or infrared help.", GAS_REMINDER]),
        ("paris-dakar", 1, []),
        ("munich-stockholm", 1, [GAS_REMINDER, "Few drive below 100 mph here."]),
        (
            "dublin-athens",
            14,
            [
                GAS_REMINDER,
                "Gatecrashing duellists are common here.",
                "Home fans may join a fight for their hero.",
            ],
        ),
    ],
)
def test_reminders_match_event_and_stage(campaign, event_key, stage_number, reminders):
    plan = EVENTS[event_key]
    rally = RallyDriver(campaign, "A1", plan=replace(plan, stages=plan.stages[stage_number - 1 :]))
    rally.announce_conditions()
    assert conditions.list_reminders(rally.result.conditions) == reminders


def test_salvage_requires_wreck_and_is_added_after_yields(campaign):
    rally = RallyDriver(campaign, plan=EVENTS["dublin-athens"])
    rally.play_until_fights(A1=60, B1=60, C1=60)
    with pytest.raises(ValidationError, match="no question with key 'salvage/1'"):
        rally.submit_answers({answer_keys.get_salvage_key(1): 15})
    rally.run_stage_command(fights.toggle_wrecked, fight_id="1-2-3", car=3)
    rally.run_stage_command(fights.update_outcome, fight_id="1-2-3", car=2, yields_to=1)
    with pytest.raises(ValidationError, match="enter 15 to"):
        rally.submit_answers({answer_keys.get_salvage_key(1): 14})
    rally.submit_answers({answer_keys.get_salvage_key(1): 15})
    rally.close_stage()
    assert rally.get_standings() == [("B1", 1, 3660), ("A1", 2, 4500), ("C1", 3, 7200)]


def test_only_dublin_athens_allows_salvage(campaign):
    assert [key for key, plan in EVENTS.items() if plan.salvage] == ["dublin-athens"]
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=60, C1=60)
    rally.run_stage_command(fights.toggle_wrecked, fight_id="1-2-3", car=3)
    assert answer_keys.get_salvage_key(1) not in rally.stage_state.context.questions


@pytest.mark.parametrize(
    ("for_stage_winner", "expected_prestige", "suit_counts"),
    [(False, [4, 0], [2, 0]), (True, [3, 1], [1, 1])],
)
def test_yellow_jersey_goes_to_leader_or_stage_winner(
    campaign, for_stage_winner, expected_prestige, suit_counts
):
    set_house_rule(campaign, "switches.jersey_for_stage_winner", for_stage_winner)
    rally = RallyDriver(campaign, "A1 B1", plan=replace(EVENTS["death-de-france"], entries=()))
    for speeds in ({"A1": 90, "B1": 60}, {"A1": 60, "B1": 61}):
        rally.play_until_fights(**speeds)
        rally.close_stage()
    assert [get_crew_prestige(rally, car)[0] for car in ("A1", "B1")] == expected_prestige
    assert [
        get_stock_count(rally, car, "Improved Body Armor") for car in ("A1", "B1")
    ] == suit_counts


def test_dead_leader_receives_no_jersey(campaign):
    rally = RallyDriver(campaign, "A1 B1", plan=replace(EVENTS["death-de-france"], entries=()))
    rally.play_until_fights(A1=90, B1=60)
    rally.run_stage_command(fights.set_fates, fates={get_crew_ids(rally, "A1")[0]: Fate.HEROIC})
    rally.close_stage()
    assert (rally.result.jersey, get_stock_count(rally, "A1", "Improved Body Armor")) == ((), 0)


def test_event_plan_is_saved_as_house_rule_and_can_be_deleted(campaign):
    def get_plans():
        return get_active_rules(campaign.db, Rules).events

    plan = EventPlan("St. Ives 2.0", (StagePlan(miles=12.5, road="Off-road"),))
    assert campaign.execute_command(event_terms.save_event, plan=plan) == "st-ives-2-0"
    assert (
        campaign.execute_command(event_terms.save_event, plan=replace(plan, name="St Ives 2 0"))
        == "st-ives-2-0-2"
    )
    assert get_plans()["st-ives-2-0"] == plan
    with pytest.raises(ValidationError, match="already an event called"):
        campaign.execute_command(event_terms.save_event, plan=plan)
    with pytest.raises(ValidationError, match="Stage 1: “Ice” isn't temperate weather"):
        campaign.execute_command(
            event_terms.save_event, plan=EventPlan("X", (StagePlan(weather="Ice"),))
        )
    campaign.execute_command(event_terms.remove_custom_event, event_key="st-ives-2-0")
    assert "st-ives-2-0" not in get_plans()


def test_entry_limits_are_parsed_from_text():
    assert event_terms.parse_limits("2 cars, or 1 car and 2 cycles") == (
        EntryLimit(2),
        EntryLimit(1, 2),
    )
    assert event_terms.parse_limits(" ") == ()
    with pytest.raises(ValidationError, match="“2 trucks” isn't an entry limit"):
        event_terms.parse_limits("2 trucks")


@pytest.mark.parametrize("event_key", EVENTS)
def test_simulation_completes_each_event(tmp_path, event_key):
    for campaign, event_id in simulate_events(
        tmp_path / "s.rally", event_key=event_key, team_count=2, event_count=1, seed=5
    ):
        assert campaign.db.get_row(Event, event_id).state is EventState.SETTLED
        assert not any(
            entry.text.startswith("Override: ") and "allows" in entry.text
            for entry in campaign.db.find_rows(LogEntry)
        )
        assert audit_campaign(campaign.db) == []
