"""Event terms: entry limits, entry gifts and custom events."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance, post_action, sum_event_changes
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules.versions import get_active_rules, set_house_rule
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core import rule_tables
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ledger import Posting
from rallymarshal.core.text import clean_name, clean_text, create_id, format_count, join_names
from rallymarshal.games.death_rally.rules.accounts import get_clone_account, get_stock_account
from rallymarshal.games.death_rally.rules.event_tables import EntryLimit, EventPlan
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, HouseRule, Vehicle
lazy from rallymarshal.games.death_rally.commands import clones


def describe_limits(limits: Sequence[EntryLimit]) -> str:
    def describe_limit(limit: EntryLimit) -> str:
        counts = ((limit.cars, "car"), (limit.cycles, "cycle"))
        return (
            join_names(format_count(number, noun) for number, noun in counts if number) or "nothing"
        )

    return ", or ".join(map(describe_limit, limits))


def parse_limits(text: str) -> tuple[EntryLimit, ...]:
    """Parse text such as `2 cars, or 1 car and 2 cycles`."""
    limits = []
    for option in re.split(r"\bor\b", clean_text(text).lower()) if text.strip() else ():
        if not re.fullmatch(r"(\s|,|and|\d{1,2} ?(car|cycle)s?)+", option) or not (
            matches := re.findall(r"(\d+) ?(car|cycle)", option)
        ):
            raise ValidationError(
                f"“{text[:40]}” isn't an entry limit. "
                "Use the format “2 cars, or 1 car and 2 cycles”."
            )
        counts = {noun: int(number) for number, noun in matches}
        limits.append(EntryLimit(cars=counts.get("car", 0), cycles=counts.get("cycle", 0)))
    return tuple(limits)


def find_entry_violation(
    rules: Rules, plan: EventPlan, team: str, vehicles: Sequence[Vehicle]
) -> str:
    """Return a message if `vehicles` exceed the entry limit of `plan`, otherwise ""."""
    if plan.open_entry:
        driverless_names = [vehicle.name for vehicle in vehicles if vehicle.driver_id is None]
        return (
            f"{team} enters more than it can crew: {join_names(driverless_names)}."
            if driverless_names
            else ""
        )
    if not plan.entries:
        limit = rules.team.cars
        exceeds_limit = len(vehicles) > limit
        return (
            f"{team} enters {len(vehicles)} cars; the usual limit is {limit}."
            if exceeds_limit
            else ""
        )
    car_count = sum(vehicle.kind is VehicleKind.CAR for vehicle in vehicles)
    entry = EntryLimit(car_count, len(vehicles) - car_count)
    if any(entry.cars <= limit.cars and entry.cycles <= limit.cycles for limit in plan.entries):
        return ""
    allowed_text = describe_limits(plan.entries)
    return f"{team} enters {describe_limits([entry])}; {plan.name} allows {allowed_text}."


def get_default_vehicle_kind(plan: EventPlan) -> VehicleKind:
    is_cycles_only = plan.entries and not any(limit.cars for limit in plan.entries)
    return VehicleKind.CYCLE if is_cycles_only else VehicleKind.CAR


def grant_entry_gifts(db: Database, event: Event, plan: EventPlan) -> None:
    rules, team_ids = get_active_rules(db, Rules), entrants.get_team_ids(db, event.id)
    reason = rules.build_explanation("events", f"For entering {event.name}")
    postings = [
        Posting(get_stock_account(t, gift), 1, reason) for t in team_ids for gift in plan.gifts
    ]
    if plan.free_clones:
        members = teams.get_living_characters(db, team_ids)
        postings += [
            Posting(get_clone_account(m.id, clones.FREE), plan.free_clones, reason) for m in members
        ]
    if postings:
        post_action(db, "entry gifts", postings, event=event)
        descriptions = [f"each team gets: {gift}" for gift in plan.gifts]
        descriptions += [f"each member gets {format_count(plan.free_clones, 'free clone')}"] * bool(
            plan.free_clones
        )
        log.write_log_entry(
            db, f"{event.name}: {'; '.join(descriptions)}", event_id=event.id, public=True
        )


def expire_free_clones(db: Database, event: Event, plan: EventPlan) -> None:
    reason = get_active_rules(db, Rules).build_explanation("events", f"Lapsed after {event.name}")
    gains = sum_event_changes(db, event.id) if plan.free_clones else {}
    postings = [
        Posting(account, -unused_count, reason)
        for account, net in gains.items()
        if account == get_clone_account(account.id, clones.FREE)
        and (unused_count := min(net, plan.free_clones, get_balance(db, account))) > 0
    ]
    if postings:
        post_action(db, "free clones lapse", postings, event=event)
        log.write_log_entry(db, f"The free clones of {event.name} lapse", event_id=event.id)


def is_builtin_event(event_key: str) -> bool:
    return event_key in rule_tables.get_default_tables(Rules.game)["events"]


def save_event(db: Database, *, plan: EventPlan, event_key: str | None = None) -> str:
    """Store `plan` as the house rule `events.<event_key>` and return the key, generated if None."""
    rules = get_active_rules(db, Rules)
    plan = replace(
        plan,
        name=clean_name(plan.name, "event"),
        terms=clean_text(plan.terms),
        reminder=clean_text(plan.reminder),
        gifts=tuple(clean_name(gift, "gift") for gift in plan.gifts),
    )
    for key, other in rules.events.items():
        if key != event_key and other.name.casefold() == plan.name.casefold():
            raise ValidationError(f"There is already an event called {other.name}.")
    for number, stage in enumerate(plan.stages, 1):
        climate = rules.climates.get(stage.climate)
        if stage.road not in (None, *(road.name for road in rules.roads)):
            raise ValidationError(f"Stage {number}: there is no road called “{stage.road}”.")
        if climate and stage.weather not in (None, *(row.name for row in climate.weather)):
            raise ValidationError(
                f"Stage {number}: “{stage.weather}” isn't {stage.climate} weather."
            )
    if event_key is None:
        event_key = create_id(plan.name, rules.events, "event")
    log.set_undo_label(db, f"Save the event {plan.name}")
    set_house_rule(db, rules_type=Rules, path=f"events.{event_key}", value=plan)
    return event_key


def remove_custom_event(db: Database, *, event_key: str) -> None:
    """Delete a custom event, or reset an edited built-in event to its default."""
    path = f"events.{event_key}"
    if not db.find_rows(HouseRule.Filter(game=Rules.game, path=path)):
        raise ValidationError(f"The event “{event_key}” has no changes to reset.")
    set_house_rule(db, rules_type=Rules, path=path, value=None)
