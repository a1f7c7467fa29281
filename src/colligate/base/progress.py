"""Progress of long work. The library is silent unless it runs inside `show_progress()`."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")
Advance = Callable[[], None]

log = logging.getLogger("colligate")
_bars: ContextVar[Progress | None] = ContextVar("bars", default=None)
_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)]}
_SECONDS_BEFORE_BAR, _SECONDS_BETWEEN_LINES = 1, 5


@contextmanager
def show_progress() -> Iterator[None]:
    """Print progress, time left and messages on standard error until the block ends."""
    console = Console(stderr=True)
    handler, level = _Messages(console), log.level
    bars = Progress(console=console, transient=True, redirect_stdout=False, refresh_per_second=4)
    token = _bars.set(bars)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        if bars.live.is_started:  # its work was abandoned, as by a closed pipe
            bars.stop()
        log.setLevel(level)
        log.removeHandler(handler)
        _bars.reset(token)


@contextmanager
def hide_progress() -> Iterator[None]:
    """For work that prints its results to the terminal as it goes, where a bar would garble them."""
    token = _bars.set(None)
    try:
        yield
    finally:
        _bars.reset(token)


def task(name: str, steps: int) -> AbstractContextManager[Advance]:
    """A piece of work; call what this yields after each of its steps."""
    bars = _bars.get()
    if bars is None:
        return nullcontext(lambda: None)
    redraws = bars.console.is_interactive or bars.console.is_jupyter
    return _bar(bars, name, steps) if redraws else _lines(name, steps)


def track(items: Iterable[Item], name: str, steps: int) -> Iterator[Item]:
    with task(name, steps) as advance:
        for item in items:
            advance()
            yield item


def several(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return text.translate(_CONTROLS)


class _Messages(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        self.console.out(printable(record.getMessage()), highlight=False)


@contextmanager
def _bar(bars: Progress, name: str, steps: int) -> Iterator[Advance]:
    """Shown only once the work proves long, so that it does not get in the way of a quick result."""
    row, started = bars.add_task(name, total=steps), time.monotonic()

    def advance() -> None:
        bars.advance(row)
        if time.monotonic() - started >= _SECONDS_BEFORE_BAR:
            bars.start()

    try:
        yield advance
    finally:
        if bars.task_ids == [row] and bars.live.is_started:
            bars.stop()
        bars.remove_task(row)


@contextmanager
def _lines(name: str, steps: int) -> Iterator[Advance]:
    """For log files, where a bar cannot be redrawn."""
    started = shown = time.monotonic()
    done = 0

    def advance() -> None:
        nonlocal done, shown
        done += 1
        now = time.monotonic()
        if now - shown >= _SECONDS_BETWEEN_LINES and done < steps:
            shown = now
            left = timedelta(seconds=round((now - started) * (steps - done) / done))
            log.info("%s: %d%%, %s left", name, 100 * done // steps, left)

    yield advance
