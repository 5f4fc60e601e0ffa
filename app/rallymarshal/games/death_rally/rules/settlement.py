"""End-of-rally settlement: prizes, then sponsorship, then the loan payment."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from rallymarshal.core import ledger
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.ledger import Posting
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_ordinal
from rallymarshal.games.death_rally.rules.accounts import get_arrears_account, get_debt_account
from rallymarshal.games.death_rally.rules.tables import Rules


class Survivor(Struct, frozen=True):
    name: str
    prestige: int
    prestige_gain: int = msgspec.field(name="gained")
    """The prestige gained in this rally."""


class TeamFinances(Struct, frozen=True):
    cash: int
    owed: int
    arrears: int
    survivors: dict[CharacterId, Survivor]


class Finisher(Struct, frozen=True):
    name: str
    team: TeamId | None
    position: int | None
    crew: tuple[CharacterId, ...] = ()


class Payout(Struct, frozen=True):
    prizes: int
    sponsorship: Explanation
    due: Explanation
    repaid: int
    cash: int
    owed: int
    arrears: int


class Settlement(Struct, frozen=True):
    """A settlement's inputs and outputs. The inputs let a correction recompute it."""

    stages: int
    finishers: dict[int, Finisher]
    finances: dict[TeamId, TeamFinances] = msgspec.field(name="books")
    prizes: dict[int, Explanation]
    payouts: dict[TeamId, Payout]


def compute_purse(rules: Rules, stage_count: int) -> int:
    return rules.prizes.purse_per_stage * stage_count


def compute_prizes(
    rules: Rules, stage_count: int, positions: Mapping[int, int | None]
) -> dict[int, Explanation]:
    tie_counts, total_purse = Counter(positions.values()), compute_purse(rules, stage_count)
    car_prizes = {}
    for car, position in positions.items():
        if position and (
            share := sum(rules.prizes.shares[position - 1 : position - 1 + tie_counts[position]])
        ):
            split_text = f", split {tie_counts[position]} ways" if tie_counts[position] > 1 else ""
            term = Term(
                total_purse * share // (100 * tie_counts[position]),
                f"({share}% of {format_money(total_purse)}{split_text})",
            )
            car_prizes[car] = rules.build_explanation(
                "prizes", f"{format_ordinal(position)} prize", term, unit=Unit.MONEY
            )
    return car_prizes


def compute_sponsorship(rules: Rules, prestige: Sequence[tuple[str, int]]) -> Explanation:
    rate, on_gain = rules.sponsorship.per_prestige, rules.switches.sponsorship_on_gain
    terms = [Term(points * rate, f"{name} ({points})") for name, points in prestige if points]
    if (total := sum(term.amount for term in terms)) < 0:
        terms.append(Term(-total, "never below $0"))
    rule_path = "switches.sponsorship_on_gain" if on_gain else "sponsorship"
    return rules.build_explanation(rule_path, "Sponsorship", *terms, unit=Unit.MONEY)


def compute_loan_due(rules: Rules, owed: int, arrears: int) -> Explanation:
    terms = [Term(rules.loan.instalment, "instalment"), Term(arrears, "arrears")]
    terms.append(Term(min(max(owed, 0) - rules.loan.instalment - arrears, 0), "not owed"))
    return rules.build_explanation("loan", "Loan payment due", *terms, unit=Unit.MONEY)


def compute_settlement(
    rules: Rules,
    stage_count: int,
    finishers: dict[int, Finisher],
    finances: dict[TeamId, TeamFinances],
) -> tuple[Settlement, list[Posting]]:
    """Return the settlement and its postings. A `stage_count` of 0 pays and collects nothing."""
    if not stage_count:
        return Settlement(0, finishers, finances, {}, {}), []
    car_prizes = compute_prizes(
        rules, stage_count, {car: finisher.position for car, finisher in finishers.items()}
    )
    postings, payouts = [], {}
    winners = {s for car in finishers.values() if car.position == 1 for s in car.crew}
    bonus = rules.prestige.event_win if rules.switches.event_win_prestige else 0
    for team, team_finances in finances.items():
        cash, prize_money = ledger.get_cash_account(team), 0
        for car, prize in car_prizes.items():
            if finishers[car].team == team:
                prize_money += prize.total
                text = f"{prize.text}, {finishers[car].name}"
                explanation = rules.build_explanation("prizes", text, *prize.terms, unit=Unit.MONEY)
                postings.append(Posting(cash, prize.total, explanation, public=True))
        sponsored_prestige = []
        for character_id, survivor in team_finances.survivors.items():
            points = (
                survivor.prestige_gain if rules.switches.sponsorship_on_gain else survivor.prestige
            )
            sponsored_prestige.append((survivor.name, points + bonus * (character_id in winners)))
            if character_id in winners:
                explanation = rules.build_explanation(
                    "switches.event_win_prestige", "Won the rally"
                )
                postings.append(
                    Posting(
                        ledger.get_prestige_account(character_id), bonus, explanation, public=True
                    )
                )
        sponsor_income, due = (
            compute_sponsorship(rules, sponsored_prestige),
            compute_loan_due(rules, team_finances.owed, team_finances.arrears),
        )
        available_cash = team_finances.cash + prize_money + sponsor_income.total
        repaid = min(due.total, max(available_cash, 0))
        arrears = due.total - repaid
        payment = rules.build_explanation("loan", "Loan payment")
        postings += [
            Posting(cash, sponsor_income.total, sponsor_income, public=True),
            Posting(cash, -repaid, payment, is_irreversible=True),
            Posting(get_debt_account(team), -repaid, payment, is_irreversible=True),
            Posting(
                get_arrears_account(team),
                arrears - team_finances.arrears,
                payment,
                is_irreversible=True,
            ),
        ]
        payouts[team] = Payout(
            prize_money,
            sponsor_income,
            due,
            repaid,
            available_cash - repaid,
            team_finances.owed - repaid,
            arrears,
        )
    return Settlement(stage_count, finishers, finances, car_prizes, payouts), [
        posting for posting in postings if posting.amount
    ]
