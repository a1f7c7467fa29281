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
_console: ContextVar[Console | None] = ContextVar("console", default=None)
_SECONDS_BETWEEN_LINES = 5


@contextmanager
def show_progress() -> Iterator[None]:
    """Print progress, time left and messages on standard error until the block ends."""
    console = Console(stderr=True)
    handler, level = _Messages(console), log.level
    token = _console.set(console)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.setLevel(level)
        log.removeHandler(handler)
        _console.reset(token)


@contextmanager
def hide_progress() -> Iterator[None]:
    """For work that prints its results to the terminal as it goes, where a bar would garble them."""
    token = _console.set(None)
    try:
        yield
    finally:
        _console.reset(token)


def task(name: str, steps: int) -> AbstractContextManager[Advance]:
    """A piece of work; call what this yields after each of its steps."""
    console = _console.get()
    if console is None:
        return nullcontext(lambda: None)
    return _bar(console, name, steps) if console.is_interactive or console.is_jupyter else _lines(name, steps)


def track(items: Iterable[Item], name: str, steps: int) -> Iterator[Item]:
    with task(name, steps) as advance:
        for item in items:
            advance()
            yield item


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return text.translate({code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)]})


class _Messages(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        self.console.out(printable(record.getMessage()), highlight=False)


@contextmanager
def _bar(console: Console, name: str, steps: int) -> Iterator[Advance]:
    with Progress(console=console, transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        row = bar.add_task(name, total=steps)
        yield lambda: bar.advance(row)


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
