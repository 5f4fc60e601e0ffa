"""The format-independent model of an exported document. Every string is plain text."""

from collections.abc import Sequence

from msgspec import Struct

from rallymarshal.campaign.views.export_data import LogRecord
from rallymarshal.core.charts import Chart
from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.times import SECOND, format_gap

_MAX_BOXES = 120


class Amount(Struct, frozen=True):
    """A time in tenths of a second, or money in dollars, according to unit."""

    value: int
    unit: Unit
    is_gap: bool = False


type CellValue = str | int | float | Amount | EntrantInfo | None


class Table(Struct, frozen=True):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[CellValue]]
    ruled: bool = False
    """If true, rows have borders and extra height for handwriting."""

    def is_numeric_column(self, column: int) -> bool:
        return any(isinstance(row[column], int | float | Amount) for row in self.rows)

    def drop_empty_columns(self) -> Table:
        """Return a copy without the columns whose cells are all None or empty."""
        used_columns = [
            index
            for index in range(len(self.columns))
            if any(r[index] not in (None, "") for r in self.rows)
        ]
        rows = [[row[index] for index in used_columns] for row in self.rows]
        return Table(self.title, [self.columns[index] for index in used_columns], rows)


class Text(Struct, frozen=True):
    text: str


class MessageList(Struct, frozen=True):
    title: str
    lines: Sequence[LogRecord]


class Podium(Struct, frozen=True):
    places: Sequence[tuple[str, EntrantInfo, str]]
    """Tuples of the ordinal position, the entrant and the formatted total."""


class Slip(Struct, frozen=True):
    entrant_info: EntrantInfo
    lines: Sequence[str]
    blank: str
    """The label of the field that the player fills in."""


class Slips(Struct, frozen=True):
    slips: Sequence[Slip]


class BoxTrack(Struct, frozen=True):
    """A row of boxes to mark by hand, such as a part's DP."""

    label: str
    total: int | None
    """None if it is not known."""
    marked: int = 0

    @property
    def box_count(self) -> int:
        """total, or 0 if it is unknown or too large to draw."""
        return self.total if self.total and self.total <= _MAX_BOXES else 0

    @property
    def caption(self) -> str:
        if self.total is None:
            return f"{self.label}: {self.marked} lost" if self.marked else f"{self.label}:"
        remaining = f"{max(self.total - self.marked, 0)} of " if self.marked > 0 else ""
        return f"{self.label}: {remaining}{self.total}"


class Panel(Struct, frozen=True):
    title: str
    detail: str = ""
    tracks: Sequence[BoxTrack] = ()
    figure: str = ""
    """A value in large type."""


class PanelGrid(Struct, frozen=True):
    title: str
    rows: Sequence[Sequence[Panel | None]]
    """A row's cells have equal widths. None is an empty cell."""


type Block = Table | Text | MessageList | Podium | Slips | PanelGrid | Chart


class Chapter(Struct, frozen=True):
    """A section that starts on a new page."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
    colour: str = "#f5a524"


class Document(Struct, frozen=True):
    kind: str
    campaign_name: str
    referee: bool
    chapters: Sequence[Chapter]
    recipient: str = ""
    """The name of the one team that may read it, if it has that team's secrets."""
    paper: str = ""
    """As in ExportRequest."""

    @property
    def title(self) -> str:
        return f"{self.campaign_name} · {self.kind}"

    @property
    def edition(self) -> str:
        if self.recipient:
            return "Private: for this team only"
        return "Referee's edition: contains secrets" if self.referee else "Players' edition"


def format_value(value: CellValue) -> str:
    match value:
        case None:
            return ""
        case Amount():
            return (
                format_gap(value.value) if value.is_gap else value.unit.format_amount(value.value)
            )
        case EntrantInfo():
            return value.name
        case int() | float():
            return str(value).removesuffix(".0").replace("-", "−")
    return value


def to_raw_value(value: CellValue) -> str | float | None:
    """Return value in machine-readable form, with times in seconds."""
    if isinstance(value, Amount):
        return value.value / SECOND if value.unit is Unit.TIME else value.value
    return value.name if isinstance(value, EntrantInfo) else value


def get_contrast_colour(colour: str) -> str:
    """Return a legible text colour for the `#rrggbb` background colour."""
    red, green, blue = bytes.fromhex(colour[1:])
    return "#10131a" if 0.299 * red + 0.587 * green + 0.114 * blue > 127 else "#ffffff"
