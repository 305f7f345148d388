"""Progress events. The library announces them; whoever listens (the CLI) shows them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Listener(Protocol):
    """What displays progress."""

    def start(self, label: str, total: int) -> int: ...
    def advance(self, task: int, steps: int) -> None: ...
    def finish(self, task: int) -> None: ...
    def announce(self, message: str) -> None: ...


_listener: Listener | None = None
_thread = threading.local()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the events of this process to `listener`."""
    global _listener
    _listener = listener
    try:
        yield
    finally:
        _listener = None


@contextmanager
def muted() -> Iterator[None]:
    """Hide the bars that this thread starts: an outer bar already covers the work."""
    before = getattr(_thread, "muted", False)
    _thread.muted = True
    try:
        yield
    finally:
        _thread.muted = before


@contextmanager
def track(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar of `total` steps, if it has a label. Yields the function that advances it."""
    listener = _listener
    if listener is None or not label or getattr(_thread, "muted", False):
        yield lambda steps: None
        return
    task = listener.start(label, total)
    try:
        yield lambda steps: listener.advance(task, steps)
    finally:
        listener.finish(task)


def announce(message: str) -> None:
    """Tell the user something about the wait ahead."""
    if _listener is not None:
        _listener.announce(message)
