"""The commands between stages. Each entry makes a command's arguments from a Picks."""

import datetime
import json

from msgspec.structs import replace

from rallymarshal.campaign import notes
from rallymarshal.campaign.events import dates, prizes
from rallymarshal.campaign.extensions import ADAPTERS, get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import deletion, teams
from rallymarshal.campaign.rules import house_rule_edits, house_rules, random_tables
from rallymarshal.campaign.rules.versions import get_active_rules, set_house_rule
from rallymarshal.campaign.views import season
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import FACES, Part, VehicleKind
from rallymarshal.core import ledger
from rallymarshal.core.dice import DiceSum
from rallymarshal.core.progress import ignore_progress
from rallymarshal.core.random_tables import DiceTable, TableEntry
from rallymarshal.games.death_rally.commands import (
    body_armor,
    characters,
    clones,
    conversions,
    custom_parts,
    designs,
    event_terms,
    garage,
    hits,
    loans,
    new_teams,
    pending_items,
    pit_jobs,
    pit_plan,
    pit_stop,
    pit_suggestions,
    rallies,
    referee_teams,
    refits,
    roster,
    shop,
    stock,
)
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_kills_account,
    get_skill_account,
)
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.games.neon_burn.commands import tracks
from rallymarshal.games.neon_burn.rules.tables import Rules as BurnRules
from rallymarshal.importers import import_kinds
from rallymarshal.importers.house_rules import FORMAT_ID, FORMAT_VERSION
from rallymarshal.importers.service import get_importers
from rallymarshal.importers.sources import ImportSource
from rallymarshal.storage.rows import Balance, Note, RandomTable, SavedDesign, Spare, Team, Vehicle
from support import importing
from support.paddock import DESIGN
from support.shop import ARMED_BADGER, BADGER

DESIGNS = BADGER, ARMED_BADGER, replace(BADGER, plastic_type_id="fireproof", plant_id="large")
SUIT = Part("Body armor", "body armor", 3, 250)
PARTS = (*DESIGN.parts, Part("Solid", "tire", 12, 500), Part("Radar", price=2500), SUIT)
SKILLS = (skills.GUNNER, skills.MECHANIC, skills.get_driving_skill(VehicleKind.CAR))
TABLE_WITH_GAP = DiceTable(DiceSum(1), (TableEntry(1, 2, "Sun"), TableEntry(4, 6, "Rain")))
IMPORT_CONTENTS = {
    "results": importing.TIMES_CSV,
    "roster": importing.ROSTER_CSV,
    "vehicle": importing.HORNET_STAT_BLOCK,
    "rules": json.dumps(
        {
            "format": FORMAT_ID,
            "version": FORMAT_VERSION,
            "rules": [{"game": Rules.game, "path": "night.dh", "value": 6}],
        }
    ),
    "table": "2-7|Sheep\n8-12|Toll",
}


def run_import(db, *, kind, choices):
    source = ImportSource("Old rally.csv", IMPORT_CONTENTS[kind].encode())
    get_importers()[kind].prepare_import(db, source, choices, ignore_progress).run_import(
        db, ignore_progress
    )


def _build_import_args(picker):
    choices = import_kinds.ImportOptions(
        team=picker.pick_row(Team).name,
        override=picker.pick_override(),
        stages=picker.pick_from(None, 3),
        goes_on=picker.pick_bool(0.5),
        paid=picker.pick_bool(0.2),
        pay=picker.pick_bool(0.3),
        encounters=picker.pick_bool(0.5),
    )
    return {"kind": picker.pick_item(IMPORT_CONTENTS), "choices": choices}


def _pick_account(picker):
    character_id = picker.pick_character_id()
    team_accounts = (
        ledger.get_cash_account(picker.pick_team_id()),
        get_debt_account(picker.pick_team_id()),
        get_arrears_account(picker.pick_team_id()),
    )
    return picker.pick_from(
        *team_accounts,
        ledger.get_prestige_account(character_id),
        get_kills_account(character_id),
        get_skill_account(character_id, picker.pick_item(SKILLS)),
        characters.get_general_points_account(character_id),
    )


def _pick_existing_account(picker):
    account = postings.to_account(picker.pick_row(Balance))
    return account if account.kind in ("cash", "prestige", "owed") else _pick_account(picker)


def _create_vehicle(picker):
    kind = picker.pick_item(VehicleKind)
    return Vehicle(
        team_id=picker.pick_team_id(),
        name=picker.pick_name(),
        kind=kind,
        hc=picker.pick_from(None, 2, 3),
        cost=9000,
    )


def _pick_edited_vehicle(picker):
    change = picker.pick_from(
        {"design": DESIGN, "tracked": True},
        {"tracked": False},
        {"hc": picker.pick_from(None, 0, 5)},
        {"name": picker.pick_name()},
        {"kind": picker.pick_item(VehicleKind), "tracked": picker.pick_bool()},
        {"top_speed": 50.0, "earth_station": True},
    )
    return (
        replace(picker.pick_row(Vehicle), **change)
        if picker.pick_bool()
        else _create_vehicle(picker)
    )


def _build_seat_args(picker):
    vehicle = picker.pick_row(Vehicle)
    crew = [
        None,
        *(character.id for character in teams.get_living_characters(picker.db, (vehicle.team_id,))),
    ]
    return {
        "vehicle_id": vehicle.id,
        "driver_id": picker.pick_item(crew),
        "gunner_id": picker.pick_item(crew),
    }


def _build_damage_args(picker):
    vehicle = picker.pick_row(Vehicle, tracked=True).id
    component_names = picker.pick_sample(garage.get_components(picker.db, vehicle))
    return {
        "vehicle_id": vehicle,
        "damage": {name: picker.pick_from(1, 4, 30) for name in component_names},
    }


def _build_hit_args(picker):
    vehicle_id = picker.pick_vehicle_id()
    names = picker.pick_sample([*garage.get_components(picker.db, vehicle_id), "driver", "gunner"])
    return {
        "vehicle_id": vehicle_id,
        "entries": [(name, picker.pick_from(-1, 1, 4, 30)) for name in names],
        "damage_type": picker.pick_from(None, *DamageType),
        "dice_faces": [(6, 5)] * picker.pick_from(0, 4),
    }


def _build_placement_args(picker):
    items = pending_items.list_pending_paddock_items(picker.db)
    item = picker.pick_item(item for item in items if item.kind == pending_items.DAMAGE)
    names = [*garage.list_damage_targets(picker.db, item.vehicle_id)[1], "driver", "gunner"]
    entries = [(name, picker.pick_from(1, 3)) for name in picker.pick_sample(names, 0, 2)]
    return {"account": item.account, "entries": entries}


def _build_job_args(picker):
    vehicle = picker.pick_row(Vehicle, tracked=True)
    spares = [
        "",
        *(spare.name for spare in picker.db.find_rows(Spare.Filter(team_id=vehicle.team_id))),
    ]
    item = picker.pick_item(garage.get_components(picker.db, vehicle.id))
    job = pit_jobs.PitJob(
        picker.pick_item(pit_jobs.JobType),
        vehicle.id,
        item,
        picker.pick_item(spares),
        picker.pick_item(FACES),
        2,
        picker.pick_item(PARTS),
    )
    suggested_jobs = [job for job, _ in pit_suggestions.list_suggested_jobs(picker.db, vehicle.id)]
    mechanics = [
        c.id
        for c in picker.pick_sample(
            teams.get_living_characters(picker.db, (vehicle.team_id,)), 1, 2
        )
    ]
    return {
        "job": picker.pick_item([job, *suggested_jobs[:2]]),
        "mechanics": mechanics,
        "override": picker.pick_override(),
    }


def _build_sale_args(picker):
    spare = picker.pick_row(Spare)
    return {
        "team_id": spare.team_id,
        "name": spare.name,
        "number": picker.pick_from(1, 2),
        "price": picker.pick_from(None, 50),
    }


def _build_reprisal_args(picker):
    team = picker.pick_team_id()
    return {"team_id": team, "reprisal": picker.pick_item(loans.list_reprisals(picker.db, team))}


def _pick_rule_section(picker, *, tables_only=False):
    rules_type = picker.pick_from(Rules, *house_rules.get_rulebook_types().values())
    sections = house_rules.build_sections(picker.db, rules_type)
    return rules_type, picker.pick_item(
        s for s in sections if s.rows and (s.is_table or not tables_only)
    )


def _build_house_rule_args(picker):
    rules_type, section = _pick_rule_section(picker)
    setting = picker.pick_item(picker.pick_item(section.rows))
    value = setting.value
    if isinstance(value, bool):
        value = not value
    elif isinstance(value, int | float):
        value = picker.pick_from(0, 1, value - 1, value + 1, value * 2)
    elif isinstance(value, str):
        value = picker.pick_name()
    return {"rules_type": rules_type, "path": setting.path, "value": value}


def _build_switch_args(picker):
    rules_type = get_adapter(picker.pick_item(ADAPTERS)).game.rules_type
    switches = get_active_rules(picker.db, rules_type).switches
    path = f"switches.{picker.pick_item(switches.__struct_fields__)}"
    return {"rules_type": rules_type, "path": path, "value": picker.pick_from(True, False, None)}


def _build_table_row_args(picker):
    rules_type, section = _pick_rule_section(picker, tables_only=True)
    return {"rules_type": rules_type, "path": picker.pick_item(section.rows)[0].path[:-1]}


def _build_restore_args(picker):
    rules_type, section = _pick_rule_section(picker)
    return {"rules_type": rules_type, "path": section.path[:1]}


def _create_character_args_builder(account_type="", *, with_override=True, **choices):
    def build_arguments(picker):
        values_by_name = {name: picker.pick_item(values) for name, values in choices.items()}
        return dict(character_id=picker.pick_character_id(account_type), **values_by_name) | (
            {"override": picker.pick_override()} if with_override else {}
        )

    return build_arguments


PADDOCK_COMMANDS = {
    run_import: _build_import_args,
    conversions.convert_vehicle: lambda picker: {"vehicle_id": picker.pick_row(Vehicle).id},
    custom_parts.add_custom_part: lambda picker: {
        "name": picker.pick_name(),
        "figures": picker.pick_from({"cost": 700}, {"family": "gun", "damage": "2d6", "shots": 5}),
    },
    referee_teams.add_referee_team: lambda picker: {"kind": picker.pick_item(VehicleKind)},
    teams.create_team: lambda picker: {"name": picker.pick_name()},
    teams.edit_team: lambda picker: {
        "team_id": picker.pick_team_id(),
        "name": picker.pick_name(),
        "colour": "#336699",
        "style": picker.pick_from("", *teams.STYLES),
        "is_ledger_public": picker.pick_bool(),
    },
    teams.set_retired: lambda picker: {
        "team_id": picker.pick_team_id(),
        "retired": picker.pick_bool(0.4),
    },
    teams.rename_character: lambda picker: {
        "character_id": picker.pick_character_id(),
        "name": picker.pick_name(),
    },
    teams.adjust_account: lambda picker: {
        "account": _pick_existing_account(picker),
        "amount": picker.pick_from(-9000, -3, 30, 9000),
        "reason": "Why",
    },
    teams.set_opening_balances: lambda picker: {
        "balances": {_pick_account(picker): picker.pick_from(0, 40, 50_000)}
    },
    new_teams.add_quick_team: lambda picker: {
        "name": picker.pick_name(),
        "cash": 20_000,
        "cars": [new_teams.QuickCar(picker.pick_name(), 3, gunner=picker.pick_bool())],
    },
    new_teams.add_sample_team: lambda picker: {
        "kind": picker.pick_item(VehicleKind),
        "style": picker.pick_from("", *teams.STYLES),
    },
    new_teams.add_character: lambda picker: {
        "team_id": picker.pick_team_id(),
        "name": picker.pick_name(),
        "points": {picker.pick_item(SKILLS): 10},
    },
    roster.save_vehicle: lambda picker: {
        "vehicle": _pick_edited_vehicle(picker),
        "override": picker.pick_override(),
    },
    roster.change_seats: _build_seat_args,
    characters.hire_character: lambda picker: {
        "team_id": picker.pick_team_id(),
        "name": picker.pick_name(),
        "points": {picker.pick_item(SKILLS): 20},
        "override": picker.pick_override(),
    },
    characters.dismiss_character: _create_character_args_builder(),
    characters.assign_seat: lambda picker: {
        "character_id": picker.pick_character_id(),
        "vehicle_id": picker.pick_vehicle_id(),
        "drives": picker.pick_bool(),
    },
    characters.spend_points: _create_character_args_builder(
        characters.get_general_points_account(0).kind, skill=SKILLS, points=(1, 2)
    ),
    characters.award_points: _create_character_args_builder(
        given=(None, 5), spent=(None, 2), skill=SKILLS
    ),
    body_armor.update_body_armor: _create_character_args_builder(
        suit=(None, "", SUIT), hits=(0, 1, 4)
    ),
    characters.set_wounds: _create_character_args_builder(with_override=False, wounds=(0, 1, 2, 3)),
    characters.record_death: _create_character_args_builder(
        with_override=False, fate=(Fate.HEROIC, Fate.MUNDANE, Fate.COWARD)
    ),
    characters.revert_death: _create_character_args_builder(
        "dead", with_override=False, reason=("A slip",), prestige=(0, 2)
    ),
    body_armor.equip_suit: _create_character_args_builder(
        with_override=False, spare=("", SUIT.name, SUIT.name)
    ),
    body_armor.apply_suit_hits: _create_character_args_builder(
        "worn", with_override=False, hits=(1, 4)
    ),
    deletion.remove_team: lambda picker: {"team_id": picker.pick_team_id()},
    deletion.remove_vehicle: lambda picker: {
        "vehicle_id": picker.pick_vehicle_id(),
        "refund": picker.pick_from(0, 4000),
    },
    clones.order_clone: _create_character_args_builder(
        programmed=(True, True, False), cost=(None, 0)
    ),
    clones.program_clone: _create_character_args_builder("clone"),
    clones.activate_clone: _create_character_args_builder("dead"),
    clones.destroy_clone: _create_character_args_builder(
        "clone", with_override=False, state=("blank", "programmed", "free")
    ),
    clones.pay_ransom: _create_character_args_builder("captive"),
    clones.refuse_ransom: _create_character_args_builder("captive", with_override=False),
    garage.apply_damage: _build_damage_args,
    hits.apply_hits: _build_hit_args,
    hits.place_damage: _build_placement_args,
    garage.save_part: lambda picker: {
        "vehicle_id": picker.pick_vehicle_id(),
        "part": picker.pick_from(None, *PARTS),
        "old_name": picker.pick_from("", "MG"),
    },
    garage.buy_vehicle: lambda picker: {
        "vehicle": _create_vehicle(picker),
        "cost": 4000,
        "override": picker.pick_override(),
    },
    garage.sell_vehicle: lambda picker: {
        "vehicle_id": picker.pick_vehicle_id(),
        "price": picker.pick_from(None, 1000),
    },
    stock.buy_spares: lambda picker: {
        "team_id": picker.pick_team_id(),
        "part": picker.pick_item(PARTS),
        "number": picker.pick_from(1, 4),
        "override": picker.pick_override(),
    },
    shop.buy_design: lambda picker: {
        "team_id": picker.pick_team_id(),
        "design": picker.pick_item(DESIGNS),
        "is_paid": picker.pick_bool(),
        "override": picker.pick_override(),
    },
    shop.buy_offer: lambda picker: {
        "team_id": picker.pick_team_id(),
        "offer": picker.pick_item(shop.list_offers(designs.get_catalog(picker.db))),
        "override": picker.pick_override(),
    },
    refits.order_refit: lambda picker: {
        "vehicle_id": picker.pick_row(Vehicle, tracked=True).id,
        "design": picker.pick_item(DESIGNS),
        "override": picker.pick_override(),
    },
    refits.cancel_refit: lambda picker: {"vehicle_id": picker.pick_row(Vehicle, tracked=True).id},
    pit_plan.perform_all_jobs: lambda picker: {
        "team_id": picker.pick_team_id(),
        "replaces_worn_tires": picker.pick_bool(),
    },
    designs.save_design: lambda picker: {"design": replace(BADGER, name=picker.pick_name())},
    designs.delete_saved_design: lambda picker: {
        "saved_design_id": picker.pick_row(SavedDesign).id
    },
    stock.sell_spares: _build_sale_args,
    pit_stop.perform_job: _build_job_args,
    pit_stop.record_quick_transaction: lambda picker: {
        "team_id": picker.pick_team_id(),
        "text": picker.pick_from("-1200 tires", "+500", "x"),
    },
    loans.repay_loan: lambda picker: {
        "team_id": picker.pick_team_id(),
        "amount": picker.pick_from(1, 5000, 10**6),
    },
    loans.apply_reprisal: _build_reprisal_args,
    notes.save_note: lambda picker: {
        "note": Note(text=picker.pick_name(), team_id=picker.pick_team_id())
        if picker.pick_bool()
        else replace(picker.pick_row(Note), text=picker.pick_name())
    },
    season.start_season: lambda picker: {"name": picker.pick_name()},
    dates.set_event_date: lambda picker: {
        "event_id": picker.pick_event().id,
        "day": picker.pick_from(None, datetime.date(2036, 2, 29)),
    },
    prizes.set_prizes: lambda picker: {
        "event_id": picker.pick_event().id,
        "prizes": [prizes.Prize(900, 2), prizes.Prize(300)][: picker.pick_from(0, 1, 2)],
    },
    set_house_rule: _build_switch_args,
    house_rule_edits.edit_setting: _build_house_rule_args,
    house_rule_edits.duplicate_row: lambda picker: (
        _build_table_row_args(picker) | {"name": picker.pick_name()}
    ),
    house_rule_edits.remove_row: _build_table_row_args,
    house_rule_edits.restore_default: _build_restore_args,
    event_terms.save_event: lambda picker: {
        "plan": replace(rallies.create_custom_plan(stage_count=2), name=picker.pick_name())
    },
    event_terms.remove_custom_event: lambda picker: {
        "event_key": picker.pick_item(get_active_rules(picker.db, Rules).events)
    },
    tracks.save_track: lambda picker: {
        "track": replace(tracks.roll_track(picker.db), name=picker.pick_name())
    },
    tracks.remove_track: lambda picker: {
        "track_id": picker.pick_item(get_active_rules(picker.db, BurnRules).tracks)
    },
    random_tables.add_table: lambda picker: {"name": picker.pick_name(), "table": TABLE_WITH_GAP},
    random_tables.repair_table: lambda picker: {"table_id": picker.pick_row(RandomTable).id},
    random_tables.remove_table: lambda picker: {"table_id": picker.pick_row(RandomTable).id},
    random_tables.roll_table: lambda picker: {
        "table_id": picker.pick_row(RandomTable).id,
        "typed_total": picker.pick_from("", "3"),
        "public": picker.pick_bool(),
    },
    random_tables.roll_dice: lambda picker: {
        "dice": picker.pick_from("2d6", "d0"),
        "typed_total": picker.pick_from("", "7"),
    },
}
