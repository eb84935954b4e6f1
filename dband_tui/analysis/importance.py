"""Which descriptors matter: GBR's ranking, and plain correlations."""

import numpy as np

from dband_tui.analysis.results import Importance
from dband_tui.analysis.training import Trained
from dband_tui.errors import InputError
from dband_tui.models.arrays import Floats
from dband_tui.tables.descriptors import ALL, PROPERTIES, properties
from dband_tui.tables.table import Table


def importance(trained: Trained) -> list[Importance]:
    """Most important first, each with its correlation with the known values."""
    problem = trained.problem
    if not problem.model.ranks_descriptors:
        raise InputError(f"{problem.model.label} does not rank descriptors: use gbr")
    estimator = trained.estimator
    shares = (
        estimator.best_estimator_ if problem.model.searches_long else estimator
    ).feature_importances_
    names = [*(problem.descriptors or ALL), "prior"][: len(shares)]
    known = np.column_stack([trained.X, trained.values])[~np.isnan(trained.values)]
    rows = [
        Importance(name, float(share), None if np.isnan(r) else float(r))
        for name, share, r in zip(names, shares, _correlations(known)[-1, :-1], strict=True)
    ]
    return sorted(rows, key=lambda row: -row.importance)


def property_correlations(table: Table) -> list[list[float]]:
    """The paper's Table 4 for this table's metals. NaN where a property does not vary."""
    metals = [properties()[metal] for metal in sorted({*table.hosts, *table.guests})]
    return _correlations(np.array([[m[name] for name in PROPERTIES] for m in metals])).tolist()


def _correlations(columns: Floats) -> Floats:
    ranges = np.ptp(columns, axis=0)
    centered = (columns - columns.mean(axis=0)) / np.where(ranges, ranges, np.nan)
    unit = centered / np.linalg.norm(centered, axis=0)
    return unit.T @ unit
