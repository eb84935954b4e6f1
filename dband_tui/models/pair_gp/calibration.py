"""Bringing the posterior's doubt in line with the errors that it makes on the known cells."""

from dataclasses import dataclass, replace

import numpy as np

from dband_tui.models.arrays import Flags, Floats

# The hyperparameters have seen every cell, so leave-one-out errors run a little small.
_OPTIMISM = 1.2
_CELLS_TO_TRUST = 15  # with so many cells, their errors and the posterior count the same

# Leave-one-out errors vouch only for cells that are about as well surrounded as the known ones.
# Metals that are unlike the known ones surprise more than a Gaussian allows, so a variance of over
# _REACH times the usual one is widened, and at most by _FARTHEST ** _POWER.
_REACH, _FARTHEST, _POWER = 2.5, 10, 0.25

# An RMSE is made by its largest errors, so outliers count towards it, but a typo not without bound.
_SIGMAS_COUNTED = 6


@dataclass(frozen=True)
class Calibration:
    factor: float
    usual_variance: float
    error_ratio: float = 1
    """The RMSE to expect of some cells, over the root of the mean of their variances."""

    @classmethod
    def of(cls, errors: Floats, variances: Floats, outliers: Flags) -> "Calibration":
        """From each known cell's leave-one-out error and variance."""
        squares = errors[~outliers] ** 2 / variances[~outliers]
        mean_square = (squares.sum() + _CELLS_TO_TRUST) / (len(squares) + _CELLS_TO_TRUST)
        usual = cls(np.sqrt(_OPTIMISM * mean_square), float(np.median(variances[~outliers])))
        sd = np.sqrt(variances) * usual.widening(variances)
        counted = np.minimum(np.abs(errors), _SIGMAS_COUNTED * sd)
        ratio = (counted @ counted / (sd @ sd) * len(sd) + 1) / (len(sd) + 1)
        return replace(usual, error_ratio=_OPTIMISM * np.sqrt(ratio))

    def widening(self, variances: Floats) -> Floats:
        """What to multiply each standard deviation by."""
        reach = np.clip(variances / (_REACH * self.usual_variance), 1, _FARTHEST)
        return self.factor * reach**_POWER

    def typical_errors(self, sd: Floats) -> Floats:
        """From widened deviations. The widening for reach guards an interval against a rare
        surprise, and would overstate the usual error, so it is taken out again."""
        widened_reach = (sd / self.factor) ** 2 / (_REACH * self.usual_variance)
        reach = np.clip(widened_reach ** (1 / (1 + 2 * _POWER)), 1, _FARTHEST)
        return self.error_ratio * sd / reach**_POWER
