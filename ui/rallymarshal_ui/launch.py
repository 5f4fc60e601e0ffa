"""The entry point of `rally-marshal`: runs a subcommand, or opens the window by default."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path
lazy import multiprocessing

from rallymarshal import __version__, cli
lazy from rallymarshal.core.progress import ProgressCallback
lazy from rallymarshal.exporters.document import Document
lazy from rallymarshal_ui.dialogs.import_export.printing import render_pdf_headless
lazy from rallymarshal_ui.shell.application import run_application

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_WINDOW_COMMAND = "window"
"""The implicit default subcommand. argparse can't combine an optional FILE with subparsers."""
_USAGE = "%(prog)s [-h] [--version] [FILE | --demo]\n       %(prog)s COMMAND ..."


def _render_pdf(document: Document, progress: ProgressCallback) -> bytes:
    """Defers the import of Qt until a PDF is requested."""
    return render_pdf_headless(document, progress)


def _create_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="rally-marshal",
        usage=_USAGE,
        description="A referee's assistant for tabletop racing games. With no command, it opens "
        "the window on the campaign FILE, or on the demo campaign with --demo.",
    )
    subparsers = cli.add_commands(parser, _render_pdf)
    window_parser = subparsers.add_parser(_WINDOW_COMMAND, prog=parser.prog)
    window_parser.set_defaults(command=None)
    for version_parser in (parser, window_parser):
        version_parser.add_argument(
            "--version", action="version", version=f"Rally Marshal {__version__}"
        )
    source_group = window_parser.add_mutually_exclusive_group()
    source_group.add_argument("file", nargs="?", type=Path, help="a campaign to open in the window")
    source_group.add_argument("--demo", action="store_true", help="open the demo campaign")
    return parser


def _open_missing_streams() -> None:
    """Point stdout and stderr at the null device if they are None, as in a windowed program."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def main() -> int:
    _open_missing_streams()
    if getattr(sys, "frozen", False):  # A frozen program is its own worker process.
        multiprocessing.freeze_support()
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in (*cli.COMMANDS, "-h", "--help"):
        arguments.insert(0, _WINDOW_COMMAND)
    parser = _create_parser()
    options = parser.parse_args(arguments)
    if options.command:
        return cli.execute_command(options)
    # Without a display, Qt aborts with a misleading message about a missing library.
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        names = ", ".join(cli.COMMANDS)
        parser.exit(1, f"There is no display for the window. These commands need none: {names}.\n")
    return run_application(options.file, demo=options.demo)
