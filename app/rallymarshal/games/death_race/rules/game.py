"""The `Game` implementation for Death Race."""

from collections.abc import Mapping, Sequence

from rallymarshal.core.charts import Chart, StageSummary
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.game import Game
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import EntrantInfo, Standing, compute_positions
from rallymarshal.core.text import format_count, format_ordinal
from rallymarshal.games.death_race.rules import answer_keys, chart, race
from rallymarshal.games.death_race.rules.autoplay import generate_incidents
from rallymarshal.games.death_race.rules.result import (
    Racer,
    RaceResult,
    RacerState,
    get_score_account,
)
from rallymarshal.games.death_race.rules.setup import AnyRaceAction, RaceStageInput, Setup
from rallymarshal.games.death_race.rules.tables import Rules


def format_racer_status(racer: Racer) -> str:
    """Return the status shown in the standings, which is empty for a running racer."""
    if racer.place:
        return f"Finished {format_ordinal(racer.place)}"
    return "" if racer.state is RacerState.RUNNING else racer.state.value


class DeathRace(Game[Rules, Setup, RaceResult]):
    id = Rules.game
    title = "Death Race"
    unit = "race"
    total_name = "Score"
    has_live_rules = True
    has_live_charts = True

    rules_type = Rules
    setup_type = Setup
    result_type = RaceResult
    action_type = AnyRaceAction

    def evaluate_stage(self, stage_input: RaceStageInput, context: RuleContext) -> RaceResult:
        return race.evaluate_race(stage_input, context)

    def is_last_stage(self, result: RaceResult) -> bool:
        return True

    def compute_standings(
        self, result: RaceResult | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        if result is None:
            return [Standing(racer, None, None) for racer in entrants]
        totals = {racer: balances.get(get_score_account(racer), 0) for racer in result.racers}
        order: dict[int, tuple[int, ...]] = {
            racer.id: (
                -totals[racer.id],
                racer.place or len(totals) + 1,
                -result.pieces[answer_keys.build_racer_key(racer.id)].section,
                -racer.tiebreak,
            )
            for racer in result.racers.values()
        }
        return [
            Standing(racer, position, totals[racer], format_racer_status(result.racers[racer]))
            for racer, position in compute_positions(order).items()
        ]

    def describe_progress(self, result: RaceResult) -> str:
        progress_text = f"section {result.laid_count} of {result.length}"
        if result.end_reason:
            return f"{progress_text}; {result.end_reason}"
        out_of_control_count = len(result.out_of_control)
        return (
            f"{progress_text}; {format_count(out_of_control_count, 'vehicle')} out of control"
            if out_of_control_count
            else progress_text
        )

    def get_casualties(self, result: RaceResult) -> Mapping[int, str]:
        cars = {racer: result.pieces[answer_keys.build_racer_key(racer)] for racer in result.racers}
        wrecks = (r.id for r in result.racers.values() if r.state is RacerState.DESTROYED)
        killed = (racer for racer, car in cars.items() if car.people[0].dead)
        return dict.fromkeys(wrecks, "wrecked") | dict.fromkeys(killed, "killed")

    def build_charts(
        self, history: Sequence[StageSummary[RaceResult]], entrants: Mapping[int, EntrantInfo]
    ) -> Sequence[Chart]:
        return [chart.build_score_chart(stage, entrants) for stage in history]

    def choose_auto_answer(
        self, stage_input: RaceStageInput, result: RaceResult, question: Question, rng: RandomSource
    ) -> object | None:
        if question.key == answer_keys.build_auto_actions_key(result.sequence_index):
            # No incidents once the road is complete: a crash could remove the chosen finisher.
            is_road_complete = result.laid_count == result.length
            return (
                ()
                if is_road_complete
                else generate_incidents(stage_input.rules.autoplay, result, rng)
            )
        return None


DEATH_RACE = DeathRace()
