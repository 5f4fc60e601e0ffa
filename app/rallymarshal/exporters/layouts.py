"""The contract through which a game defines its tables in the shared exports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rallymarshal.campaign.views.export_data import EventRecord, ExportData
from rallymarshal.core.ids import EventId
from rallymarshal.exporters.document import CellValue, Table
from rallymarshal.storage.database import Database

type Rows = Iterable[list[CellValue]]
type SkillFormatter = Callable[[int, str], str]
"""Returns the level's name, given the points and the skill's name."""


@dataclass(frozen=True, kw_only=True)
class ExportLayout[ResultT]:
    """ResultT is the game's stage result. A game with no layout exports each stage's standings."""

    stage_columns: Sequence[str]
    """Column titles. In lower case, they are also the JSON keys of a stage's results."""
    build_stage_rows: Callable[[EventRecord, ResultT], Rows]
    get_stage_title: Callable[[ResultT], str]
    describe_conditions: Callable[[ResultT], str] = lambda _: ""
    build_summary_tables: Callable[[EventRecord], Iterable[Table]] = lambda _: ()
    """Tables that follow the event's standings, in its report and in the yearbook."""
    build_report_tables: Callable[[EventRecord], Iterable[Table]] = lambda _: ()
    """Tables that only the event's report has."""
    build_yearbook_tables: Callable[[ExportData], Iterable[Table]] = lambda _: ()
    """Campaign-wide tables for the yearbook's first chapter."""
    build_results_table: Callable[[Database, EventId], Table] | None = None
    """Replaces the default Results sheet with one that the game's importer accepts."""
    create_skill_formatter: Callable[[Database], SkillFormatter] | None = None
    """Characters are shared, so the first game that defines this names all skill levels."""


def join_title(title: str, name: str) -> str:
    """Return `title: name`, or title alone if name is empty."""
    return f"{title}: {name}" if name else title
