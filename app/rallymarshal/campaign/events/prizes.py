"""Cash and prestige prizes that the referee offers for an event of any game."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.stages.state import get_event_game, get_latest_result, get_standings
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Posting
from rallymarshal.core.text import format_ordinal
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Entrant, Event, EventState, RefereeAction

PRIZES_PAID_KIND = "prizes"

_PRIZES_OFFERED_KIND = "prizes offered"
_MAX_PRIZE = 10**9


class Prize(Struct, frozen=True):
    cash: int = 0
    prestige: int = 0


def get_prizes(db: Database, event_id: EventId) -> tuple[Prize, ...]:
    """Return the offered prizes, starting with first place."""
    action = db.find_last_row(RefereeAction.Filter(event_id=event_id, kind=_PRIZES_OFFERED_KIND))
    return msgspec.convert(action.detail["prizes"], tuple[Prize, ...]) if action else ()


def set_prizes(db: Database, *, event_id: EventId, prizes: Sequence[Prize]) -> None:
    event = db.get_row(Event, event_id)
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is already settled. Post an adjustment instead.")
    if not all(0 <= n <= _MAX_PRIZE for prize in prizes for n in (prize.cash, prize.prestige)):
        raise ValidationError(f"A prize must be from 0 to {_MAX_PRIZE:,}.")
    detail = msgspec.to_builtins({"prizes": prizes})
    db.insert_row(
        RefereeAction(event_id=event_id, kind=_PRIZES_OFFERED_KIND, detail=detail, public=True)
    )
    log.write_log_entry(db, f"Set the prizes of {event.name}", event_id=event_id, public=True)


def compute_prize_share(prizes: Sequence[Prize], position: int, tie_count: int) -> Prize:
    """Return the prize of each of tie_count entrants who share position.

    They split the cash of the positions that they cover, and each gets the full prestige.
    """
    pooled = prizes[position - 1 :][:tie_count]
    if not pooled:
        return Prize()
    return Prize(sum(prize.cash for prize in pooled) // tie_count, pooled[0].prestige)


def compute_prize_postings(db: Database, event_id: EventId) -> list[Posting]:
    prizes = get_prizes(db, event_id)
    result = get_latest_result(db, event_id) if prizes else None
    if result is None:
        return []
    event, game = db.get_row(Event, event_id), get_event_game(db, event_id)
    standings = get_standings(db, event_id)
    tie_counts, postings = Counter(row.position for row in standings), []
    for row in standings:
        if row.position is None or row.position > len(prizes):
            continue
        entrant = db.get_row(Entrant, row.entrant)
        share = compute_prize_share(prizes, row.position, tie_counts[row.position])
        reason = Explanation(f"{format_ordinal(row.position)} in {event.name}, {entrant.name}")
        if entrant.team_id:
            postings.append(
                Posting(ledger.get_cash_account(entrant.team_id), share.cash, reason, public=True)
            )
        crew = [entrant.character_id] if entrant.character_id else game.get_crew(result, entrant.id)
        postings += [
            Posting(ledger.get_prestige_account(c), share.prestige, reason, public=True)
            for c in crew
        ]
    return [posting for posting in postings if posting.amount]
