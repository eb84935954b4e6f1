"""One quantity as plain floats: hosts by guests, with a value or a gap in each cell."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, product
from numbers import Real
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from dband_tui.errors import InputError, printable, quoted
from dband_tui.tables.metals import NAMES, Cell, Side, is_first_of_mirrors, mirror, pair_name
from dband_tui.tables.numbers import LARGEST
from dband_tui.tables.quantity import Quantity

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Table:
    """An immutable grid. Two tables are equal when their metals and values are."""

    hosts: tuple[str, ...]
    guests: tuple[str, ...]
    rows: tuple[tuple[float | None, ...], ...]
    name: str = field(default="table", compare=False)
    title: str = field(default="", compare=False)
    quantity: Quantity = field(default=Quantity(), compare=False)
    bundled: bool = False
    symmetric: bool = False
    """Whether A:B and B:A are one cell. The grid then holds each value at both."""
    structure: str = field(default="", compare=False)
    """The kind of surface, if it is known."""
    files: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """What it was read from, which no result may replace."""
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """What the reader assumed or left out."""

    def __post_init__(self) -> None:
        for label in ("name", "title"):
            object.__setattr__(self, label, printable(getattr(self, label)[:200]))
        for side in ("hosts", "guests"):
            object.__setattr__(self, side, check_metals(getattr(self, side), side))
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))
        if [len(row) for row in self.rows] != [len(self.guests)] * len(self.hosts):
            raise InputError("a table needs a row for each host, with a value for each guest")
        for cell, value in zip(self.cells, chain(*self.rows), strict=True):
            is_number = type(value) is float or isinstance(value, Real)
            if value is not None and not (is_number and abs(value) <= LARGEST):
                raise InputError(f"{pair_name(cell)} is {value}: give a finite number, or None")
        if self.symmetric and any(self.values.get(mirror(c)) != v for c, v in self.values.items()):
            raise InputError("a symmetric table needs the same value at A:B and at B:A")

    @classmethod
    def of(
        cls,
        hosts: Iterable[str],
        guests: Iterable[str],
        values: Mapping[Cell, float | None],
        **labels: Any,
    ) -> Table:
        hosts, guests = tuple(hosts), tuple(guests)
        return cls(hosts, guests, _rows(hosts, guests, values), **labels)

    @property
    def cells(self) -> tuple[Cell, ...]:
        return cells_of(self.hosts, self.guests)

    @cached_property
    def _values(self) -> dict[Cell, float]:
        flat = zip(self.cells, chain(*self.rows), strict=True)
        return {cell: value for cell, value in flat if value is not None}

    @property
    def values(self) -> Mapping[Cell, float]:
        """The cells that are not gaps."""
        return MappingProxyType(self._values)

    def metals(self, side: Side) -> tuple[str, ...]:
        return self.hosts if side == "host" else self.guests

    def distinct(self, cells: Iterable[Cell]) -> list[Cell]:
        """These cells, with only one of two that are the same material."""
        if not self.symmetric:
            return list(cells)
        given = dict.fromkeys(cells)
        return [cell for cell in given if is_first_of_mirrors(cell) or mirror(cell) not in given]

    def with_mirrors(self, cells: Iterable[Cell]) -> set[Cell]:
        """These cells, and any others that are the same material."""
        cells = set(cells)
        return cells | set(map(mirror, cells)) if self.symmetric else cells

    def with_values(self, values: Mapping[Cell, float | None]) -> Table:
        return replace(self, rows=_rows(self.hosts, self.guests, values))

    def on_grid(self, hosts: tuple[str, ...], guests: tuple[str, ...]) -> Table:
        return replace(self, hosts=hosts, guests=guests, rows=_rows(hosts, guests, self._values))

    def to_frame(self) -> pd.DataFrame:
        """Hosts by guests, with NaN for a gap."""
        import pandas as pd

        hosts, guests = pd.Index(self.hosts, name="host"), pd.Index(self.guests, name="guest")
        return pd.DataFrame(list(self.rows), index=hosts, columns=guests, dtype=float)


def check_metals(metals: Iterable[str], side: str) -> tuple[str, ...]:
    metals = tuple(metals)
    for metal in metals:
        if not isinstance(metal, str) or metal not in NAMES:
            raise InputError(f"{quoted(metal)} is not the symbol of one of the 36 metals")
    if not metals or len(set(metals)) < len(metals):
        raise InputError(f"a table needs one or more {side}, each named once")
    return metals


@lru_cache(maxsize=32)  # shared by every step of an undo history
def cells_of(hosts: tuple[str, ...], guests: tuple[str, ...]) -> tuple[Cell, ...]:
    return tuple(product(hosts, guests))


def _rows(
    hosts: tuple[str, ...], guests: tuple[str, ...], values: Mapping[Cell, float | None]
) -> tuple[tuple[float | None, ...], ...]:
    return tuple(tuple([values.get((host, guest)) for guest in guests]) for host in hosts)
