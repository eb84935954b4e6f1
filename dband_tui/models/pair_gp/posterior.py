"""Predictions from the known cells, at one peak of the hyperparameters."""

from functools import cached_property

import numpy as np

from dband_tui.models.arrays import Flags, Floats, Indices
from dband_tui.models.pair_gp.algebra import cholesky, inverse, without
from dband_tui.models.pair_gp.kernel import Grid, Kernel
from dband_tui.models.pair_gp.peak import Peak

# A log-normal's mean lies above its mode by half the variance of its logarithm, so a term that the
# cells have said little about is taken to be larger. The true posterior has a shorter upper tail.
_LIFT = 0.25


class Fitted:
    """The covariance of all the known cells, before any is set aside."""

    def __init__(self, grid: Grid, cells: Indices, peak: Peak) -> None:
        self.peak, self.cells = peak, cells
        lift = _LIFT * peak.covariance.diagonal()
        grid.split(lift).references[:] = 0  # an idle reference stays idle
        self.covariance = Kernel(grid, cells).at(peak.theta + lift)
        self.precision = inverse(cholesky(self.covariance.among_known()))


class Posterior:
    """In standardised units. Cells that are set aside stay in the arrays, with no weight."""

    def __init__(self, fitted: Fitted, y: Floats, set_aside: Flags) -> None:
        self.peak, self._cells, self._covariance = fitted.peak, fitted.cells, fitted.covariance
        self._set_aside, self._y = set_aside, np.where(set_aside, 0, y)
        self._precision = without(fitted.precision, set_aside)
        self._alpha = self._precision @ self._y

    def mean(self, targets: Indices) -> Floats:
        return self._covariance.between(targets, self._cells) @ self._alpha

    def mean_and_doubt(self, targets: Indices, full: bool) -> tuple[Floats, Floats]:
        """The doubt is a covariance matrix if `full`, and else its diagonal."""
        covariance = self._covariance
        across = covariance.between(targets, self._cells)
        weights = across @ self._precision
        # To first order, how the doubt about the hyperparameters moves each mean.
        moves = self._slopes[:, targets].T - weights @ self._slopes[:, self._cells].T
        moves = moves @ np.linalg.cholesky(self.peak.covariance)
        if full:
            doubt = covariance.between(targets, targets)
            doubt -= weights @ across.T
            doubt += moves @ moves.T
            doubt.flat[:: len(targets) + 1] += covariance.noise[targets]
        else:
            left = covariance.variances(targets) - np.einsum("ij,ij->i", weights, across)
            doubt = np.maximum(left, 0) + (moves**2).sum(axis=1) + covariance.noise[targets]
        return across @ self._alpha, doubt

    @cached_property
    def leave_one_out(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each known cell, given the others that count."""
        kept, aside = ~self._set_aside, self._set_aside
        mean, variance = np.empty((2, len(self._cells)))
        variance[kept] = 1 / self._precision.diagonal()[kept]
        mean[kept] = self._y[kept] - self._alpha[kept] * variance[kept]
        if aside.any():
            mean[aside], variance[aside] = self.mean_and_doubt(self._cells[aside], full=False)
        return mean, variance

    def reference_slopes(self) -> dict[str, float]:
        kernel, variances = self._covariance.kernel, self._covariance.parameters.references
        slopes = variances * (kernel.features[:, self._cells] @ self._alpha)
        return dict(zip(kernel.grid.references.names, slopes.tolist(), strict=True))

    @cached_property
    def _slopes(self) -> Floats:
        return self._covariance.slopes_times(self._alpha)
