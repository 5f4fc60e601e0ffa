"""Previews, payments and corrections of a rally's settlement."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from rallymarshal.campaign.events import prizes
from rallymarshal.campaign.events.lifecycle import SETTLEMENT_KIND
from rallymarshal.campaign.ledger.postings import (
    get_balance,
    post_action,
    post_difference,
    sum_event_changes,
)
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules.versions import (
    ensure_active_version,
    get_active_rules,
    load_stored_rules,
)
from rallymarshal.campaign.stages.state import get_latest_result, get_standings
from rallymarshal.core import ledger
from rallymarshal.core.ids import CharacterId, EventId, TeamId
from rallymarshal.core.ledger import Balances, Posting
from rallymarshal.games.death_rally.rules import settlement
from rallymarshal.games.death_rally.rules.accounts import get_arrears_account, get_debt_account
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.settlement import (
    Finisher,
    Settlement,
    Survivor,
    TeamFinances,
)
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Event, RefereeAction

_RULES_ID_KEY = "rules_id"


def compute_settlement(db: Database, event_id: EventId) -> tuple[Settlement, list[Posting]]:
    result: StageResult | None = get_latest_result(db, event_id)
    entrant_infos = entrants.get_entrant_infos(db, event_id)
    balances, gains = entrants.get_event_balances(db, event_id), sum_event_changes(db, event_id)
    if not db.find_last_row(RefereeAction.Filter(event_id=event_id, kind=prizes.PRIZES_PAID_KIND)):
        # Custom prizes are paid before the settlement, so a preview includes them.
        for posting in prizes.compute_prize_postings(db, event_id):
            for totals in (balances, gains):
                totals[posting.account] = totals.get(posting.account, 0) + posting.amount
    finishers = {
        row.entrant: Finisher(
            entrant_infos[row.entrant].name,
            entrant_infos[row.entrant].team_id,
            row.position,
            result.crews.get(row.entrant, ()) if result else (),
        )
        for row in get_standings(db, event_id)
    }
    team_ids = entrants.get_team_ids(db, event_id)
    finances_by_team = {
        team: TeamFinances(
            cash=balances.get(ledger.get_cash_account(team), 0),
            owed=balances.get(get_debt_account(team), 0),
            arrears=balances.get(get_arrears_account(team), 0),
            survivors={
                member.id: Survivor(
                    member.name,
                    balances.get(ledger.get_prestige_account(member.id), 0),
                    gains.get(ledger.get_prestige_account(member.id), 0),
                )
                for member in teams.get_living_characters(db, team_ids)
                if member.team_id == team
            },
        )
        for team in team_ids
    }
    rules = get_active_rules(db, Rules)
    return settlement.compute_settlement(
        rules, result.completed if result else 0, finishers, finances_by_team
    )


def pay_settlement(db: Database, event: Event) -> None:
    computed_settlement, postings = compute_settlement(db, event.id)
    detail = msgspec.to_builtins(computed_settlement) | {
        _RULES_ID_KEY: ensure_active_version(db, Rules)
    }
    post_action(db, SETTLEMENT_KIND, postings, event=event, detail=detail)


def correct_settlement(db: Database, event: Event, balance_changes: Balances) -> None:
    """Recompute prizes and sponsorship under the stored rules. Loan payments are kept."""
    action = db.find_last_row(RefereeAction.Filter(event_id=event.id, kind=SETTLEMENT_KIND))
    if action is None or not action.detail["stages"]:
        return
    paid_settlement, result = get_settlement(db, event.id), get_latest_result(db, event.id)
    finishers = {
        row.entrant: replace(paid_settlement.finishers[row.entrant], position=row.position)
        for row in get_standings(db, event.id)
    }

    def correct_survivor(character_id: CharacterId, survivor: Survivor) -> Survivor:
        change = balance_changes.get(ledger.get_prestige_account(character_id), 0)
        return Survivor(survivor.name, survivor.prestige + change, survivor.prestige_gain + change)

    def correct_survivors(
        team: TeamId, previous_survivors: Mapping[CharacterId, Survivor]
    ) -> dict[CharacterId, Survivor]:
        death_changes = {
            c: balance_changes.get(ledger.get_dead_account(c.id), 0)
            for c in db.find_rows(Character.Filter(team_id=team))
        }
        corrected_survivors = {
            c.id: correct_survivor(c.id, previous_survivors[c.id])
            for c in death_changes
            if c.id in previous_survivors and death_changes[c] <= 0
        }
        for revived_character in (
            character for character in death_changes if death_changes[character] < 0
        ):
            account = ledger.get_prestige_account(revived_character.id)
            prestige_gain = sum_event_changes(db, event.id).get(account, 0)
            corrected_survivors[revived_character.id] = Survivor(
                revived_character.name, get_balance(db, account), prestige_gain
            )
        return corrected_survivors

    finances_by_team = {
        team: replace(
            finances,
            cash=finances.cash + balance_changes.get(ledger.get_cash_account(team), 0),
            survivors=correct_survivors(team, finances.survivors),
        )
        for team, finances in paid_settlement.finances.items()
    }
    rules = load_stored_rules(db, Rules, action.detail[_RULES_ID_KEY])
    due_settlement, postings = settlement.compute_settlement(
        rules, result.completed, finishers, finances_by_team
    )
    payouts = {
        team: replace(
            paid_settlement.payouts[team],
            prizes=payout.prizes,
            sponsorship=payout.sponsorship,
            cash=payout.cash + payout.repaid - paid_settlement.payouts[team].repaid,
        )
        for team, payout in due_settlement.payouts.items()
        if team in paid_settlement.payouts
    }
    detail = action.detail | msgspec.to_builtins(
        replace(due_settlement, payouts=payouts), str_keys=True
    )
    post_difference(db, SETTLEMENT_KIND, postings, event=event, detail=detail)


@cached_query
def get_settlement(db: Database, event_id: EventId) -> Settlement:
    """Return the stored settlement, or a preview if the rally isn't settled."""
    if action := db.find_last_row(RefereeAction.Filter(event_id=event_id, kind=SETTLEMENT_KIND)):
        return msgspec.convert(action.detail, Settlement, str_keys=True)
    return compute_settlement(db, event_id)[0]


@cached_query
def find_original_settlement(db: Database, event_id: EventId) -> Settlement | None:
    """Return the settlement as first paid, before any correction. None if it isn't paid."""
    actions = db.find_rows(RefereeAction.Filter(event_id=event_id, kind=SETTLEMENT_KIND))
    return msgspec.convert(actions[0].detail, Settlement, str_keys=True) if actions else None
