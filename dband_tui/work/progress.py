"""Progress out of long work, and cancellation into it, without a callback in every signature."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]
"""Is told the share done, or None for no news. It may raise to end the work."""

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda share: None)


def checkpoint(share: float | None = None) -> None:
    _watcher.get()(share)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def unreported() -> AbstractContextManager[None]:
    """Keep the work inside out of the progress shown. It can still be cancelled."""
    outer = _watcher.get()
    return watched_by(lambda share: outer(None))


@contextmanager
def step(index: int, count: int) -> Iterator[None]:
    """Make the work inside count as one of `count` equal steps."""
    outer = _watcher.get()
    with watched_by(lambda share: outer(None if share is None else (index + share) / count)):
        yield
    outer((index + 1) / count)
