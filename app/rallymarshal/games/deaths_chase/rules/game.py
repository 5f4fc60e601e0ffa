"""The `Game` implementation for Death's Chase."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from rallymarshal.core.charts import Chart, Marker, MarkerType, Series, StageSummary
from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.game import Game
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.standings import EntrantInfo, Standing
from rallymarshal.games.deaths_chase.rules import cards, rounds
from rallymarshal.games.deaths_chase.rules.damage import SHAKEN, UNHARMED
from rallymarshal.games.deaths_chase.rules.result import Declaration, RoundResult, Step
from rallymarshal.games.deaths_chase.rules.setup import ChaseAction, ChaseStageInput, Setup
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal.games.deaths_chase.rules.traits import DamageRoll

_STEP_DESCRIPTIONS = {
    Step.DEAL: "the Race Order is being dealt",
    Step.PITS: "the racers are in the pits",
    Step.PILOTING: "Piloting is being rolled",
    Step.CARDS: "the cards are being drawn",
    Step.TURNS: "turns are being taken",
    Step.CLOSE: "it is ready to close",
}


class DeathsChase(Game[Rules, Setup, RoundResult]):
    id = Rules.game
    title = "Death's Chase"
    unit = "round"
    total_name = ""

    rules_type = Rules
    setup_type = Setup
    result_type = RoundResult
    action_type = ChaseAction

    def evaluate_stage(self, stage_input: ChaseStageInput, context: RuleContext) -> RoundResult:
        return rounds.evaluate_round(stage_input, context)

    def is_last_stage(self, result: RoundResult) -> bool:
        return result.is_last

    def compute_standings(
        self, result: RoundResult | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        if result is None:
            return [Standing(racer, None, None) for racer in entrants]
        positions = enumerate(result.order, 1)
        return [
            *(
                Standing(racer, position if result.is_dealt else None, None)
                for position, racer in positions
            ),
            *(Standing(racer, None, None, result.states[racer].out) for racer in result.crashed),
        ]

    def describe_progress(self, result: RoundResult) -> str:
        progress_text = f"lap {result.lap} of {result.laps}, round {result.round}"
        return (
            f"after {progress_text}"
            if result.closed
            else f"{progress_text}; {_STEP_DESCRIPTIONS[result.step]}"
        )

    def format_stage_name(self, number: int, get_previous: Callable[[], RoundResult | None]) -> str:
        previous_result = get_previous()
        lap, round_number = previous_result.next_lap_and_round if previous_result else (1, 1)
        return f"lap {lap}, round {round_number}"

    def get_harmful_answers(self, context: RuleContext) -> Mapping[str, str]:
        return {
            key: f"{question.prompt}: {question.answer_type.format_value(question.value)}"
            for key, question in context.questions.items()
            if (question.default == UNHARMED or isinstance(question.answer_type, DamageRoll))
            and (question.value or 0) > SHAKEN
        }

    def list_markers(self, result: RoundResult) -> Iterable[tuple[int, Marker]]:
        eliminated = result.history[-1].eliminated
        markers = [
            (r, Marker(MarkerType.WRECK, result.states[r].out.capitalize())) for r in eliminated
        ]
        return markers + [
            (racer, Marker(MarkerType.WIN)) for racer in result.order[:1] if result.is_last
        ]

    def get_casualties(self, result: RoundResult) -> Mapping[int, str]:
        return {racer: result.states[racer].out for racer in result.crashed}

    def build_charts(
        self, history: Sequence[StageSummary[RoundResult]], entrants: Mapping[int, EntrantInfo]
    ) -> Sequence[Chart]:
        """Return the lap chart. An eliminated racer keeps their position in their last round."""
        orders = history[-1].result.history
        markers = [
            (index, *marker) for index, stage in enumerate(history, 1) for marker in stage.markers
        ]

        def list_positions(racer: int) -> tuple[int | None, ...]:
            positions: list[int | None] = []
            for snapshot in orders:
                last_position = (
                    positions[-1] if positions and racer in snapshot.eliminated else None
                )
                positions.append(
                    snapshot.order.index(racer) + 1 if racer in snapshot.order else last_position
                )
            return tuple(positions)

        series = (
            Series(
                entrant_info.name,
                entrant_info.number,
                entrant_info.colour,
                list_positions(r),
                tuple((index, m) for index, entrant, m in markers if entrant == r),
            )
            for r, entrant_info in entrants.items()
        )
        chart = Chart(
            id="positions",
            title="Lap chart",
            step_name="Lap and round",
            steps=tuple(f"L{o.lap} R{o.round}" if o.round else "Deal" for o in orders),
            step_titles=tuple(
                f"Lap {o.lap}, round {o.round}" if o.round else "The deal" for o in orders
            ),
            series=tuple(series),
            inverted=True,
        )
        return [chart]

    def choose_auto_answer(
        self,
        stage_input: ChaseStageInput,
        result: RoundResult,
        question: Question,
        rng: RandomSource,
    ) -> object | None:
        """Avoid clubs, prefer passing to attacking, and spend a Benny on any failed check."""
        legal_values = [option.value for option in question.answer_type.get_options()]
        if isinstance(question.answer_type, cards.CardChoice):
            return next((card for card in legal_values if not cards.is_club(card)), None)
        if Declaration.HOLD in legal_values:
            return Declaration(legal_values[0])
        if UNHARMED in legal_values:
            wounds = find_range_row(
                stage_input.rules.simulated_damage, Dice(2).roll_total(rng)
            ).wounds
            return UNHARMED if wounds is None else min(wounds, stage_input.rules.wounds.wrecked_at)
        return legal_values[-1] if legal_values else None


DEATHS_CHASE = DeathsChase()
