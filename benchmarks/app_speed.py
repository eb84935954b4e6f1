"""The installed app, timed from the key to the bytes that show its effect."""

import os
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

from benchmarks.common import (
    COMMAND,
    duration,
    heading,
    import_seconds,
    made_up_file,
    ratio,
    row,
    stock_fit_seconds,
)
from dband_tui.models.registry import MODELS
from tests.pty_app import DOWN, LEFT, RIGHT, PtyApp


def run(folder: Path) -> None:
    importing, fitting = import_seconds(), stock_fit_seconds()
    cases = {
        "11×11, 80×24": (["impurity"], (80, 24)),
        "11×11, 160×45": (["impurity"], (160, 45)),
        "24×24, 80×24": (["segregation"], (80, 24)),
        "36×36, 80×24": ([str(made_up_file(folder)), "--mask-fraction", "0.25"], (80, 24)),
    }
    columns = [_measure(*case, importing, fitting) for case in cases.values()]
    title = f"The app (import {duration(importing)}, stock fit {duration(fitting)})"
    heading(title, "What", *cases)
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def _measure(
    arguments: list[str], size: tuple[int, int], importing: float, fitting: float
) -> dict[str, str]:
    def start(*more: str) -> PtyApp:
        return PtyApp(*arguments, *more, size=size, command=COMMAND, COLORTERM="truecolor")

    starts = []
    for _ in range(5):
        with start() as app:
            starts.append((app.wait_for("guest →"), app.wait_for("RMSE")))
    grid, predictions = map(median, zip(*starts, strict=True))
    found = {
        "Start to the grid (÷ import)": ratio(grid, importing),
        "Start to predictions (÷ import)": ratio(predictions, importing),
    }
    for model in MODELS:
        with start("--model", model) as app:
            taken = _mask_keys(app)
            found[f"Mask key to `{model}`'s predictions (÷ fit)"] = ratio(taken, fitting)
    with start() as app:
        _mask_keys(app)
        found["Undo to predictions (÷ fit)"] = ratio(
            median(_refit(app, "u") for _ in range(9)), fitting
        )
        _rest(app)
        before = len(app.output)
        found["Cursor key, idle"] = duration(cursor_keys(app))
        per_key, before = (len(app.output) - before) / 20, len(app.output)
        app.resize(size[0] + 1, size[1])
        app.settle()
        repaint = _one_repaint(app.output[before:])
        found["Bytes for a cursor key (÷ repaint)"] = f"{per_key:.0f}, {per_key / repaint:.2f}×"
        process, before_idle = psutil.Process(app.process.pid), time.perf_counter()
        used = sum(process.cpu_times()[:2])
        time.sleep(3)
        share = (sum(process.cpu_times()[:2]) - used) / (time.perf_counter() - before_idle)
        found["Processor when idle"] = f"{share:.1%}"
    with start("--model", "gbr") as app:
        _rest(app)
        app.send("31")
        app.wait_for("Cross-validating")
        found["Cursor key, Models computing"] = duration(cursor_keys(app))
        assert "Cross-validating" in app.text
        app.send("T")
        app.wait_for("Tuning")
        app.send("q")
        app.wait_for_exit()
        found["Quit while tuning"] = duration(time.perf_counter() - app.sent_at)
    with start() as app:
        found["Memory after 1,000, 2,000 and 3,000 keys"] = ", ".join(
            f"{_many_keys(app, seed):.0f} MB" for seed in (1, 2, 3)
        )
    return found


def _rest(app: PtyApp) -> None:
    """Wait until the app has nothing left to compute."""
    app.wait_for(" masked ")
    while psutil.Process(app.process.pid).cpu_percent(0.15) > 10:
        app.settle(0.01)
    app.settle(0.05)


def _masked(text: str) -> str | None:
    return (match := re.search(r"(\d+) masked +RMSE", text)) and match[1]


def _until_changed(app: PtyApp, key: str, read: Callable[[str], str | None]) -> float:
    before = read(app.text)
    app.send(key)
    return app.wait_for(lambda text: read(text) not in (before, None))


def _refit(app: PtyApp, key: str) -> float:
    return _until_changed(app, key, _masked)


def _mask_keys(app: PtyApp) -> float:
    times = []
    for _ in range(9):
        app.send(DOWN + RIGHT)
        _rest(app)
        times.append(_refit(app, " "))
    app.send("k" * 9 + "h" * 9)
    _rest(app)
    return median(times)


def cursor_keys(app: PtyApp, rounds: int = 2) -> float:
    def cell(text: str) -> str | None:
        return (match := re.search(r"^ (clean \w+|\w+ in \w+) ", text, re.MULTILINE)) and match[1]

    return median(_until_changed(app, key, cell) for key in ([RIGHT] * 5 + [LEFT] * 5) * rounds)


def _one_repaint(output: bytes) -> float:
    """A resize may paint the screen more than once."""
    return len(output) / max(output.count(b"q\x1b"), 1)


def _many_keys(app: PtyApp, seed: int) -> float:
    choose = random.Random(seed).choice
    _rest(app)
    for _ in range(200):
        app.send("".join(choose("hjklhjkl   ruUvHG") for _ in range(5)))
        time.sleep(0.04)
        os.set_blocking(app.master, False)
        try:
            while os.read(app.master, 1 << 16):
                pass
        except BlockingIOError:
            os.set_blocking(app.master, True)
    return psutil.Process(app.process.pid).memory_info().rss / 1e6
