"""Cross-validation and tuning, against the scikit-learn script that a user would write."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV

import dband_tui
from benchmarks.common import (
    COMMAND,
    descriptors_and_values,
    duration,
    heading,
    made_up_file,
    made_up_grid,
    process_seconds,
    row,
    seconds,
)
from dband_tui.models import boosting
from dband_tui.models.search import FOLDS

_SCRIPT = """
import sys, numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import ShuffleSplit, cross_validate
data = np.load(sys.argv[1])
for share in (0.25, 0.5, 0.75):
    splits = ShuffleSplit(int(sys.argv[2]), test_size=int(share * len(data["y"])), random_state=0)
    cross_validate(GradientBoostingRegressor(), data["X"], data["y"], cv=splits,
                   scoring="neg_root_mean_squared_error")
"""
_GRID = {
    "learning_rate": boosting.LEARNING_RATES,
    "max_depth": boosting.DEPTHS,
    "n_estimators": boosting.TREE_COUNTS,
}


def run(folder: Path) -> None:
    heading("Long work", "What", "scikit-learn", "dband-tui", "Speed-up")
    _evaluate("`paper-impurity`", "paper-impurity", 100, folder)
    _evaluate("36×36", str(made_up_file(folder)), 20, folder)
    _tune("`paper-impurity`", "paper-impurity")
    _tune("a made-up grid", made_up_grid(11))
    row("`reproduce`", "", duration(process_seconds([*COMMAND, "reproduce"])), "")


def _compare(what: str, theirs: float, ours: float) -> None:
    row(what, duration(theirs), duration(ours), f"{theirs / ours:.1f}×")


def _evaluate(name: str, table: str, repeats: int, folder: Path) -> None:
    X, y = descriptors_and_values(table)
    np.savez(arrays := folder / "arrays.npz", X=X, y=y)
    theirs = [sys.executable, "-c", _SCRIPT, str(arrays), str(repeats)]
    ours = [*COMMAND, "evaluate", table, "--model", "gbr", "--repeats", str(repeats)]
    times = np.median([[process_seconds(theirs), process_seconds(ours)] for _ in range(3)], axis=0)
    _compare(f"`evaluate`, {name}, 3 × {repeats} splits, whole processes", *times)


def _tune(name: str, table: object) -> None:
    ours = partial(dband_tui.predict, table, mask_fraction=0.25, tune=True)
    known = (ours().state == "known").to_numpy()
    X, y = (array[known] for array in descriptors_and_values(table))
    stock = GradientBoostingRegressor(random_state=0)
    search = GridSearchCV(stock, _GRID, cv=FOLDS, scoring="neg_mean_squared_error")
    theirs = seconds(partial(search.fit, X, y))
    chosen = search.cv_results_["params"].index(boosting.TunedBoosting().fit(X, y).best_params_)
    is_best = np.isclose(search.cv_results_["mean_test_score"][chosen], search.best_score_, 1e-5)
    choice = "the best score" if is_best else "A WORSE SCORE"
    _compare(f"`predict --tune` on 91 cells of {name}: {choice}", theirs, seconds(ours, 3))
