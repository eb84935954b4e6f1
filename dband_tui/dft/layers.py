"""A slab's atoms, layer by layer. Slabs come upside down, wrapped, rumpled and in any order."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

import numpy as np

from dband_tui.dft.run import Floats, Structure, Unusable

_LEAST_VACUUM = 4.5  # Å between atoms' planes; a metal's own layers are at most 3.1 Å apart
_LAYER_GAP = 0.45  # of the widest gap inside the slab; rumpling opens smaller ones


class IsBulk(Unusable):
    def __init__(self) -> None:
        super().__init__("it is a bulk cell, with no vacuum: the grid holds slabs")


@dataclass(frozen=True)
class Slab:
    layers: list[list[int]]
    """The atoms of each, from one face to the other."""
    heights: Floats
    """Of each atom."""
    area: float
    """For each atom of a layer, in Å²."""

    @property
    def spacing(self) -> float:
        means = [self.heights[layer].mean() for layer in self.layers]
        return median(np.diff(means).tolist())


def find_slab(structure: Structure) -> Slab:
    """The surface normal is the direction with the largest vacuum gap."""
    cell = structure.cell
    volume = abs(np.linalg.det(cell))
    if not (volume > 1e-6 and np.isfinite(structure.positions).all()):
        raise Unusable("its structure is damaged: run the job again")
    inverse = np.linalg.inv(cell)
    thicknesses = 1 / np.linalg.norm(inverse, axis=0)
    fractions = structure.positions @ inverse % 1
    ordered = np.sort(fractions, axis=0)
    gaps = np.diff(ordered, axis=0, append=ordered[:1] + 1) * thicknesses
    vacuums = gaps.max(axis=0)
    if vacuums.max() < _LEAST_VACUUM:
        raise IsBulk
    if np.count_nonzero(vacuums > _LEAST_VACUUM) > 1:
        raise Unusable("it is an atom, a cluster or a wire: the grid holds slabs")
    axis = vacuums.argmax()
    bottom = ordered[(gaps[:, axis].argmax() + 1) % len(ordered), axis]
    heights = (fractions[:, axis] - bottom) % 1 * thicknesses[axis]
    layers = _layers(heights)
    return Slab(layers, heights, volume / thicknesses[axis] / len(layers[0]))


def _layers(heights: Floats) -> list[list[int]]:
    order = np.argsort(heights, kind="stable")
    gaps = np.diff(heights[order])
    if not gaps.size or gaps.max() < 0.6:
        raise Unusable("it is a single layer, with no host under it")
    groups = np.split(order, np.flatnonzero(gaps > _LAYER_GAP * gaps.max()) + 1)
    # A large guest may stand well out of its layer, so the layers are cut by count, not by height.
    sizes = Counter(map(len, groups))
    size = max(sizes, key=lambda each: (each * sizes[each], each))
    if len(order) % size:
        raise Unusable("a layer is incomplete, as with an adatom or a vacancy: the grid has none")
    layers = order.reshape(-1, size)
    if len(layers) < 2 or np.ptp(heights[layers], axis=1).max() > 0.8 * gaps.max():
        raise Unusable("its layers cannot be told apart, as with an adatom or a reconstruction")
    return layers.tolist()
