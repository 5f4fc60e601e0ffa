"""Progress reporting for long operations."""

from collections.abc import Callable, Iterator, Sequence

ProgressCallback = Callable[[int, int], None]
"""Receives the completed count and the total. It may raise to cancel the operation."""


def ignore_progress(completed_count: int, total: int) -> None:
    """The no-op ProgressCallback."""


def iterate_with_progress[T](items: Sequence[T], progress: ProgressCallback) -> Iterator[T]:
    for completed_count, item in enumerate(items):
        progress(completed_count, len(items))
        yield item
