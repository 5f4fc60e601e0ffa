"""The subcommands of `rally-marshal`. They need no display."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, override

from rallymarshal.core.errors import CorruptFileError, UserError
from rallymarshal.core.registry import Loader
lazy from rallymarshal.campaign.recovery import format_recovery_hint
lazy from rallymarshal.cli import check as check_command
lazy from rallymarshal.cli import design as design_command
lazy from rallymarshal.cli import duel as duel_command
lazy from rallymarshal.cli import export as export_command
lazy from rallymarshal.cli import import_ as import_command
lazy from rallymarshal.cli import odds as odds_command
lazy from rallymarshal.cli import simulate as simulate_command
lazy from rallymarshal.cli import standings as standings_command
lazy from rallymarshal.exporters.service import PdfWriter


class Command(Protocol):
    """Each subcommand's module implements this."""

    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def run_command(self, options: Namespace) -> int: ...


COMMANDS: dict[str, tuple[Loader[Command], str]] = {
    "simulate": (lambda: simulate_command, "play whole events with referee-run teams"),
    "standings": (lambda: standings_command, "print the latest event's standings"),
    "check": (lambda: check_command, "check the integrity of a campaign's file and ledger"),
    "odds": (lambda: odds_command, "print the exact odds of a Death Rally hazard"),
    "design": (lambda: design_command, "resolve stat lines into parts, or generate a vehicle"),
    "duel": (lambda: duel_command, "play automatic fights between two vehicles"),
    "import": (lambda: import_command, "import results, a roster, vehicles, a table or rules"),
    "export": (lambda: export_command, "export a report, a workbook or the whole campaign"),
}
"""By name, the loader of each subcommand's module and its help text."""


class CommandParser(ArgumentParser):
    """A subparser that imports its command and declares its arguments only if it is selected."""

    load_command: Loader[Command] | None = None

    @override
    def parse_known_args(
        self, args: Iterable[str] | None = None, namespace: Any = None
    ) -> tuple[Any, list[str]]:
        if self.load_command:
            command, self.load_command = self.load_command(), None
            command.add_arguments(self)
            self.set_defaults(command=command)
        options, unknown_arguments = super().parse_known_args(args, namespace)
        if unknown_arguments:
            # The parent parser would print its own usage instead of the subcommand's.
            self.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
        return options, []


def add_commands(
    parser: ArgumentParser, pdf_writer: PdfWriter | None
) -> _SubParsersAction[CommandParser]:
    """Add a subparser for each of COMMANDS to parser, and return the subparsers action.

    The caller supplies pdf_writer because a PDF needs Qt, which this package can't import.
    """
    parser.set_defaults(pdf_writer=pdf_writer)
    subparsers = parser.add_subparsers(
        title="commands (each takes --help)",
        metavar="COMMAND",
        prog=parser.prog,
        required=True,
        parser_class=CommandParser,
    )
    for name, (load_command, help_text) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=help_text, description=help_text)
        subparser.load_command = load_command
    return subparsers


def main(arguments: Sequence[str], pdf_writer: PdfWriter | None = None) -> int:
    """Run the subcommand that arguments name, and return its exit status."""
    parser = ArgumentParser(prog="rally-marshal")
    add_commands(parser, pdf_writer)
    return execute_command(parser.parse_args(arguments))


def execute_command(options: Namespace) -> int:
    """Run options.command and return the exit status. Expected errors are printed to stderr."""
    command: Command = options.command
    # The console's encoding may lack a character, and a file name may not be valid Unicode.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = command.run_command(options)
        sys.stdout.flush()
        return status
    except UserError as user_error:
        print(user_error, file=sys.stderr)
        if (
            isinstance(user_error, CorruptFileError)
            and "file" in options
            and (recovery_hint := format_recovery_hint(options.file))
        ):
            print(recovery_hint, file=sys.stderr)
        return 1
    except OSError as error:
        return _handle_os_error(error)
    except KeyboardInterrupt:
        print("Cancelled. Completed work was saved.", file=sys.stderr)
        return 130


def _handle_os_error(error: OSError) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes stdout again at exit, which would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 141  # 128 + SIGPIPE: the reader closed the pipe, as `| head` does.
    print(f"{error.filename or 'The output'} can't be used: {error.strerror}.", file=sys.stderr)
    return 1
