"""Progress of long work, on standard error and only inside `shown()`.

A terminal or notebook gets a bar for each piece of work in hand, from any thread. A log gets a plain line
now and then. Work that ends quickly shows nothing, and loads nothing.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

BAR_AFTER, FIRST_LINE_AFTER, LINE_EVERY = 0.3, 10.0, 30.0  # Seconds.


@dataclass(eq=False)
class _Work:
    label: str
    total: int | None
    watched: Callable[[], int]
    steps: int = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self, steps: int) -> None:
        self.steps += steps

    @property
    def done(self) -> int:
        return self.steps + self.watched()

    @property
    def share(self) -> str:
        return f"{self.done / self.total:.0%}" if self.total else ""


class _Display:
    """The work in hand, and a thread that reports on it while there is any."""

    def __init__(self) -> None:
        self._works: list[_Work] = []
        self._lock, self._idle = threading.RLock(), threading.Event()
        self._started = time.monotonic()
        self._next_line = self._started + FIRST_LINE_AFTER

    def add(self, work: _Work) -> None:
        with self._lock:
            self._works.append(work)
            if len(self._works) == 1:
                self._idle = threading.Event()
                report = self._draw if sys.stderr.isatty() or "ipykernel" in sys.modules else self._log
                self._reporter = threading.Thread(target=report, args=[self._idle], daemon=True)
                self._reporter.start()

    def remove(self, work: _Work | None = None) -> None:
        """End one piece of work, or all. After the last, the screen is clear by the time this returns."""
        with self._lock:
            busy = bool(self._works)
            self._works = [other for other in self._works if work not in (other, None)]
            if busy and not self._works:
                self._idle.set()
                self._reporter.join()

    def _distinct(self) -> list[_Work]:
        return list({work.label: work for work in list(self._works)}.values())

    def _log(self, idle: threading.Event) -> None:
        while not idle.wait(max(BAR_AFTER, self._next_line - time.monotonic())):
            self._next_line = time.monotonic() + LINE_EVERY
            doing = ": ".join(f"{work.label} {work.share}".strip() for work in self._distinct())
            print(f"[{_since(self._started)}] {doing}", file=sys.stderr, flush=True)

    def _draw(self, idle: threading.Event) -> None:
        if idle.wait(BAR_AFTER):
            return
        from rich.console import Console
        from rich.live import Live

        console = Console(stderr=True, markup=False, highlight=False)
        redirect = sys.stdout.isatty()  # Otherwise a result that is being piped would land on the screen.
        with Live(console=console, get_renderable=self._bars, transient=True, redirect_stdout=redirect):
            idle.wait()

    def _bars(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        rows = Table.grid(padding=(0, 1))
        for work in self._distinct():
            rows.add_row(work.label, ProgressBar(work.total, work.done, 20), work.share, _since(work.started))
        return rows


def _since(start: float) -> str:
    return "{}:{:02}".format(*divmod(int(time.monotonic() - start), 60))


_display: _Display | None = None


@contextmanager
def shown(on: bool = True) -> Iterator[None]:
    """Show progress for the work done inside this block. The command line always does."""
    global _display
    outer, own = _display, _Display()
    _display = (outer or own) if on else None
    try:
        yield
    finally:
        _display = outer
        own.remove()  # An error can leave a generator's bar open.


@contextmanager
def bar(
    label: str, total: int | None = None, watched: Callable[[], int] = int
) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar by some steps. Without `total` the bar only pulses.

    Compiled work cannot call that function; `watched` gives the steps that it has counted for itself.
    """
    display, work = _display, _Work(label, total, watched)
    if not (display and label):
        yield work.advance
        return
    display.add(work)
    try:
        yield work.advance
    finally:
        display.remove(work)
