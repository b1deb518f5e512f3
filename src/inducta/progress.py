"""Progress of long work, on standard error and only inside `shown()`.

A terminal or notebook gets a bar for each piece of work in hand, from any thread. A log gets a plain line
now and then. Work that ends quickly shows nothing.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

BAR_AFTER, FIRST_LINE_AFTER, LINE_EVERY = 0.3, 10.0, 30.0  # Seconds.


@dataclass(eq=False)
class _Work:
    label: str
    total: int | None
    watched: Callable[[], int]
    steps: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def done(self) -> int:
        return self.steps + self.watched()

    @property
    def share(self) -> str:
        return f"{self.done / self.total:.0%}" if self.total else ""


class _Display:
    """The work in hand. Rich redraws its bars for as long as there is any."""

    def __init__(self) -> None:
        self._works: list[_Work] = []
        self._lock, self.screen = threading.RLock(), ExitStack()
        self._draws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._started = time.monotonic()
        self._next_line = self._started + FIRST_LINE_AFTER

    @contextmanager
    def showing(self, work: _Work) -> Iterator[None]:
        with self._lock:
            if self._draws and not self._works:
                self.screen.enter_context(_live(self._bars))
            self._works.append(work)
        try:
            yield
        finally:
            with self._lock:
                self._works.remove(work)
                if not self._works:
                    self.screen.close()

    def advance(self, work: _Work, steps: int) -> None:
        work.steps += steps
        if self._works and not self._draws and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + LINE_EVERY
            doing = ": ".join(f"{each.label} {each.share}".strip() for each in self._distinct())
            print(f"[{_since(self._started)}] {doing}", file=sys.stderr, flush=True)

    def _distinct(self) -> list[_Work]:
        return list({work.label: work for work in list(self._works)}.values())

    def _bars(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        rows = Table.grid(padding=(0, 1))
        for work in self._distinct():
            if time.monotonic() - work.started > BAR_AFTER:
                drawn = ProgressBar(work.total, work.done, width=20)
                rows.add_row(work.label, drawn, work.share, _since(work.started))
        return rows if rows.row_count else ""


def _live(picture: Callable[[], Any]) -> Any:
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True, markup=False, highlight=False)
    redirect = sys.stdout.isatty()  # Otherwise a result that is being piped would land on the screen.
    return Live(console=console, get_renderable=picture, transient=True, redirect_stdout=redirect)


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
        own.screen.close()  # An error can leave a generator's bar open.


@contextmanager
def bar(
    label: str, total: int | None = None, watched: Callable[[], int] = int
) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar by some steps. Without `total` the bar only pulses.

    Compiled work cannot call that function; `watched` gives the steps that it has counted for itself.
    Work without a `label` has no bar of its own.
    """
    display, work = _display, _Work(label, total, watched)
    if display is None:
        yield lambda steps: None
        return
    with display.showing(work) if label else nullcontext():
        yield partial(display.advance, work)
