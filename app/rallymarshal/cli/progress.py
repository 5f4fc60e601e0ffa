"""A progress indicator on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


@contextmanager
def display_progress() -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that shows a percentage after 0.5 s, if stderr is a terminal."""
    next_update, is_visible = monotonic() + 0.5, False

    def report_progress(completed_count: int, total: int) -> None:
        nonlocal next_update, is_visible
        if monotonic() > next_update and sys.stderr.isatty():
            next_update, is_visible = monotonic() + 0.1, True
            print(
                f"\r{completed_count / total:4.0%}  Ctrl+C cancels",
                end="",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield report_progress
    finally:
        if is_visible:
            print("\r" + " " * 20, end="\r", file=sys.stderr)
