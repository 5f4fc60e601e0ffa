"""The `Game` implementation for Death Rally."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from rallymarshal.core import ledger
from rallymarshal.core.charts import Chart, Marker, StageSummary, build_stage_chart
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.explanations import Unit
from rallymarshal.core.game import Game
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import EntrantInfo, Standing, compute_positions
from rallymarshal.core.text import format_ordinal
from rallymarshal.games.death_rally.rules import stage
from rallymarshal.games.death_rally.rules.autoplay import choose_rally_answer
from rallymarshal.games.death_rally.rules.chart_markers import iter_chart_markers
from rallymarshal.games.death_rally.rules.result import Fate, StageResult, Step
from rallymarshal.games.death_rally.rules.setup import RallyAction, RallyStageInput, Setup
from rallymarshal.games.death_rally.rules.tables import Rules

_STEP_DESCRIPTIONS = {
    Step.CONDITIONS: "the conditions come next",
    Step.SPEEDS: "speeds are being chosen",
    Step.HAZARDS: "hazards are being rolled",
    # The checks are secret, so the published result stays at this step during the fights.
    Step.ENCOUNTERS: "encounters and fights are under way",
    Step.FIGHTS: "the fights are being settled",
    Step.CLOSE: "it is ready to close",
}


class DeathRally(Game[Rules, Setup, StageResult]):
    id = Rules.game
    title = "Death Rally"
    unit = "stage"
    total_name = "Time"
    total_unit = Unit.TIME
    has_long_stages = True
    has_provisional_standings = True

    rules_type = Rules
    setup_type = Setup
    result_type = StageResult
    action_type = RallyAction

    def evaluate_stage(self, stage_input: RallyStageInput, context: RuleContext) -> StageResult:
        return stage.evaluate_rally_stage(stage_input, context)

    def is_last_stage(self, result: StageResult) -> bool:
        return result.number >= result.stage_count

    def compute_standings(
        self, result: StageResult | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        totals = {car: balances.get(ledger.get_time_account(car), 0) for car in entrants}
        if result and not result.closed:
            totals |= result.totals
        active_cars = [car for car, entrant_info in entrants.items() if not entrant_info.withdrawn]
        if any(totals.values()):
            ranking = compute_positions(
                {car: (totals[car], entrants[car].tiebreak) for car in active_cars}
            )
            table = [Standing(car, position, totals[car]) for car, position in ranking.items()]
        else:
            table = [Standing(car, None, None) for car in active_cars]
        return table + [
            Standing(car, None, totals[car], "withdrawn")
            for car, entrant_info in entrants.items()
            if entrant_info.withdrawn
        ]

    def describe_progress(self, result: StageResult) -> str:
        stage_label = f"stage {result.number} of {result.stage_count}"
        if result.closed:
            return f"after {stage_label}"
        done_flags = [card.done for card in result.fights if not card.fight.peaceful]
        if result.step is Step.FIGHTS and False in done_flags:
            ordinal = format_ordinal(done_flags.index(False) + 1)
            return f"{stage_label}; the {ordinal} fight is on the table"
        return f"{stage_label}; {_STEP_DESCRIPTIONS[result.step]}"

    def list_discrepancies(
        self, original: StageResult, corrected: StageResult
    ) -> Iterable[tuple[int, str]]:
        # An untracked car's damage is recorded only on paper, so a correction can't change it.
        for car, old_hazard in original.hazards.items():
            new_hazard = corrected.hazards.get(car)
            if new_hazard and new_hazard.damage is None and new_hazard.row != old_hazard.row:
                yield (
                    car,
                    f"would have met “{new_hazard.row.name}”, "
                    f"and keeps the damage of “{old_hazard.row.name}”",
                )

    def list_markers(self, result: StageResult) -> Iterable[tuple[int, Marker]]:
        return iter_chart_markers(result)

    def build_charts(
        self, history: Sequence[StageSummary[StageResult]], entrants: Mapping[int, EntrantInfo]
    ) -> Sequence[Chart]:
        times = build_stage_chart(
            "times",
            "Stage times",
            self.unit,
            history,
            entrants,
            lambda stage: {car: time.total for car, time in stage.result.times.items()},
            unit=Unit.TIME,
            inverted=True,
        )
        totals = build_stage_chart(
            "total-time",
            "Total time by stage",
            self.unit,
            history,
            entrants,
            lambda stage: stage.totals,
            unit=Unit.TIME,
            inverted=True,
        )
        return [*super().build_charts(history, entrants), times, replace(totals, is_in_json=False)]

    def get_crew(self, result: StageResult, entrant: int) -> Sequence[CharacterId]:
        crew_ids = result.crews.get(entrant, ())
        return [
            character_id
            for character_id in crew_ids
            if not result.fates.get(character_id, Fate.UNHURT).is_fatal
        ]

    def redact_setup(self, setup: Setup) -> Setup:
        cars = {
            entrant: replace(
                car,
                weight=None,
                design=None,
                dropped_weapons=(),
                gas_engine=False,
                is_disabled=False,
                penalties=(),
                wounded=(),
                suits={},
            )
            for entrant, car in setup.cars.items()
        }
        return replace(setup, cars=cars)

    def choose_auto_answer(
        self,
        stage_input: RallyStageInput,
        result: StageResult,
        question: Question,
        rng: RandomSource,
    ) -> object | None:
        return choose_rally_answer(stage_input, result, question, rng)


DEATH_RALLY = DeathRally()
