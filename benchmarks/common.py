"""Inputs, baselines and timing that the benchmarks share."""

import logging
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import GradientBoostingRegressor

import dband_tui
from dband_tui.models.features import Features
from dband_tui.tables.metals import METALS

COMMAND = [str(Path(sys.executable).with_name("dband-tui"))]


def made_up_grid(size: int, seed: int = 0) -> pd.DataFrame:
    """A grid that no default was chosen on: smooth in the metals' properties, with some noise."""
    random = np.random.default_rng(seed)
    metals = tuple(random.permutation(METALS)[:size].tolist())
    properties = Features(metals, metals).of_metals("host")
    properties = (properties - properties.mean(axis=0)) / properties.std(axis=0)
    host, guest, a, b = np.tanh(properties @ random.normal(0, 0.5, (5, 4))).T
    values = -2 + 0.5 * host[:, None] + 1.5 * guest + 0.5 * np.outer(a, b)
    return pd.DataFrame(values + random.normal(0, 0.04, values.shape), metals, metals).round(3)


def made_up_file(folder: Path) -> Path:
    made_up_grid(36).to_csv(path := folder / "large.csv", index_label="host")
    return path


def descriptors_and_values(table: object) -> tuple[np.ndarray, np.ndarray]:
    """What a plain scikit-learn script would start from."""
    loaded = dband_tui.load_table(table)
    values = loaded.to_frame().to_numpy().ravel()
    known = ~np.isnan(values)
    return Features(loaded.hosts, loaded.guests).matrix()[known], values[known]


def each(work: Callable[..., object], items: Iterable[object]) -> np.ndarray:
    return np.array(Parallel(-1)(delayed(_quietly)(work, item) for item in items), dtype=float)


def _quietly(work: Callable[..., object], item: object) -> object:
    logging.disable()
    return work(item)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process_seconds(command: list[str], repeats: int = 1) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def import_seconds() -> float:
    return process_seconds([sys.executable, "-c", "import sklearn.ensemble"], 5)


def stock_fit_seconds() -> float:
    X, y = descriptors_and_values("impurity")
    cells = np.random.default_rng(0).permutation(len(y))[:91]
    return seconds(lambda: GradientBoostingRegressor().fit(X[cells], y[cells]), 21)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def slashed(values: Iterable[float], style: str = ".3f") -> str:
    return " / ".join(format(value, style) for value in values)


def duration(value: float) -> str:
    return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.2f} s"


def ratio(value: float, baseline: float) -> str:
    return f"{duration(value)}, {value / baseline:.2f}×"
