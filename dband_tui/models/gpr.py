"""The paper's Gaussian process: exp(-theta0 d²) on standardised descriptors."""

from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from dband_tui.models.search import Fold, SearchedRegressor
from dband_tui.work.progress import checkpoint

THETAS = (1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5)  # the paper's Table 6


class TunedGPR(SearchedRegressor):
    """GPR with theta0 chosen by cross-validation."""

    def choose(self, folds: list[Fold]) -> dict[str, Any]:
        errors = np.zeros(len(THETAS))
        for fold in folds:
            scaler = StandardScaler().fit(fold.X)
            X, X_held = scaler.transform(fold.X), scaler.transform(fold.X_held)
            for index, theta0 in enumerate(THETAS):
                checkpoint()
                errors[index] += fold.error(_process(theta0).fit(X, fold.y).predict(X_held))
        return {"theta0": THETAS[errors.argmin()]}

    def build(self, **setting: Any) -> Pipeline:
        return make_pipeline(StandardScaler(), _process(**setting))


def _process(theta0: float) -> GaussianProcessRegressor:
    kernel = RBF((2 * theta0) ** -0.5, length_scale_bounds="fixed")
    return GaussianProcessRegressor(kernel, optimizer=None, normalize_y=True)
