import pytest

from rallymarshal.campaign import notes
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.roster import careers, teams
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core import ledger
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.games.death_rally.commands import (
    auto_maintenance,
    body_armor,
    characters,
    clones,
    new_teams,
    pending_items,
    roster,
    stock,
)
from rallymarshal.games.death_rally.rules.accounts import (
    get_captive_account,
    get_clone_account,
    get_skill_account,
    get_stock_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.rows import Note
from support.paddock import PaddockDriver, list_pending_types
from support.rallies import RallyDriver


@pytest.fixture
def paddock(campaign):
    return PaddockDriver(campaign)


def kill_character(paddock, character_id, fate=Fate.COMBAT):
    paddock.execute_command(
        characters.record_death, character_id=character_id, fate=fate, cause="A duel"
    )


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({"Driver": 40, "Gunner": 21}, "has 60 points"),
        ({"Driver": 40}, "this has 40"),
        ({"Driver": 30, "driver": 11}, "at most 40"),
    ],
)
def test_character_creation_limits_can_be_overridden(paddock, points, message):
    paddock.execute_command(characters.dismiss_character, character_id=paddock.driver_id)
    with pytest.raises(OverrideRequiredError, match=message):
        paddock.execute_command(
            characters.hire_character, team_id=paddock.team_id, name="Kit", points=points
        )
    kit = paddock.execute_command(
        characters.hire_character,
        team_id=paddock.team_id,
        name="Kit",
        points=points,
        override="A veteran",
    )
    assert sum(characters.get_skill_points(paddock.db, kit).values()) == sum(points.values())
    assert paddock.vehicle.driver_id is None


def test_roster_is_limited_to_six_and_locked_during_rally(paddock, campaign):
    with pytest.raises(OverrideRequiredError, match="at most 6"):
        paddock.execute_command(
            characters.hire_character, team_id=paddock.team_id, name="Kit", points={}
        )
    kill_character(paddock, paddock.support_ids[0])
    rally = RallyDriver(campaign, "A1", 1)
    with pytest.raises(OverrideRequiredError, match="can't hire until"):
        paddock.execute_command(
            characters.hire_character, team_id=paddock.team_id, name="Kit", points={}
        )
    with pytest.raises(OverrideRequiredError, match="dismissed until"):
        paddock.execute_command(characters.dismiss_character, character_id=paddock.gunner_id)
    with pytest.raises(ValidationError, match="still in"):
        paddock.execute_command(teams.set_retired, team_id=paddock.team_id, retired=True)
    paddock.execute_command(play_event, event_id=rally.event_id)
    kit = paddock.execute_command(
        characters.hire_character,
        team_id=paddock.team_id,
        name="Kit",
        points={"Juggling": 40, "Driver": 20},
    )
    assert characters.get_skill_level(paddock.db, kit, "Juggling") == 3


def test_general_points_apply_to_any_skill_except_mechanic(paddock):
    paddock.execute_command(
        teams.adjust_account,
        account=characters.get_general_points_account(paddock.driver_id),
        amount=12,
        reason="Style",
    )
    paddock.execute_command(
        characters.spend_points, character_id=paddock.driver_id, skill="driver", points=10
    )
    assert characters.get_skill_level(paddock.db, paddock.driver_id, "Driver") == 3
    with pytest.raises(ValidationError, match="2 general points"):
        paddock.execute_command(
            characters.spend_points, character_id=paddock.driver_id, skill="Gunner", points=3
        )
    with pytest.raises(OverrideRequiredError, match="Mechanic can't"):
        paddock.execute_command(
            characters.spend_points, character_id=paddock.driver_id, skill="mechanic", points=1
        )
    paddock.set_balance(get_skill_account(paddock.driver_id, "Mechanic"), 100)
    assert characters.get_skill_level(paddock.db, paddock.driver_id, "Mechanic") == 3


@pytest.mark.parametrize(
    ("fate", "loss"), [(Fate.HEROIC, -1), (Fate.COMBAT, -2), (Fate.MUNDANE, -3), (Fate.COWARD, -5)]
)
def test_death_reduces_prestige_and_adds_memorial_record(paddock, fate, loss):
    kill_character(paddock, paddock.driver_id, fate)
    assert paddock.get_balance(ledger.get_prestige_account(paddock.driver_id)) == loss
    assert [(g.character.id, g.cause) for g in careers.list_deaths(paddock.db)] == [
        (paddock.driver_id, "A duel")
    ]


def test_record_death_rejects_racing_character(paddock, campaign):
    RallyDriver(campaign, "A1").play_until_fights(A1=60)
    with pytest.raises(ValidationError, match="out on the stage"):
        kill_character(paddock, paddock.driver_id)


def test_clones_activate_in_order_free_programmed_blank(paddock):
    paddock.execute_command(clones.order_clone, character_id=paddock.driver_id)
    paddock.execute_command(clones.order_clone, character_id=paddock.driver_id)
    paddock.execute_command(clones.program_clone, character_id=paddock.driver_id)
    paddock.set_balance(get_clone_account(paddock.driver_id, "free"), 1)
    assert paddock.cash == 25_000
    for remaining_clones, cash in (
        ({"programmed": 1, "blank": 1}, 25_000),
        ({"blank": 1}, 25_000),
        ({}, 20_000),
    ):
        paddock.execute_command(characters.set_wounds, character_id=paddock.driver_id, wounds=2)
        kill_character(paddock, paddock.driver_id)
        assert list_pending_types(paddock) == ["clone"]
        paddock.execute_command(clones.activate_clone, character_id=paddock.driver_id)
        assert (clones.get_clone_counts(paddock.db, paddock.driver_id), paddock.cash) == (
            remaining_clones,
            cash,
        )
    assert (
        paddock.get_balance(ledger.get_prestige_account(paddock.driver_id)),
        paddock.get_balance(get_wounds_account(paddock.driver_id)),
    ) == (-6, 0)
    assert careers.list_deaths(paddock.db) == []


def test_rally_blocks_clone_order_and_activated_clone_earns_sponsorship(paddock, campaign):
    paddock.execute_command(clones.order_clone, character_id=paddock.gunner_id, programmed=True)
    paddock.set_balance(ledger.get_prestige_account(paddock.gunner_id), 6)
    rally = RallyDriver(campaign, "A1", 1)
    with pytest.raises(OverrideRequiredError, match="No clone can be ordered"):
        paddock.execute_command(clones.order_clone, character_id=paddock.driver_id)
    rally.play_until_fights(A1=60)
    rally.close_stage()
    kill_character(paddock, paddock.gunner_id)
    paddock.execute_command(clones.activate_clone, character_id=paddock.gunner_id)
    paddock.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    assert paddock.cash == 35_000 + 5_000 + (4 + 1) * 5_000 - 25_000


@pytest.mark.parametrize(
    ("prestige", "dead", "ransom"), [(7, 0, 7000), (7, 1, 3500), (-3, 0, 0), (-3, 1, 0)]
)
def test_ransom_depends_on_prestige_and_death(paddock, prestige, dead, ransom):
    for account, amount in (
        (ledger.get_prestige_account, prestige),
        (ledger.get_dead_account, dead),
        (get_captive_account, 1),
    ):
        paddock.set_balance(account(paddock.driver_id), amount)
    assert list_pending_types(paddock) == ["ransom"]
    paddock.execute_command(clones.pay_ransom, character_id=paddock.driver_id)
    assert (paddock.cash, list_pending_types(paddock)) == (50_000 - ransom, [])


def test_refused_ransom_requires_programmed_clone_and_costs_prestige(paddock):
    for character_id in (paddock.driver_id, paddock.gunner_id):
        paddock.execute_command(
            clones.order_clone,
            character_id=character_id,
            programmed=character_id == paddock.driver_id,
        )
        paddock.set_balance(get_captive_account(character_id), 1)
        paddock.execute_command(clones.refuse_ransom, character_id=character_id)
    with pytest.raises(ValidationError, match="without the body"):
        paddock.execute_command(clones.activate_clone, character_id=paddock.gunner_id)
    paddock.execute_command(clones.activate_clone, character_id=paddock.driver_id)
    assert (paddock.get_balance(ledger.get_prestige_account(paddock.driver_id)), paddock.cash) == (
        -5,
        25_000,
    )
    assert [death_record.character.id for death_record in careers.list_deaths(paddock.db)] == [
        paddock.gunner_id
    ]


def test_empty_driver_seat_is_pending_until_filled(paddock, campaign):
    RallyDriver(campaign, "A1")
    kill_character(paddock, paddock.driver_id)
    assert list_pending_types(paddock) == ["seat"]
    paddock.execute_command(
        characters.assign_seat,
        character_id=paddock.gunner_id,
        vehicle_id=paddock.vehicle_id,
        drives=True,
    )
    assert (list_pending_types(paddock), paddock.vehicle.driver_id, paddock.vehicle.gunner_id) == (
        [],
        paddock.gunner_id,
        None,
    )


def test_career_lists_only_raced_events_and_persists_after_retirement(paddock, campaign):
    rally = RallyDriver(campaign, "A1", 1)
    paddock.execute_command(
        roster.change_seats,
        vehicle_id=paddock.vehicle_id,
        driver_id=paddock.driver_id,
        gunner_id=paddock.support_ids[0],
    )
    rally.play_until_fights(A1=60)
    rally.close_stage()
    paddock.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    paddock.execute_command(teams.set_retired, team_id=paddock.team_id, retired=True)
    assert teams.get_active_teams(paddock.db) == ()
    assert [
        career_entry.entrant.position
        for career_entry in careers.list_team_career(paddock.db, paddock.team_id)
    ] == [1]
    event_counts = [
        len(careers.list_character_career(paddock.db, character_id))
        for character_id in (paddock.driver_id, paddock.gunner_id, paddock.support_ids[0])
    ]
    assert event_counts == [1, 0, 1]


def test_note_persists_after_its_stage_is_deleted(paddock, campaign):
    rally = RallyDriver(campaign, "A1")
    paddock.execute_command(
        notes.save_note, note=Note(text=" Bribed ", event_id=rally.event_id, stage_number=1)
    )
    paddock.execute_command(lifecycle.end_event, event_id=rally.event_id)
    (note,) = paddock.db.find_rows(Note)
    assert (note.text, notes.format_note_subject(paddock.db, note)) == (
        "Bribed",
        "Custom rally, stage 1",
    )
    paddock.execute_command(notes.save_note, note=Note(id=note.id, text=""))
    assert paddock.db.find_rows(Note) == ()


def test_seating_knocked_out_character_requires_override_and_is_pending(paddock, campaign):
    RallyDriver(campaign, "A1")
    paddock.set_balance(get_wounds_account(paddock.support_ids[0]), 2)
    seat = {
        "character_id": paddock.support_ids[0],
        "vehicle_id": paddock.vehicle_id,
        "drives": True,
    }
    with pytest.raises(OverrideRequiredError, match="Knocked out"):
        paddock.execute_command(characters.assign_seat, **seat)
    kill_character(paddock, paddock.driver_id)
    paddock.execute_command(auto_maintenance.fill_seats, paddock.team_id)
    assert (paddock.vehicle.driver_id, list_pending_types(paddock)) == (paddock.support_ids[1], [])
    paddock.execute_command(characters.assign_seat, **seat, override="Smelling salts")
    assert [item.text.split(" is ")[1] for item in list_pending_items(paddock.db)] == [
        "knocked out, in A1"
    ]


def test_body_armor_damage_persists_until_destruction(paddock):
    for part in body_armor.list_suits_for_sale(paddock.db):
        paddock.execute_command(stock.buy_spares, team_id=paddock.team_id, part=part)
    paddock.execute_command(
        body_armor.equip_suit, character_id=paddock.driver_id, spare="Improved Body Armor"
    )
    assert (
        paddock.execute_command(body_armor.apply_suit_hits, character_id=paddock.driver_id, hits=2)
        == 0
    )
    paddock.execute_command(
        body_armor.equip_suit, character_id=paddock.driver_id, spare="Body armor"
    )
    assert (paddock.cash, stock.get_stock_counts(paddock.db, paddock.team_id)) == (
        48_250,
        {"Improved Body Armor (2 hits)": 1},
    )
    assert (
        paddock.execute_command(body_armor.apply_suit_hits, character_id=paddock.driver_id, hits=4)
        == 1
    )
    assert body_armor.get_worn_suit(paddock.db, paddock.driver_id) is None
    with pytest.raises(ValidationError, match="no body armor called"):
        paddock.execute_command(
            body_armor.equip_suit, character_id=paddock.driver_id, spare="Body armor"
        )


@pytest.mark.parametrize(
    ("command", "stock_count"), [(characters.dismiss_character, 1), (clones.refuse_ransom, 0)]
)
def test_armor_returns_to_stock_on_dismissal_but_not_on_refused_ransom(
    paddock, command, stock_count
):
    paddock.set_balance(
        get_stock_account(paddock.team_id, "Improved Body Armor"), 1
    )  # As the Yellow Jersey gives it.
    paddock.execute_command(
        body_armor.equip_suit, character_id=paddock.driver_id, spare="Improved Body Armor"
    )
    paddock.set_balance(get_captive_account(paddock.driver_id), 1 - stock_count)
    paddock.execute_command(command, character_id=paddock.driver_id)
    assert body_armor.get_worn_suit(paddock.db, paddock.driver_id) is None
    assert sum(stock.get_stock_counts(paddock.db, paddock.team_id).values()) == stock_count


def test_settlement_warning_counts_only_entered_teams_clones_and_ransoms(paddock, campaign):
    other_paddock = PaddockDriver(campaign, name="B")
    for team in (paddock, other_paddock):
        team.execute_command(clones.order_clone, character_id=team.driver_id)
    event_id = RallyDriver(campaign, "A1").event_id
    kill_character(other_paddock, other_paddock.driver_id)
    kill_character(paddock, paddock.support_ids[0])
    assert pending_items.format_settlement_warning(paddock.db, event_id) == ""
    kill_character(paddock, paddock.driver_id)
    paddock.set_balance(get_captive_account(paddock.gunner_id), 1)
    assert pending_items.format_settlement_warning(paddock.db, event_id) == "2 clones or ransoms"
    paddock.execute_command(clones.activate_clone, character_id=paddock.driver_id)
    assert pending_items.format_settlement_warning(paddock.db, event_id) == "1 clone or ransom"


def test_suit_purchase_equip_and_hits_are_one_undo_step(paddock, campaign):
    suit = next(
        part for part in body_armor.list_suits_for_sale(paddock.db) if part.name == "Body armor"
    )
    assert (
        paddock.execute_command(
            body_armor.update_body_armor, character_id=paddock.driver_id, suit=suit, hits=2
        )
        == 0
    )
    assert (paddock.cash, body_armor.get_worn_suit(paddock.db, paddock.driver_id).hits) == (
        49_750,
        2,
    )
    campaign.undo_step()
    assert (paddock.cash, body_armor.get_worn_suit(paddock.db, paddock.driver_id)) == (50_000, None)


def test_point_award_rolls_back_when_spending_is_rejected(paddock):
    award = {"character_id": paddock.driver_id, "given": 5, "skill": "Gunner"}
    with pytest.raises(ValidationError, match="5 general points"):
        paddock.execute_command(characters.award_points, spent=6, **award)
    paddock.execute_command(characters.award_points, spent=2, **award)
    assert paddock.get_balance(characters.get_general_points_account(paddock.driver_id)) == 3


def test_generated_character_names_are_unique(campaign):
    for _ in range(20):
        campaign.execute_command(new_teams.add_sample_team)
    assert len(new_teams.get_used_character_names(campaign.db)) == 120


def test_referee_team_replaces_knocked_out_driver(campaign):
    team = campaign.execute_command(new_teams.add_sample_team, style="balanced")
    car = teams.get_team_vehicles(campaign.db, team)[0]
    campaign.execute_command(characters.set_wounds, character_id=car.driver_id, wounds=2)
    campaign.execute_command(auto_maintenance.fill_seats, team)
    assert teams.get_team_vehicles(campaign.db, team)[0].driver_id not in (None, car.driver_id)
