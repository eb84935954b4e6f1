"""The 36 metals, and how people name them and their pairs."""

from collections.abc import Iterable
from typing import Literal

from dband_tui.errors import InputError, quoted

Cell = tuple[str, str]
"""A host and a guest, as element symbols."""
Side = Literal["host", "guest"]

# In order of atomic number.
NAMES = {
    "Al": "aluminium", "Sc": "scandium", "Ti": "titanium", "V": "vanadium", "Cr": "chromium",
    "Mn": "manganese", "Fe": "iron", "Co": "cobalt", "Ni": "nickel", "Cu": "copper",
    "Zn": "zinc", "Ga": "gallium", "Y": "yttrium", "Zr": "zirconium", "Nb": "niobium",
    "Mo": "molybdenum", "Tc": "technetium", "Ru": "ruthenium", "Rh": "rhodium",
    "Pd": "palladium", "Ag": "silver", "Cd": "cadmium", "In": "indium", "Sn": "tin",
    "La": "lanthanum", "Hf": "hafnium", "Ta": "tantalum", "W": "tungsten", "Re": "rhenium",
    "Os": "osmium", "Ir": "iridium", "Pt": "platinum", "Au": "gold", "Hg": "mercury",
    "Pb": "lead", "Bi": "bismuth",
}  # fmt: skip
METALS = tuple(NAMES)

_SPELLINGS = {
    "aluminum": "Al",
    "wolfram": "W",
    **{name: symbol for symbol, name in NAMES.items()},
    **{symbol.lower(): symbol for symbol in METALS},
}


def is_metal(text: str) -> bool:
    return text.strip().lower() in _SPELLINGS


def parse_metal(text: str) -> str:
    """The symbol for a symbol or an English name, in any letter case."""
    if not is_metal(text):
        raise InputError(
            f"unknown element {quoted(text)}: the metals are Sc to Zn, Y to Cd, La, Hf to Hg, "
            "Al, Ga, In, Sn, Pb and Bi"
        )
    return _SPELLINGS[text.strip().lower()]


def in_periodic_order(metals: Iterable[str]) -> tuple[str, ...]:
    present = set(metals)
    return tuple(metal for metal in METALS if metal in present)


def pair_name(cell: Cell) -> str:
    return ":".join(cell)


def parse_metals(metals: str | Iterable[str]) -> tuple[str, ...]:
    """The distinct symbols in a list, or in text such as `Cu, Ag gold`."""
    text = metals if isinstance(metals, str) else ",".join(metals)
    return tuple(dict.fromkeys(map(parse_metal, text.replace(",", " ").split() or [text])))


def parse_pair(pair: str | Cell) -> Cell:
    sides = pair.split(":") if isinstance(pair, str) else pair
    if len(sides) != 2:
        raise InputError(f"{quoted(pair)} is not host:guest, as in Fe:Co")
    return parse_metal(sides[0]), parse_metal(sides[1])


def mirror(cell: Cell) -> Cell:
    return cell[1], cell[0]


def is_first_of_mirrors(cell: Cell) -> bool:
    """Whether this is the one of A:B and B:A that stands for both in a symmetric table."""
    return METALS.index(cell[0]) <= METALS.index(cell[1])
