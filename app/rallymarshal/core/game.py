"""The interface that a game's pure rules implement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rallymarshal.core.charts import Chart, Marker, StageSummary, build_stage_chart
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.core.standings import EntrantInfo, Standing


@dataclass(frozen=True)
class StageInput[RulesT: Rulebook, SetupT, ResultT]:
    """The input of a stage's rules, other than its answers and actions."""

    number: int
    rules: RulesT
    setup: SetupT
    """The configuration that was entered for this stage. A correction never changes it."""
    entrants: Mapping[int, EntrantInfo]
    balances: Balances
    """The initial balances of all owners in the event. A correction recomputes them."""
    previous: ResultT | None = None


class Game[RulesT: Rulebook, SetupT, ResultT](ABC):
    id: ClassVar[str]
    title: ClassVar[str]
    unit: ClassVar[str]
    """The game's term for a stage."""
    total_name: ClassVar[str]
    """The heading of the total in the standings. Empty if the game has none."""
    total_unit: ClassVar[Unit] = Unit.NUMBER
    has_live_rules: ClassVar[bool] = False
    """If true, a house rule also applies to a stage that has answers."""
    has_live_charts: ClassVar[bool] = False
    """If true, build_charts receives the open stage after the closed ones."""
    has_provisional_standings: ClassVar[bool] = False
    """If true, an open stage's totals are estimates, which reported standings omit by default."""
    has_long_stages: ClassVar[bool] = False
    """If true, every closed stage triggers a backup, with no minimum interval."""
    is_nested: ClassVar[bool] = False
    """If true, its events belong to other events, and `campaign.event_index` omits them.

    Its `GamePlugin.is_nested` must be equal, so that listing events imports no game.
    """
    has_static_input: ClassVar[bool] = False
    """If true, every stage's setup is the event's terms, and it has no entrants or balances."""
    has_redacted_results: ClassVar[bool] = False
    """If true, the public result is redact_result of the full one, and is not stored."""
    logs_inputs: ClassVar[bool] = True
    """If false, opening a stage, an answer and an action write no log entry."""

    rules_type: type[RulesT]
    setup_type: type[SetupT]
    result_type: type[ResultT]
    action_type: Any
    """A tagged struct, or a union of them."""

    @abstractmethod
    def evaluate_stage(
        self, stage_input: StageInput[RulesT, SetupT, ResultT], context: RuleContext
    ) -> ResultT:
        """Apply the rules as far as the answers allow, ending with context.request_close."""

    @abstractmethod
    def is_last_stage(self, result: ResultT) -> bool:
        """Return whether closing the stage with result ends the event."""

    @abstractmethod
    def compute_standings(
        self, result: ResultT | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        """Return the standings, best first, from the latest open or closed stage and balances."""

    @abstractmethod
    def describe_progress(self, result: ResultT) -> str:
        """Return a progress summary, such as `stage 3 of 8; the second fight is on the table`."""

    def format_stage_name(self, number: int, get_previous: Callable[[], ResultT | None]) -> str:
        """Return a name such as `stage 3`. get_previous loads the previous stage's result."""
        return f"{self.unit} {number}"

    def list_discrepancies(
        self, original: ResultT, corrected: ResultT
    ) -> Iterable[tuple[int, str]]:
        """Return (entrant id, message) for each corrected effect that is recorded only on paper."""
        return ()

    def get_harmful_answers(self, context: RuleContext) -> Mapping[str, str]:
        """Describe, by key, the answers that harm a rival. A correction reports dropping one."""
        return {}

    def list_markers(self, result: ResultT) -> Iterable[tuple[int, Marker]]:
        """Return (entrant id, marker) for each win, wreck and death in a closed stage."""
        return ()

    def build_charts(
        self, history: Sequence[StageSummary[ResultT]], entrants: Mapping[int, EntrantInfo]
    ) -> Sequence[Chart]:
        """Return charts of history, which is oldest first. `core.charts` has an example."""
        common_args = (self.unit, history, entrants)
        title = f"Positions by {self.unit}"
        position_chart = build_stage_chart(
            "positions", title, *common_args, lambda s: s.positions, inverted=True
        )
        if not self.total_name:
            return [position_chart]
        unit = self.total_unit
        if unit is Unit.TIME:
            title = "Gap to the leader"
            total_chart = build_stage_chart(
                "gap", title, *common_args, lambda s: s.gaps, unit=unit, inverted=True
            )
        else:
            total_chart = build_stage_chart(
                "total", self.total_name, *common_args, lambda s: s.totals, unit=unit
            )
        return [total_chart, position_chart]

    def get_crew(self, result: ResultT, entrant: int) -> Sequence[int]:
        """Return the ids of the living characters in entrant, if it is a vehicle."""
        return ()

    def get_casualties(self, result: ResultT) -> Mapping[int, str]:
        """Return possible causes of death by entrant id, for the referee to decide."""
        return {}

    def redact_setup(self, setup: SetupT) -> SetupT:
        """Return setup without its secrets."""
        return setup

    def redact_result(self, result: ResultT) -> ResultT:
        """Return result without its secrets. It is called only if has_redacted_results."""
        return result

    def choose_auto_answer(
        self,
        stage_input: StageInput[RulesT, SetupT, ResultT],
        result: ResultT,
        question: Question,
        rng: RandomSource,
    ) -> object | None:
        """Return the answer for automatic play, or None to roll it or use its default."""
        return None


type AnyGame = Game[Any, Any, Any]
"""A game that was looked up by id, so that its type arguments are not known statically."""
