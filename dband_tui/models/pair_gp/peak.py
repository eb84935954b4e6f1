"""The likeliest hyperparameters for some cells, and the doubt about them."""

import math
from dataclasses import dataclass

import numpy as np

from dband_tui.models.arrays import Floats, Indices
from dband_tui.models.pair_gp.algebra import cholesky, inverse, solve
from dband_tui.models.pair_gp.hyperprior import Hyperprior
from dband_tui.models.pair_gp.kernel import Grid, Kernel

_MOST_STEPS = 25
_LONGEST_STEP = 2.0
_CLOSE_ENOUGH = 0.1  # in log posterior: far inside the doubt that is allowed for afterwards
_FARTHEST = 9.0  # from the prior's center, which keeps the covariance invertible
# With many cells the last steps are slow, and change the errors by under 1%.
_MANY_CELLS, _CLOSE_ENOUGH_WITH_MANY = 350, 1.5
# Up to here the fit is exact. Beyond it, cells are plenty, and smaller blocks lose little.
_CELLS_FITTED_WHOLE, _CELLS_IN_A_BLOCK = 450, 260


@dataclass(frozen=True)
class Peak:
    """The posterior over hyperparameters, as a Gaussian around its mode."""

    theta: Floats
    covariance: Floats
    log_evidence: float


def blocks_of(grid: Grid, cells: Indices) -> list[Indices]:
    """Positions in `cells`, by groups of rows and columns, with few enough cells in each.

    The hyperparameters are fitted as if the blocks were independent: k blocks take 1/k² of the
    time, and each still has whole stretches of rows and columns to learn from.
    """
    if len(cells) <= _CELLS_FITTED_WHOLE:
        return [np.arange(len(cells))]
    wanted = math.ceil(len(cells) / _CELLS_IN_A_BLOCK)
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in grid.position(cells))
    across = math.isqrt(wanted)
    down = math.ceil(wanted / across)
    # Neighbours in the periodic table stay together: they are what sets the length scales.
    band, strip = rows * down // (rows.max() + 1), columns * across // (columns.max() + 1)
    block = band * across + strip
    return [np.flatnonzero(block == each) for each in np.unique(block)]


class _Point:
    """One block's likelihood at one `theta`."""

    def __init__(self, kernel: Kernel, y: Floats, theta: Floats) -> None:
        self._covariance = kernel.at(theta)
        self._factor = cholesky(self._covariance.among_known(kernel.known_places))
        self._alpha = solve(self._factor, y)
        self.cost = y @ self._alpha / 2 + np.log(self._factor.diagonal()).sum()

    def gradient_and_curvature(self) -> tuple[Floats, Floats]:
        precision = inverse(self._factor)
        slopes = self._covariance.slopes_times(self._alpha)[:, self._covariance.kernel.cells]
        gradient = self._covariance.gradient(precision) - slopes @ self._alpha
        return gradient / 2, slopes @ precision @ slopes.T / 2


def find_peak(grid: Grid, cells: Indices, y: Floats, prior: Hyperprior, theta: Floats) -> Peak:
    """Newton's method from `theta`, with the average information as the curvature.

    That matrix, familiar from REML, costs no more than the gradient and gives the mode in about
    ten steps.
    """
    blocks = [(Kernel(*grid.around(cells[block])), y[block]) for block in blocks_of(grid, cells)]

    def cost_at(theta: Floats) -> tuple[float, list[_Point]]:
        points = [_Point(kernel, values, theta) for kernel, values in blocks]
        away = theta - prior.mean
        surprise = float(away @ prior.precision @ away) / 2
        return surprise + sum(point.cost for point in points), points

    close_enough = _CLOSE_ENOUGH if len(cells) < _MANY_CELLS else _CLOSE_ENOUGH_WITH_MANY
    cost, points = cost_at(theta)
    for _ in range(_MOST_STEPS):
        gradient, curvature = prior.precision @ (theta - prior.mean), prior.precision.copy()
        for point in points:
            its_gradient, its_curvature = point.gradient_and_curvature()
            gradient += its_gradient
            curvature += its_curvature
        step = -np.linalg.solve(curvature, gradient)
        if -step @ gradient < close_enough:
            break
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        for shrink in (1, 0.3, 0.1, 0.03):
            trial = prior.mean + np.clip(theta + shrink * step - prior.mean, -_FARTHEST, _FARTHEST)
            trial_cost, trial_points = cost_at(trial)
            if trial_cost < cost:
                theta, cost, points = trial, trial_cost, trial_points
                break
        else:
            break
    narrowing = np.linalg.slogdet(curvature)[1] - prior.log_determinant
    return Peak(theta, inverse(cholesky(curvature)), -cost - narrowing / 2)
