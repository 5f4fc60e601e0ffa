"""The `Game` implementation for Neon Burn."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from rallymarshal.core.charts import Chart, Marker, MarkerType, StageSummary, build_stage_chart
from rallymarshal.core.dice import Dice, RandomSource, choose_random
from rallymarshal.core.game import Game
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import EntrantInfo, Standing, compute_positions
from rallymarshal.games.neon_burn.rules import segment, spending
from rallymarshal.games.neon_burn.rules.result import BurnStageInput, SegmentResult, Step
from rallymarshal.games.neon_burn.rules.setup import (
    FOCUS,
    FUEL,
    INTEGRITY,
    POSITION,
    BurnAction,
    Setup,
    get_resource_account,
)
from rallymarshal.games.neon_burn.rules.tables import Rules

_STEP_DESCRIPTIONS = {
    Step.LINE_UP: "the racers are lining up",
    Step.ROLL: "pools are being rolled",
    Step.PAY: "Failures are being paid for",
    Step.PLACE: "Bonuses are being placed",
    Step.ELIMINATE: "dice are being eliminated",
    Step.SPEND: "Bonuses are being spent",
    Step.ROLL_OFF: "ties are being rolled off",
    Step.CLOSE: "it is ready to close",
}


class NeonBurn(Game[Rules, Setup, SegmentResult]):
    id = Rules.game
    title = "Neon Burn"
    unit = "Segment"
    total_name = POSITION

    rules_type = Rules
    setup_type = Setup
    result_type = SegmentResult
    action_type = BurnAction

    def evaluate_stage(self, stage_input: BurnStageInput, context: RuleContext) -> SegmentResult:
        return segment.evaluate_segment(stage_input, context)

    def is_last_stage(self, result: SegmentResult) -> bool:
        return result.finish is not None

    def compute_standings(
        self, result: SegmentResult | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        totals = {
            racer: balances.get(get_resource_account(racer, POSITION), 0) for racer in entrants
        }
        if result is None:
            return [Standing(racer, None, total) for racer, total in totals.items()]
        order = {racer: index for index, racer in enumerate(result.finish or ())}
        ranks = compute_positions(
            {r: (-totals[r], order.get(r, 0)) for r in segment.list_contenders(result)}
        )
        ranked_standings = [
            Standing(racer, position, totals[racer]) for racer, position in ranks.items()
        ]
        return ranked_standings + [
            Standing(racer, None, totals[racer], result.racers[racer].out_reason or "can't win")
            for racer in sorted(entrants.keys() - ranks.keys(), key=lambda r: (-totals[r], r))
        ]

    def describe_progress(self, result: SegmentResult) -> str:
        if result.closed:
            return f"after {result.title}"
        return f"{result.title}; {_STEP_DESCRIPTIONS[result.step]}"

    def get_harmful_answers(self, context: RuleContext) -> Mapping[str, str]:
        return {
            key: f"{question.prompt}: {question.answer_type.format_value(question.value)}"
            for key, question in context.questions.items()
            if question.step == Step.SPEND
            and question.value
            and spending.parse_attack_target(question.value)
        }

    def list_markers(self, result: SegmentResult) -> Iterable[tuple[int, Marker]]:
        for racer, state in result.racers.items():
            if state.out_reason and state.pool:
                yield racer, Marker(MarkerType.WRECK, f"Out, with {state.out_reason}")

    def get_casualties(self, result: SegmentResult) -> Mapping[int, str]:
        wrecks = (r for r, state in result.racers.items() if state.resources.get(INTEGRITY, 1) <= 0)
        return dict.fromkeys(wrecks, "wrecked")

    def build_charts(
        self, history: Sequence[StageSummary[SegmentResult]], entrants: Mapping[int, EntrantInfo]
    ) -> Sequence[Chart]:
        """Return one chart per resource. A series ends at the Segment that eliminates its racer."""

        def build_chart(resource: str, chart_entrants: Mapping[int, EntrantInfo]) -> Chart:
            def get_values(stage: StageSummary[SegmentResult]) -> dict[int, int]:
                racers = stage.result.racers
                remaining = {
                    r: racers[r].resources[resource] for r in chart_entrants if racers[r].pool
                }
                return remaining | stage.totals if resource == POSITION else remaining

            return build_stage_chart(
                resource.lower(), resource, self.unit, history, chart_entrants, get_values
            )

        if history and history[-1].result.finish:
            # Use the standings, since an adjustment after the finish can change the winner.
            *earlier_stages, last = history
            win_marker = last.standings[0].entrant, Marker(MarkerType.WIN, "Wins the race")
            history = [*earlier_stages, replace(last, markers=(win_marker, *last.markers))]
        field = history[0].result.field if history else None
        named_racers = {
            racer: entrant_info for racer, entrant_info in entrants.items() if racer != field
        }
        return [
            build_chart(POSITION, entrants),
            *(build_chart(r, named_racers) for r in (FUEL, INTEGRITY, FOCUS)),
        ]

    def redact_setup(self, setup: Setup) -> Setup:
        """Return `setup` without the private texts of its special and environment rules."""
        special = replace(setup.segment.special, text="")
        return replace(
            setup,
            segment=replace(setup.segment, special=special),
            environment=replace(setup.environment, text=""),
        )

    def choose_auto_answer(
        self,
        stage_input: BurnStageInput,
        result: SegmentResult,
        question: Question,
        rng: RandomSource,
    ) -> object | None:
        """Spend a Bonus on a random available attack, with probability 1/3."""
        attacks = question.answer_type.get_options()[1:] if question.step == Step.SPEND else ()
        if attacks and Dice(1, 3).roll_total(rng) == 1:
            attack_id: str = choose_random(attacks, rng).value
            return attack_id
        return None


NEON_BURN = NeonBurn()
