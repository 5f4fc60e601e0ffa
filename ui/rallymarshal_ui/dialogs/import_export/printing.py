"""Paints laid-out pages on a PDF, a printer or an image."""

import re
import sys

from PySide6.QtCore import QBuffer, QMarginsF, QUuid
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QPagedPaintDevice,
    QPainter,
    QPdfWriter,
)

from rallymarshal.core.errors import StorageError
from rallymarshal.core.progress import ProgressCallback, iterate_with_progress
from rallymarshal.exporters.document import Document
from rallymarshal.exporters.service import scale_progress
from rallymarshal_ui.dialogs.import_export.page_layout import (
    PAGE_WIDTH,
    PageCommands,
    get_page_height,
    layout_document,
)
from rallymarshal_ui.dialogs.import_export.paper import get_page_size

_DATE_PATTERN = re.compile(rb"/(?:Creation|Mod)Date \([^)]*\)")
_EMPTY_METADATA = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'


def print_document(
    device: QPagedPaintDevice, document: Document, progress: ProgressCallback
) -> None:
    """Paint the pages in device.pageRanges(), scaled to fit the paper.

    Raises StorageError if painting can't begin on device.
    """
    pages = layout_document(document, scale_progress(progress, 0, 0.4))
    ranges = device.pageRanges()
    selected_pages = [
        page for n, page in enumerate(pages, 1) if ranges.isEmpty() or ranges.contains(n)
    ]
    painter = QPainter()
    if not painter.begin(device):
        raise StorageError("The printer can't be started. Save a PDF instead.")
    try:
        scale = min(device.width() / PAGE_WIDTH, device.height() / get_page_height(document.paper))
        painter.scale(scale, scale)
        for index, page in enumerate(
            iterate_with_progress(selected_pages, scale_progress(progress, 0.4, 1))
        ):
            if index:
                device.newPage()
            for draw_command in page:
                draw_command(painter)
    finally:
        painter.end()


def render_pdf(document: Document, progress: ProgressCallback) -> bytes:
    """Return document as a PDF with no dates or random id, so that the bytes are reproducible."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(get_page_size(document.paper))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(document.title)
    writer.setCreator("Rally Marshal")
    writer.setDocumentId(QUuid.createUuidV5(QUuid(), document.title.encode()))
    writer.setDocumentXmpMetadata(_EMPTY_METADATA)
    print_document(writer, document, progress)
    # Padding to the same length keeps the offsets in the PDF's cross-reference table valid.
    return _DATE_PATTERN.sub(lambda match: b" " * len(match[0]), bytes(buffer.data().data()), 2)


def render_pdf_headless(document: Document, progress: ProgressCallback) -> bytes:
    """Call render_pdf, first creating a windowless QGuiApplication if there is none."""
    if QGuiApplication.instance() is None:
        # On Windows the offscreen plugin loads no system fonts, so scripts have no fallback.
        plugin = "windows" if sys.platform == "win32" else "offscreen"
        QGuiApplication(["rally-marshal", "-platform", plugin])
    return render_pdf(document, progress)


def render_page_image(page: PageCommands, width: int, paper: str = "") -> QImage:
    scale = width / PAGE_WIDTH
    image = QImage(width, round(get_page_height(paper) * scale), QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.setPen("#b8bfcc")
        painter.drawRect(image.rect().adjusted(0, 0, -1, -1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        for draw_command in page:
            draw_command(painter)
    return image
