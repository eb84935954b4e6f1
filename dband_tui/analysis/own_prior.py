"""A prior that holds the table's own values would hand the model every masked one.

The rule: a prior is the table itself if most of the pairs that they share agree to rounding, once
a unit and an offset for each metal are allowed for.
"""

from functools import lru_cache

import numpy as np

from dband_tui.models.arrays import Floats
from dband_tui.tables.bundled import manifest_entry
from dband_tui.tables.metals import METALS, mirror
from dband_tui.tables.table import Table

_MOST = 0.75  # a copy is still a copy after a few edits
_SPARE_PAIRS = 3  # beyond those that a fit uses up; fewer agree by chance


@lru_cache(maxsize=4)
def is_own_prior(table: Table, prior: Table) -> bool:
    ours, theirs = manifest_entry(table), manifest_entry(prior)
    if ours and theirs:
        return ours.file == theirs.file
    swapped = {mirror(cell): value for cell, value in prior.values.items()}
    for values in (prior.values, swapped):
        # Related tables rightly share their clean metals.
        pairs = [cell for cell in table.values if cell in values and cell[0] != cell[1]]
        if len(pairs) >= _SPARE_PAIRS:
            y, x = (np.array([grid[cell] for cell in pairs]) for grid in (table.values, values))
            metals = np.array(pairs)[:, :, None] == np.array(METALS)
            offsets = np.ones((len(pairs), 1)), metals.reshape(len(pairs), -1).astype(float)
            if np.mean(x == y) >= _MOST or any(_agree(y, x, each) for each in offsets):
                return True
    return False


def _agree(y: Floats, x: Floats, offsets: Floats) -> bool:
    count = int(np.ceil(_MOST * len(y)))
    if not np.ptp(x) or count < np.linalg.matrix_rank(offsets) + 1 + _SPARE_PAIRS:
        return False
    slope, misfit = _fit_most(y, np.column_stack([x / x.std(), offsets]), count)
    rounding = 0.6 * max(_last_digit(y), abs(slope) * _last_digit(x) / x.std())
    # Coarsely rounded tables agree to rounding on offsets alone, so the prior has to do the work.
    return misfit <= rounding and misfit < _fit_most(y, offsets, count)[1] / 4 - 1e-9 * y.std()


def _fit_most(y: Floats, columns: Floats, count: int) -> tuple[float, float]:
    """The first slope and the worst misfit, by least squares on the best `count` cells."""
    kept = np.arange(len(y))
    for _ in range(4):
        slopes = np.linalg.lstsq(columns[kept], y[kept])[0]
        misfits = np.abs(y - columns @ slopes)
        kept = np.argsort(misfits)[:count]
    return slopes[0], misfits[kept].max()


def _last_digit(values: Floats) -> float:
    """The step that these values were rounded to, or a thousandth of their spread if finer."""
    steps = (10.0**-digits for digits in range(4))
    whole = (step for step in steps if np.allclose(values / step, np.round(values / step), rtol=0))
    return max(next(whole, 0), 1e-3 * float(values.std()))
