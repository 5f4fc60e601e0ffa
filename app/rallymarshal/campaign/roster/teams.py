"""Game-independent commands and queries for teams, their characters and their vehicles."""

import re
from collections.abc import Collection

from rallymarshal.campaign import event_index, log
from rallymarshal.campaign.ledger import constraints
from rallymarshal.campaign.ledger.accounts import get_account_owner, is_public
from rallymarshal.campaign.ledger.postings import (
    get_balance,
    get_balances,
    post_action,
)
from rallymarshal.campaign.roster import entrants
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.ledger import Account, OwnerType, Posting, get_account_kind
from rallymarshal.core.text import clean_name, clean_text
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Entrant, Event, Team, Vehicle

ADJUSTMENT_KIND = "adjustment"
MAX_AMOUNT = 10**12
STYLES = ("cautious", "balanced", "reckless")
"""The values of Team.style for a referee-run team."""


def create_team(db: Database, *, name: str, style: str = "") -> Team:
    name = _validate_team_name(db, name)
    number = max((team.number for team in db.find_rows(Team)), default=0) + 1
    log.write_log_entry(db, f"Add the team {name}")
    return db.insert_row(
        Team(name=name, number=number, colour=entrants.get_default_colour(number), style=style)
    )


def edit_team(
    db: Database,
    *,
    team_id: TeamId,
    name: str,
    colour: str,
    style: str | None = None,
    is_ledger_public: bool | None = None,
    retired: bool | None = None,
) -> None:
    """Update the team. An argument of None leaves that field unchanged."""
    if retired is not None:
        set_retired(db, team_id=team_id, retired=retired)
    team = db.get_row(Team, team_id)
    if style and style not in STYLES:
        raise ValidationError(
            f"“{style[:40]}” isn't a team style. Choose one of: {', '.join(STYLES)}."
        )
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise ValidationError(f"“{colour[:40]}” isn't a colour. Write it like #3e9bff.")
    edited = db.update_row(
        team,
        name=_validate_team_name(db, name, team_id),
        colour=colour.lower(),
        style=team.style if style is None else style,
        is_ledger_public=team.is_ledger_public if is_ledger_public is None else is_ledger_public,
    )
    if edited != team:
        log.write_log_entry(db, f"Edit the team {team.name}")


def set_retired(db: Database, *, team_id: TeamId, retired: bool) -> None:
    """Retire or reinstate the team. It keeps its history, characters and ledger."""
    team = db.get_row(Team, team_id)
    if retired and (event := find_team_event(db, team_id)):
        raise ValidationError(
            f"{team.name} is still in {event.name}. Finish and settle that first."
        )
    if db.update_row(team, retired=retired) != team:
        log.write_log_entry(db, f"{team.name} {'retires' if retired else 'returns'}", public=True)


def rename_character(db: Database, *, character_id: CharacterId, name: str) -> None:
    character = db.get_row(Character, character_id)
    if (renamed := db.update_row(character, name=clean_name(name, "character"))) != character:
        log.write_log_entry(db, f"Rename {character.name} to {renamed.name}")


def get_active_teams(db: Database) -> tuple[Team, ...]:
    return db.find_rows(Team.Filter(retired=False))


def get_team_vehicles(db: Database, team_id: TeamId) -> tuple[Vehicle, ...]:
    return db.find_rows(Vehicle.Filter(team_id=team_id, sold=False))


@cached_query
def get_living_characters(db: Database, team_ids: tuple[TeamId, ...]) -> tuple[Character, ...]:
    """Return the members of team_ids who are neither dead nor dismissed."""
    members = db.find_rows(Character.Filter(team_id=team_ids, dismissed=False))
    balances = get_balances(db, OwnerType.CHARACTER, (member.id for member in members))
    return tuple(member for member in members if ledger.get_dead_account(member.id) not in balances)


def find_team_event(db: Database, team_id: TeamId, games: Collection[str] = ()) -> Event | None:
    """Return the team's latest unsettled event, restricted to games unless that is empty."""
    for event in reversed(event_index.find_unsettled_events(db)):
        is_entered = any(
            e.team_id == team_id for e in db.find_rows(Entrant.Filter(event_id=event.id))
        )
        if is_entered and (not games or event.game in games):
            return event
    return None


def adjust_account(db: Database, *, account: Account, amount: int, reason: str) -> None:
    """Post the referee's adjustment of amount to account, explained by reason."""
    reason = clean_text(reason)
    name, team_id = get_account_owner(db, account)
    account_name = account.detail or account.kind
    if not amount:
        raise ValidationError("Enter an amount other than 0.")
    if not reason:
        raise ValidationError("Give a reason for the ledger entry.")
    if abs(amount) > MAX_AMOUNT:
        raise ValidationError(f"An amount can be at most {MAX_AMOUNT:,}.")
    if get_account_kind(account.kind).is_non_negative and get_balance(db, account) + amount < 0:
        raise ValidationError(f"That would take {name}'s {account_name} below 0.")
    if account.owner_type is OwnerType.ENTRANT:
        event: Event | None = db.get_row(Event, db.get_row(Entrant, account.id).event_id)
    else:
        event = find_team_event(db, team_id) if team_id else None
    can_name_account = is_public(account) or account.kind == "cash"
    label = f"Adjust {account_name} for {name}" if can_name_account else f"An entry for {name}"
    posting = Posting(
        account, amount, Explanation(reason), public=is_public(account), is_irreversible=True
    )
    log.write_log_entry(
        db, format_adjustment(db, posting), label=label, event_id=event.id if event else None
    )
    post_action(db, ADJUSTMENT_KIND, [posting], event=event)
    constraints.validate_subtotals(db, [account])


def format_adjustment(db: Database, posting: Posting) -> str:
    account = posting.account
    account_name, name = account.detail or account.kind, get_account_owner(db, account)[0]
    amount_text = ("+" if posting.amount > 0 else "") + account.unit.format_amount(posting.amount)
    return f"Adjust {account_name} for {name}: {amount_text}, {posting.reason.text}"


def set_opening_balances(db: Database, *, balances: dict[Account, int]) -> None:
    """Set accounts to the values in balances, with postings that belong to no event."""
    postings = []
    for account, target in balances.items():
        name, kind = get_account_owner(db, account)[0], get_account_kind(account.kind)
        account_name = account.detail or kind.label
        if abs(target) > MAX_AMOUNT or (target < 0 and kind.is_non_negative):
            raise ValidationError(
                f"{name}'s {account_name} can't be {account.unit.format_amount(target)}."
            )
        if amount := target - get_balance(db, account):
            reason = Explanation("Opening balance")
            postings.append(
                Posting(account, amount, reason, public=is_public(account), is_irreversible=True)
            )
    if postings:
        log.write_log_entry(
            db, f"Opening balances for {get_account_owner(db, postings[0].account)[0]}"
        )
        post_action(db, "opening", postings)
    constraints.validate_subtotals(db, balances)


def _validate_team_name(db: Database, text: str, team_id: TeamId | None = None) -> str:
    name = clean_name(text, "team")
    if any(t.name.casefold() == name.casefold() and t.id != team_id for t in db.find_rows(Team)):
        raise ValidationError(f"There is already a team called {name}.")
    return name
