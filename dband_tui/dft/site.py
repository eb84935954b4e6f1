"""Which cell of the grid a slab is, and which of its atoms the d band is wanted of."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from dband_tui.dft.layers import Slab, find_slab
from dband_tui.dft.run import Structure, Unusable
from dband_tui.errors import listed
from dband_tui.tables.measurement import CLEAN
from dband_tui.tables.metals import METALS, Cell

# A slab from face to face, in layers of host (H), of guest (G) and mixed (M). The first pattern to
# match counts, so in a sandwich the inner metal is the host.
_PATTERNS = {"impurity": "MH+M?", "overlayer": "GH+G?", "subsurface": "HGH+(GH)?"}
# The spacing of the layers over the root of the area for each atom: 0.88 on fcc(111) and hcp(0001),
# 0.84 on bcc(110), 0.71 on fcc(100), and 0.5 or less on the more open faces.
CLOSE_PACKED = "close-packed"
_FACETS = ((0.775, CLOSE_PACKED), (0.6, "fcc(100)"), (0, "open or stepped"))


@dataclass(frozen=True)
class Site:
    cell: Cell
    kind: str
    atoms: list[int]
    coverage: str
    """The guest's share of an impurity's layer."""
    slab: Slab

    @property
    def facet(self) -> str:
        packing = self.slab.spacing / self.slab.area**0.5
        return next(name for least, name in _FACETS if packing >= least)


def find_site(structure: Structure) -> Site:
    elements = list(dict.fromkeys(structure.symbols))
    slab = find_slab(structure) if set(elements) <= set(METALS) else None
    if slab is None:
        others = listed(element for element in elements if element not in METALS)
        raise Unusable(
            f"it holds {others}: the grid has bare slabs of its 36 metals, no adsorbates"
        )
    if len(elements) > 2:
        raise Unusable(f"it holds three metals or more ({listed(elements)}): the grid has pairs")
    faces = [slab.layers, slab.layers[::-1]]
    if len(elements) == 1:
        atoms = _on_free_faces([face[0] for face in faces], structure)
        return Site((elements[0], elements[0]), CLEAN, atoms, "", slab)

    for kind, pattern in _PATTERNS.items():
        readings = {}
        for host, guest in permutations(elements):
            outer = [f[0] for f in faces if re.fullmatch(pattern, _spelt(f, structure, host))]
            wanted = host if kind == "subsurface" else guest
            sites = [
                [atom for atom in layer if structure.symbols[atom] == wanted] for layer in outer
            ]
            if sites:
                readings[host, guest] = sites
        if len(readings) > 1:  # two layers: the one that is held fixed is the host
            readings = {c: s for c, s in readings.items() if not structure.fixed >= set(s[0])}
            if len(readings) != 1:
                raise Unusable(
                    "with two layers, nothing tells the host from the guest: add a layer"
                )
        for cell, sites in readings.items():
            share = Fraction(len(sites[0]), len(slab.layers[0]))
            coverage = f"{share} ML" if kind == "impurity" else ""
            return Site(cell, kind, _on_free_faces(sites, structure), coverage, slab)
    raise Unusable(
        "it is an alloy mixed all through, and no impurity, overlayer or subsurface layer"
    )


def _spelt(layers: list[list[int]], structure: Structure, host: str) -> str:
    def letter(layer: list[int]) -> str:
        hosts = sum(structure.symbols[atom] == host for atom in layer)
        return "H" if hosts == len(layer) else "M" if hosts else "G"

    return "".join(map(letter, layers))


def _on_free_faces(faces: list[list[int]], structure: Structure) -> list[int]:
    """A face that is held fixed stands for the bulk, unless there is no other."""
    free = [face for face in faces if not structure.fixed >= set(face)]
    return sorted({atom for face in free or faces for atom in face})
