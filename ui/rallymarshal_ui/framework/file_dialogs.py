"""Default directories, and the file chooser."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QFileDialog

from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.text import replace_undecodable
from rallymarshal_ui.framework import settings
from rallymarshal_ui.widgets.dialog import FormDialog


def get_default_directory() -> Path:
    """Return the newest recent campaign's writable directory, or else Documents."""
    for path, _ in settings.list_recent_campaigns():
        # QString drops the surrogate escapes of a non-UTF-8 name, leaving a different path.
        if replace_undecodable(str(path.parent)) != str(path.parent):
            continue
        if os.access(path.parent, os.W_OK) and path.parent != get_user_directories().user_data_path:
            return path.parent
    return get_documents_directory()


def get_local_paths(urls: Iterable[QUrl]) -> list[Path]:
    """Return the paths of the file URLs. Unlike toLocalFile, this preserves non-UTF-8 names."""
    return [
        Path(url.toLocalFile())
        if url.host() or url.toLocalFile().isascii()
        else Path.from_uri(url.toEncoded().toStdString())
        for url in urls
        if url.isLocalFile()
    ]


def get_documents_directory() -> Path:
    documents = get_user_directories().user_documents_path
    return documents if documents.is_dir() else Path.home()


def open_file_dialog(
    dialog: FormDialog,
    title: str,
    name_filters: str,
    on_selected: Callable[[Path], object],
    save_name: str = "",
) -> None:
    """Open a save dialog if `save_name` is given, or else an open dialog, without blocking."""
    file_dialog = QFileDialog(dialog, title, str(get_default_directory()), name_filters)
    file_dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_name:
        file_dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        file_dialog.setDefaultSuffix(save_name.rpartition(".")[2])
        file_dialog.selectFile(save_name)
    else:
        file_dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    file_dialog.fileSelected.connect(lambda path: on_selected(Path(path)))
    file_dialog.open()
