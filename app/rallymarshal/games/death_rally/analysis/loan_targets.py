"""The prestige that each team still needs to meet its loan payment. It is private."""

from msgspec import Struct

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import EventId, TeamId
from rallymarshal.games.death_rally.commands import rallies, settlements
from rallymarshal.games.death_rally.rules import settlement
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event, EventState


class PrestigeTarget(Struct, frozen=True):
    prestige: int | None
    """The additional prestige required. None if the sponsorship rate is 0."""
    shortfall: Explanation
    """The dollars that sponsorship has to cover."""


class LoanTarget(Struct, frozen=True):
    team_id: TeamId
    due: Explanation
    current_prestige: int
    """The prestige that currently counts toward sponsorship."""
    without_prize: PrestigeTarget
    with_prize: PrestigeTarget


@cached_query
def compute_loan_targets(db: Database, event_id: EventId) -> tuple[LoanTarget, ...]:
    event, rules = db.get_row(Event, event_id), get_active_rules(db, Rules)
    if event.state is EventState.SETTLED:
        return ()
    current = settlements.get_settlement(db, event_id)
    is_open = event.state is EventState.OPEN
    stage_count = len(rallies.get_rally_terms(event).plan.stages) if is_open else current.stages
    car_prizes = settlement.compute_prizes(
        rules, stage_count, {c: f.position for c, f in current.finishers.items()}
    )
    on_gain, targets = rules.switches.sponsorship_on_gain, []
    for team, finances in current.finances.items():
        due = settlement.compute_loan_due(rules, finances.owed, finances.arrears)
        current_prestige = sum(
            s.prestige_gain if on_gain else s.prestige for s in finances.survivors.values()
        )
        prizes = sum(
            prize.total for car, prize in car_prizes.items() if current.finishers[car].team == team
        )
        prestige_targets = (
            _compute_prestige_target(rules, due.total, finances.cash, prize, current_prestige)
            for prize in (0, prizes)
        )
        targets.append(LoanTarget(team, due, current_prestige, *prestige_targets))
    return tuple(targets)


def _compute_prestige_target(
    rules: Rules, due: int, cash: int, prizes: int, current_prestige: int
) -> PrestigeTarget:
    rate = rules.sponsorship.per_prestige
    text = (
        f"For sponsors to cover, at {Unit.MONEY.format_amount(rate)} a point. "
        f"The team has {current_prestige} so far."
    )
    terms = Term(due, "due"), Term(-cash, "cash"), Term(-prizes, "prizes")
    shortfall = rules.build_explanation("sponsorship", text, *terms, unit=Unit.MONEY)
    if shortfall.total <= 0 or not due:
        return PrestigeTarget(0, shortfall)
    return PrestigeTarget(
        max(-(-shortfall.total // rate) - current_prestige, 0) if rate else None, shortfall
    )
