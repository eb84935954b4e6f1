"""Progress on stderr."""

import sys
import time


class Progress:
    """A bar on a terminal; in a batch job's log, a line now and then."""

    def __init__(self, label: str) -> None:
        self._label, self._on_terminal = label, sys.stderr.isatty()
        self._pause = 0.25 if self._on_terminal else 30
        self._next, self._drawn = time.monotonic() + self._pause, ""

    def __call__(self, share: float | None) -> None:
        if share is None or time.monotonic() < self._next:
            return
        self._next = time.monotonic() + self._pause
        if self._on_terminal:
            self._drawn = f"{self._label} [{'#' * round(30 * share):<30}] {share:4.0%}"
            print(f"\r{self._drawn}", end="", file=sys.stderr, flush=True)
        else:
            print(f"{self._label}: {share:.0%}", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._drawn:
            print(f"\r{' ' * len(self._drawn)}\r", end="", file=sys.stderr, flush=True)
            self._drawn = ""
