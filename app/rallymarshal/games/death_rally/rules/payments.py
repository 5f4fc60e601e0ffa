"""A stage's awards to teams: encounter cash and the Yellow Jersey's body armor."""

from collections import Counter
from dataclasses import dataclass

from rallymarshal.core import ledger
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_stock_account
from rallymarshal.games.death_rally.rules.encounter_tables import Effect
from rallymarshal.games.death_rally.rules.result import Award, StageResult
from rallymarshal.games.death_rally.rules.setup import RallyStageInput


@dataclass(frozen=True)
class MoneyAnswer(IntegerAnswer):
    def parse_text(self, text: str) -> int:
        return self.validate_value(parse_money(text))

    def format_value(self, value: int) -> str:
        return format_money(value)

    def get_input_hint(self) -> str:
        return f"up to {format_money(self.maximum)}"


_MONEY_TYPE = MoneyAnswer(-(10**12), 10**12)


def compute_stage_payments(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> tuple[Award, ...]:
    """Return the team awards. Cash that doesn't depend on stage prestige is posted immediately."""
    payments = []
    for car, encounter in result.encounters.items():
        team, name = stage_input.setup.cars[car].team, stage_input.entrants[car].team
        for index, effect in enumerate(encounter.effects):
            if effect.gives != "cash":
                continue
            tally_count = sum(encounter.tallies[effect.tally].values()) if effect.tally else 1
            explanation = _compute_cash_payment(
                stage_input, result, team, effect, encounter.row.name, tally_count
            )
            key, prompt = (
                answer_keys.get_award_key("cash", car, index),
                f"{name}: {encounter.row.name} (cash)",
            )
            amount = context.get_overridable_value(
                key,
                _MONEY_TYPE,
                prompt,
                explanation.total,
                entrant=car,
                audience=encounter.audience,
            )
            if amount != explanation.total:
                term = Term(amount, context.notes.get(key, "by the referee"))
                explanation = Explanation(encounter.row.name, terms=(term,), unit=Unit.MONEY)
            is_immediate = effect.times != "stage_gainers"
            payments.append(
                Award(
                    key,
                    ledger.get_cash_account(team),
                    amount,
                    explanation,
                    car,
                    not encounter.revealed,
                    is_immediate,
                )
            )
            if is_immediate:
                context.add_posting(
                    ledger.get_cash_account(team), amount, explanation, public=encounter.revealed
                )
    for car in result.jersey:
        item_account = get_stock_account(
            stage_input.setup.cars[car].team, stage_input.rules.jersey.item
        )
        explanation = stage_input.rules.build_explanation(
            "jersey", f"Yellow Jersey, stage {result.number}"
        )
        payments.append(
            Award(
                answer_keys.get_award_key("jersey", car), item_account, 1, explanation, secret=True
            )
        )
    return tuple(payments)


def _compute_cash_payment(
    stage_input: RallyStageInput,
    result: StageResult,
    team: TeamId,
    effect: Effect,
    text: str,
    tally_count: int,
) -> Explanation:
    rules, unit_amount, rule_path = stage_input.rules, effect.amount * tally_count, "encounters"
    terms = [Term(unit_amount, "paid")]
    if effect.times == "rally_gain":
        gain = sum(
            stage_input.balances.get(ledger.get_prestige_account(member), 0) - other_prestige
            for member, other_prestige in stage_input.setup.other_prestige.get(team, {}).items()
        )
        terms = [Term(unit_amount * max(gain, 0), f"for {gain} prestige gained in this rally")]
    elif effect.times == "stage_gainers":
        gains = Counter(stage_input.setup.prestige_adjustments)
        for award in result.awards:
            # Exclude secret awards, or the public payment would leak them.
            if award.account.kind == "prestige" and not award.secret:
                gains[CharacterId(award.account.id)] += award.amount
        people = stage_input.setup.people
        names = [people[c].name for c, gain in gains.items() if gain > 0 and people[c].team == team]
        terms = [Term(unit_amount, f"for {name}") for name in names]
        if rules.switches.challenge_pays_once:
            terms, rule_path = terms[:1], "switches.challenge_pays_once"
    return rules.build_explanation(rule_path, text, *terms, unit=Unit.MONEY)
