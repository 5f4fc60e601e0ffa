"""The contract of an importer, which the import dialog and the command line share."""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rallymarshal.core.ids import EventId
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.random_tables import DiceTable
from rallymarshal.importers.sources import Diagnostics, ImportPreview, ImportSource
from rallymarshal.storage.database import Database

ImportOptions = dict[str, object]
"""Values by command-line option name. Each importer converts its own keys and ignores the rest."""


@dataclass(frozen=True)
class OptionField:
    """An option in the import dialog: a checkbox, a combo box or a text field."""

    key: str
    title: str
    default: str | bool = ""
    choices: Mapping[str, str] | None = None
    """Labels by value."""
    placeholder: str = "Automatic"
    width: int = 200
    is_live: bool = False
    """If true, the preview is refreshed on each keystroke."""
    is_on_demand: bool = False
    """If true, the field is hidden until it is a PreparedImport's required_option."""
    depends_on: tuple[str, str] | None = None
    """The key of another option, and the value for which this one applies."""
    shortcut: str = ""
    """The key sequence that toggles a checkbox."""

    def is_visible(self, options: ImportOptions, required_option: str) -> bool:
        if self.depends_on:
            return options[self.depends_on[0]] == self.depends_on[1]
        return not self.is_on_demand or self.key == required_option or bool(options[self.key])


@dataclass(frozen=True)
class PreparedImport:
    """A parsed source. Nothing is written until run_import is executed as a command."""

    preview: ImportPreview
    diagnostics: Diagnostics
    to_json: Callable[[], Mapping[str, object]]
    """Returns the parsed content, for `--format json`."""
    run_import: Callable[[Database, ProgressCallback], EventId | None]
    """Returns the id of the event that it created, if any."""
    required_option: str = ""
    """The ImportOptions key that this source needs a value for, if any."""
    follow_up_message: str = ""
    run_preview: Callable[[Database, ProgressCallback], object] | None = None
    """Replaces run_import in a preview, where run_import would be too slow."""


@dataclass(frozen=True)
class Importer:
    title: str
    prepare_import: Callable[
        [Database, ImportSource, ImportOptions, ProgressCallback], PreparedImport
    ]
    add_arguments: Callable[[ArgumentParser], None] = lambda _: None
    """Declares this importer's options for `rally-marshal import`."""
    score_header: Callable[[list[str]], int] = lambda _: 0
    """For type detection: rates a row of normalized titles. 0 means that it is no header."""
    matches_text: Callable[[str], bool] = lambda _: False
    """For type detection, when the source has no header row that any importer recognizes."""
    claims_header: Callable[[str], bool] = lambda _: False
    """For type detection: whether a row that resembles a header is this importer's own data."""
    list_fields: Callable[[Database], Sequence[OptionField]] = lambda _: ()
    """Declares this importer's options for the import dialog."""
    help_text: str = ""
    """Describes the expected source, in the empty preview."""
    save_template: Callable[[Database, Path], None] | None = None


@dataclass(frozen=True)
class TableTarget:
    """A game's rule table that an imported random table can replace."""

    title: str
    help_text: str
    replace_table: Callable[[Database, str, DiceTable], None]
    """Takes the imported table's name and content."""
