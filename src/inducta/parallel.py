"""Spreading independent pieces of work over cores or a Dask cluster."""

import atexit
import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from inducta import progress
from inducta.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Thread(threading.local):
    """`halt` is one byte, which becomes 1 when whoever waits for this thread's work has given up."""

    halt = bytearray(1)
    is_worker = False


_thread = _Thread()


def workers(jobs: int | None) -> int:
    """How many workers `jobs` asks for: None or -1 means every core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs is None or jobs == -1:
        return cores
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, or -1 for every core; got {jobs}.")
    return min(jobs, 4 * cores)


def collect_rarely() -> None:
    """Spare a process of our own the garbage collector's walks through the libraries' objects.

    As they load, and again at exit, those take a third of a short run.
    """
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its parent takes Ctrl-C, and ends it.
    collect_rarely()


def halt_flag() -> bytearray:
    """The byte that compiled code in this thread should watch, stopping when it is not 0."""
    return _thread.halt


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do compiled work that watches `halt_flag`. Python takes Ctrl-C only while its main thread waits."""
    if _thread.is_worker or threading.current_thread() is not threading.main_thread():
        return work()
    [result] = _on_threads(lambda _: work(), [None], 1)
    return result


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    processes: bool = False,
    label: str = "",
) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order, with a progress bar if there is a `label`.

    Threads are the default: they start at once, and suit compiled code that releases the interpreter's
    lock. Ask for `processes` where Python code dominates. An item carries its own seed, so that the
    results do not depend on where it runs.
    """
    count = min(workers(jobs), len(items))
    results: Iterator[Result]
    if cluster:
        results = _on_cluster(work, items, cluster)
    elif count <= 1:
        results = map(work, items)
    elif processes:
        from joblib import Parallel, delayed

        pool = Parallel(count, return_as="generator", initializer=_start_worker)
        results = pool(delayed(work)(item) for item in items)
    else:
        results = _on_threads(work, items, count)
    with progress.bar(label, len(items)) as advance:
        for result in results:
            advance(1)
            yield result


def _on_threads(work: Callable[[Item], Result], items: Sequence[Item], count: int) -> Iterator[Result]:
    outermost = not _thread.is_worker
    halt = bytearray(1) if outermost else _thread.halt

    def start_thread() -> None:
        _thread.halt, _thread.is_worker = halt, True

    pool = ThreadPoolExecutor(count, initializer=start_thread)
    try:
        yield from pool.map(work, items)
    finally:
        halt[0] |= outermost
        pool.shutdown(cancel_futures=True)


def _on_cluster(work: Callable[[Item], Result], items: Sequence[Item], address: str) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: install Inducta with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        for future in client.map(work, list(items), pure=False):
            yield future.result()
