"""Pays the bounties on the racers that a finished race destroyed."""

import msgspec
from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import post_action
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import get_latest_result
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import EventId, TeamId
from rallymarshal.core.ledger import Posting, get_cash_account
from rallymarshal.core.money import format_money
from rallymarshal.games.death_race.rules.result import RaceResult, RacerState
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, RefereeAction, Team

BOUNTY_KIND = "bounty"


class BountyPayment(Struct, frozen=True):
    racer: int


def list_unpaid_bounties(db: Database, event_id: EventId) -> dict[int, int]:
    """Return the amount by destroyed racer. It is empty until the race is closed."""
    race = get_latest_result(db, event_id)
    if not isinstance(race, RaceResult) or not race.closed:
        return {}
    actions = db.find_rows(RefereeAction.Filter(event_id=event_id, kind=BOUNTY_KIND))
    paid_racers = {msgspec.convert(action.detail, BountyPayment).racer for action in actions}
    return {
        racer.id: racer.bounty
        for racer in race.racers.values()
        if racer.bounty and racer.state is RacerState.DESTROYED and racer.id not in paid_racers
    }


def pay_bounty(db: Database, *, event_id: EventId, racer: int, team_id: TeamId) -> None:
    """Add the bounty on `racer` to the cash of `team_id`."""
    amount = list_unpaid_bounties(db, event_id).get(racer)
    if amount is None:
        raise ValidationError(f"There is no unpaid bounty on racer {racer} in this race.")
    event, team = db.get_row(Event, event_id), db.get_row(Team, team_id)
    reason = f"Bounty on {entrants.get_entrant_infos(db, event_id)[racer].name}"
    text = f"{reason}: {format_money(amount)} to {team.name}"
    log.write_log_entry(db, text, label="Pay a bounty", event_id=event_id)
    posting = Posting(get_cash_account(team_id), amount, Explanation(reason), is_irreversible=True)
    post_action(db, BOUNTY_KIND, [posting], event=event, detail=BountyPayment(racer))
