"""The worker processes for long computations. They are given plain values, never the database."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import cache

_MAX_WORKERS = 2
"""The second starts only while the first is busy, so that a forecast never delays fight odds."""
_NICENESS = 3


@cache
def get_executor() -> ProcessPoolExecutor:
    # Forking a process with threads is unsafe, and forkserver listens on a socket.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(_MAX_WORKERS, context, _initialize_worker)


def stop_workers() -> None:
    """Kill the workers. The next call of get_executor returns a new executor."""
    if get_executor.cache_info().currsize:
        get_executor().kill_workers()
        get_executor.cache_clear()


def _initialize_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent process does, even if it was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
