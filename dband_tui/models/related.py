"""Making a reference out of a table with gaps."""

import numpy as np

from dband_tui.models.arrays import Floats, Indices
from dband_tui.models.features import Features
from dband_tui.models.pair_gp.estimator import PairGP
from dband_tui.models.references import References, split_doubt


def fitted_reference(
    name: str,
    features: Features,
    values: Floats,
    part: tuple[Indices, Indices] | None = None,
    *,
    least_noise: float = 1e-6,
) -> References:
    """The pair GP's fit to a grid with NaN for its gaps, and the doubt about that fit.

    `part` has the rows and the columns that are wanted, if not all are.
    """
    hosts, guests = features.of_metals("host"), features.of_metals("guest")
    known = np.triu(~np.isnan(values)) if features.symmetric else ~np.isnan(values)
    model = PairGP(hosts, guests, symmetric=features.symmetric, least_noise=least_noise)
    model.fit(np.argwhere(known).astype(float), values[known])
    positions = features.positions().reshape(*values.shape, 2)
    wanted = positions if part is None else positions[np.ix_(*part)]
    rows, columns, _ = wanted.shape
    mean, covariance = model.predict(wanted.reshape(-1, 2), return_cov=True)
    arrays = mean.reshape(rows, columns), *split_doubt(covariance, rows, columns)
    return References((name,), *(array[None] for array in arrays))
