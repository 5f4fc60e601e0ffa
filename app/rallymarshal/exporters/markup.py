"""Renders a Document as self-contained HTML or as Markdown."""

import re
from collections.abc import Callable, Iterator
from itertools import batched

lazy import jinja2

from rallymarshal.core.charts import Chart
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import add_bidi_marks
from rallymarshal.exporters import svg
from rallymarshal.exporters.document import (
    Block,
    CellValue,
    Document,
    MessageList,
    PanelGrid,
    Podium,
    Slips,
    Table,
    Text,
    format_value,
    get_contrast_colour,
)
from rallymarshal_resources import ROOT

# Characters that forums and chat clients interpret as formatting, links, mentions or emoji names.
_MARKDOWN_SPECIAL = re.compile(
    r"[\\`*_\[\]|~^#@$]|^[-+=]|(?<=\])\(|:(?=//|[a-z_]+:)|(?<=www)\.|(?<=^\d)[.)](?= )"
)


def render_html(document: Document, progress: ProgressCallback) -> bytes:
    loader = jinja2.FileSystemLoader(ROOT / "templates")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=lambda value: add_bidi_marks(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        format_value=format_value, contrast_colour=get_contrast_colour, svg=svg.render_svg
    )
    environment.tests.update(
        text=_create_type_test(Text),
        chart=_create_type_test(Chart),
        podium=_create_type_test(Podium),
        slips=_create_type_test(Slips),
        panel_grid=_create_type_test(PanelGrid),
        message_list=_create_type_test(MessageList),
        entrant=_create_type_test(EntrantInfo),
    )
    template = environment.get_template("document.html")
    return template.render(document=document, progress=progress).encode()


def _create_type_test(expected_type: type) -> Callable[[object], bool]:
    return lambda value: isinstance(value, expected_type)


def render_markdown(document: Document) -> str:
    """Charts and podiums are omitted, since the adjacent tables have the same values."""
    parts = [f"*{_escape_markdown(document.title)} · {document.edition}*"]
    for chapter in document.chapters:
        parts += [f"# {_escape_markdown(chapter.title)}", _escape_markdown(chapter.subtitle)]
        parts += [text for block in chapter.blocks for text in _render_block(block)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _render_block(block: Block) -> Iterator[str]:
    if isinstance(block, Table | MessageList | PanelGrid) and block.title:
        yield f"## {_escape_markdown(block.title)}"
    match block:
        case Text():
            yield _escape_markdown(block.text)
        case Table():
            yield _render_table(block)
        case MessageList():
            lines = []
            for line in block.lines:
                text = (
                    f"**{_escape_markdown(line.text)}**"
                    if line.headline
                    else _escape_markdown(line.text)
                )
                lines.append(f"- {'*Secret:* ' * line.secret}{text}")
            yield "\n".join(lines)
        case PanelGrid():
            lines = []
            for panel in (panel for row in block.rows for panel in row if panel):
                texts = [panel.figure, panel.detail]
                for track in panel.tracks:
                    boxes = ("■" * track.marked).ljust(track.box_count, "□")[: track.box_count]
                    groups = map("".join, batched(boxes, 5, strict=False))
                    texts.append(" ".join((track.caption, *groups)))
                details = _escape_markdown(" · ".join(filter(None, texts)))
                lines.append(f"- **{_escape_markdown(panel.title)}** {details}")
            yield "\n".join(lines)
        case Slips():
            for slip in block.slips:
                details = _escape_markdown(" · ".join(slip.lines))
                yield f"**{_escape_markdown(slip.entrant_info.name)}** · {details} · {slip.blank}:"


def _render_table(table: Table) -> str:
    """Cells are padded, so that the table is legible where Markdown is not rendered."""

    def format_cell(value: CellValue) -> str:
        text = format_value(value)
        return _escape_markdown(text) if isinstance(value, str | EntrantInfo) else text

    columns = []
    for index, title in enumerate(table.columns):
        texts = [_escape_markdown(title), *(format_cell(row[index]) for row in table.rows)]
        width, is_numeric = min(max(3, *map(len, texts)), 40), table.is_numeric_column(index)
        padded = [text.rjust(width) if is_numeric else text.ljust(width) for text in texts]
        columns.append([padded[0], "-" * (width - 1) + "-:"[is_numeric], *padded[1:]])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def _escape_markdown(text: str) -> str:
    text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"&(?=\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
