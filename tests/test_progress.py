import io
import sys
import threading

import pytest

from inducta import progress
from inducta.parallel import spread


class Screen(io.StringIO):
    """Standard error, on which one can wait for some text."""

    def __init__(self, terminal):
        super().__init__()
        self.isatty, self.written = lambda: terminal, threading.Condition()

    def write(self, text):
        with self.written:
            self.written.notify_all()
            return super().write(text)

    def shows(self, text):
        with self.written:
            return self.written.wait_for(lambda: text in self.getvalue(), 60)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_worker_thread_s_work_is_shown_under_its_caller_s(monkeypatch, terminal):
    monkeypatch.setattr(sys, "stderr", screen := Screen(terminal))
    monkeypatch.setattr(progress, "BAR_AFTER", 0.01)
    monkeypatch.setattr(progress, "FIRST_LINE_AFTER", 0)
    monkeypatch.setattr(progress, "LINE_EVERY", 0.01)
    monkeypatch.setenv("TERM", "xterm")

    def work(item):
        with progress.bar("Compiling [model]", 4) as advance:
            advance(1)
            return screen.shows("25%")

    with progress.shown():
        assert all(spread(work, [1, 2], jobs=2, label="Fitting"))
    text = screen.getvalue()
    assert "Fitting" in text and "Compiling [model]" in text
    assert text.count("\x1b[?25l") == text.count("\x1b[?25h") == terminal  # The cursor comes back.


def test_nothing_is_shown_unasked_and_an_error_ends_the_display(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Screen(False))
    before = set(threading.enumerate())
    with progress.bar("Fitting"):
        assert set(threading.enumerate()) <= before
    results = spread(abs, [1, 2], jobs=1, label="Fitting")
    with pytest.raises(ZeroDivisionError), progress.shown():
        next(results) / 0
    assert set(threading.enumerate()) <= before and not sys.stderr.getvalue()
