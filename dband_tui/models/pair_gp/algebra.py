"""Positive definite matrices, through LAPACK without the copies of scipy's wrappers."""

import numpy as np
from scipy.linalg import lapack

from dband_tui.models.arrays import Flags, Floats
from dband_tui.work.progress import checkpoint


def cholesky(matrix: Floats) -> Floats:
    """The lower factor. The matrix is overwritten."""
    checkpoint()
    # Symmetric, so the transpose is the same matrix in the order that LAPACK can overwrite.
    return _checked(*lapack.dpotrf(matrix.T, lower=True, overwrite_a=True))


def inverse(factor: Floats) -> Floats:
    checkpoint()
    lower = _checked(*lapack.dpotri(factor, lower=True))
    full = np.add(lower, lower.T, order="C")
    full.flat[:: len(full) + 1] /= 2
    return full


def solve(factor: Floats, vector: Floats) -> Floats:
    return _checked(*lapack.dpotrs(factor, vector, lower=True))


def without(precision: Floats, dropped: Flags) -> Floats:
    """The precision of the other cells alone, with zeros for these."""
    if not dropped.any():
        return precision
    rows = precision[dropped]
    rest = precision - rows.T @ np.linalg.solve(rows[:, dropped], rows)
    rest[dropped] = rest[:, dropped] = 0
    return rest


def _checked(result: Floats, code: int) -> Floats:
    if code:
        raise np.linalg.LinAlgError(
            f"pair-gp cannot fit these cells: their covariance is singular (LAPACK's code {code})"
        )
    return result
