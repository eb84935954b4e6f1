"""The reference library: the pair GP's fits to published tables, over all 36 metals.

scripts/build_library.py makes the file. data/README.md credits the sources.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from dband_tui.models.arrays import Flags, Floats, Indices
from dband_tui.models.references import References
from dband_tui.tables.metals import METALS

# Any two cells lie on a line, and a few on a line through zero by chance; then the library is
# withheld, which errs on the safe side. A line with an offset needs more cells to mean anything.
_CELLS_FOR_AN_OFFSET = 7
_CELLS_TO_OUTVOTE = 8  # so many that match count, even if the table has others or some are edited
# Times the median distance between a published table and its fit. A few cells scatter more.
_TOLERANCE, _TOLERANCE_OF_FEW = 3.0, 4.0


@dataclass(frozen=True)
class Library:
    references: References
    reference_sources: tuple[str, ...]
    # To recognise a source by, there is a fit to each of its tables, a reference or not.
    fit_sources: tuple[str, ...]
    fits: Floats
    published: Flags
    """The cells that each table has."""
    misfits: Floats

    def on_grid(
        self, hosts: tuple[str, ...], guests: tuple[str, ...], without: set[str]
    ) -> References:
        """The references from all but these sources."""
        allowed = np.flatnonzero([source not in without for source in self.reference_sources])
        return self.references.only(allowed).of_metals(_indices(hosts), _indices(guests))

    def sources_of(
        self, hosts: tuple[str, ...], guests: tuple[str, ...], values: Floats
    ) -> set[str]:
        """The sources that these values (NaN for a gap) are taken from, in any unit."""
        known = np.nonzero(~np.isnan(values))
        rows, columns, y = _indices(hosts)[known[0]], _indices(guests)[known[1]], values[known]
        found = set()
        for cells in ((rows, columns), (columns, rows)):
            matches = _lie_on_a_line(
                self.fits[:, *cells], y, self.published[:, *cells], self.misfits
            )
            found |= {self.fit_sources[index] for index in np.flatnonzero(matches)}
            if len(y) < _CELLS_TO_OUTVOTE:
                break
        return found


@cache
def library() -> Library:
    with files("dband_tui.data").joinpath("library.npz").open("rb") as file:
        saved = dict(np.load(file))
    fits, sources = saved["fits"].astype(float), tuple(saved["sources"].tolist())
    count = len(saved["host_doubt"])  # the references come first
    doubts = (saved[part].astype(float) for part in ("host_doubt", "guest_doubt", "cell_doubt"))
    references = References(tuple(saved["names"][:count].tolist()), fits[:count], *doubts)
    return Library(references, sources[:count], sources, fits, saved["published"], saved["misfits"])


def _indices(metals: tuple[str, ...]) -> Indices:
    return np.array([METALS.index(metal) for metal in metals])


def _lie_on_a_line(fits: Floats, y: Floats, shared: Flags, misfits: Floats) -> Flags:
    """For each table, whether the cells that it shares with `y` are proportional to its fit."""
    counts = shared.sum(axis=1)
    enough = counts >= min(max(len(y), 2), _CELLS_TO_OUTVOTE)
    with_offset = counts >= _CELLS_FOR_AN_OFFSET
    spare = np.maximum(counts // 4 - 1, 0)
    # A wild value would pull the line to itself, so the line is drawn without the farthest.
    kept = _nearest(np.abs(y - np.median(y)), shared, counts - (spare + 1) // 2)
    for _ in range(3):
        distances = _distances(fits, y, kept, with_offset)
        kept = _nearest(distances, shared, counts - spare)
    freedom = np.maximum(kept.sum(axis=1) - 1 - with_offset, 1)
    typical = np.sqrt((distances**2).sum(axis=1, where=kept) / freedom)
    return enough & (typical <= np.where(with_offset, _TOLERANCE, _TOLERANCE_OF_FEW) * misfits)


def _nearest(distances: Floats, shared: Flags, counts: Indices) -> Flags:
    ranks = np.where(shared, distances, np.inf).argsort(axis=1).argsort(axis=1)
    return ranks < counts[:, None]


def _distances(fits: Floats, y: Floats, kept: Flags, with_offset: Flags) -> Floats:
    """From each table's fit to its best line in `y`, in that table's unit."""
    weights = kept / np.maximum(kept.sum(axis=1, keepdims=True), 1)
    ours = y - with_offset[:, None] * (weights @ y)[:, None]
    theirs = fits - with_offset[:, None] * (weights * fits).sum(axis=1, keepdims=True)
    slopes = (weights * ours * theirs).sum(axis=1) / ((weights * ours**2).sum(axis=1) + 1e-300)
    return np.abs(theirs - slopes[:, None] * ours)
