"""Ordinary and partial least squares."""

import warnings
from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from dband_tui.models.arrays import Floats
from dband_tui.models.search import Fold, SearchedRegressor


def least_squares() -> Pipeline:
    return make_pipeline(StandardScaler(), LinearRegression())


class SoundPLS(RegressorMixin, BaseEstimator):
    """PLS with as many of `n_components` as the data can carry, which may be none."""

    def __init__(self, n_components: int) -> None:
        self.n_components = n_components

    def fit(self, X: Floats, y: Floats) -> Self:
        self.mean_, self.sd_, self.model_ = y.mean(), y.std(ddof=1), None
        # Components past the rank are rounding noise, and one that is blind to y is 0 / 0.
        for count in range(min(self.n_components, _rank(X)), 0, -1):
            with (
                suppress(FloatingPointError),
                np.errstate(divide="raise", invalid="raise"),
                warnings.catch_warnings(),
            ):
                # A perfect fit needs no further component, which is no cause for alarm.
                warnings.filterwarnings("ignore", "y residual is constant")
                self.model_ = PLSRegression(count).fit(X, y)
                break
        return self

    def staged_predict(self, X: Floats) -> Floats:
        """A row for each count from 0 up: the fewer components are the first of the more."""
        parts = np.zeros((self.n_components + 1, len(X)))
        if self.model_ is not None:
            scores = self.model_.transform(X) * self.model_.y_loadings_[0]
            parts[1 : scores.shape[1] + 1] = scores.T * self.sd_
        return self.mean_ + parts.cumsum(axis=0)

    def predict(self, X: Floats) -> Floats:
        return self.staged_predict(X)[-1]


class TunedPLS(SearchedRegressor):
    """PLS with its number of components chosen by cross-validation."""

    def choose(self, folds: list[Fold]) -> dict[str, Any]:
        errors = []
        for fold in folds:
            model = SoundPLS(fold.X.shape[1]).fit(fold.X, fold.y)
            errors.append([fold.error(stage) for stage in model.staged_predict(fold.X_held)[1:]])
        return {"n_components": int(np.sum(errors, axis=0).argmin()) + 1}

    def build(self, **setting: Any) -> SoundPLS:
        return SoundPLS(**setting)


def _rank(X: Floats) -> int:
    spread = np.ptp(X, axis=0)
    return int(np.linalg.matrix_rank((X - X[0]) / np.where(spread, spread, 1), tol=1e-7))
