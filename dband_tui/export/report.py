"""A command's result, ready to be laid out in any format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import TYPE_CHECKING, Any

from dband_tui.analysis.results import IN_UNIT
from dband_tui.tables.scale import Scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Column:
    name: str
    scale: Scale | None = None
    """For numbers in the unit of a table's quantity."""
    heading: str | None = None
    """Where room is short. Empty if the column is left out there."""

    def show(self, value: Any) -> str:
        """A value rounded for reading."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, float):
            return "" if value is None else str(value)
        return self.scale.show(value, extra=1) if self.scale else f"{value:z.3f}"


class Mark(Enum):
    """What sets a value in a grid apart from plain DFT. Every format has to show it."""

    NONE = ""
    PREDICTED = "predicted"
    EDITED = "edited"
    SUSPECT = "suspect"


@dataclass(frozen=True)
class FilledGrid:
    hosts: tuple[str, ...]
    guests: tuple[str, ...]
    rows: list[list[tuple[float, Mark]]]
    scale: Scale

    @property
    def marks(self) -> list[Mark]:
        """Those that it has, and the one for predictions in any case."""
        present = {mark for row in self.rows for _, mark in row} | {Mark.PREDICTED}
        return [mark for mark in Mark if mark in present and mark != Mark.NONE]


@dataclass(frozen=True)
class Report:
    columns: tuple[Column, ...]
    rows: list[tuple[Any, ...]]
    title: str
    provenance: dict[str, str]
    quantity: str = ""
    """The label and the unit of its values."""
    summary: str = ""
    """A line for the user that is not part of the result."""
    warnings: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """The files that it comes from, which it may not replace."""
    grid: FilledGrid | None = None
    figures: Mapping[str, Callable[[], Figure]] = field(default_factory=dict)

    @property
    def fields(self) -> list[str]:
        return [column.name for column in self.columns]


def tabulate(
    kind: type, rows: Iterable[Any], scale: Scale | None = None
) -> tuple[tuple[Column, ...], list[tuple[Any, ...]]]:
    """The columns that a row class declares, and the rows as plain values."""
    own = [each for each in fields(kind) if each.metadata.get("is_field", True)]
    columns = tuple(
        Column(
            each.name,
            scale if IN_UNIT in getattr(each.type, "__metadata__", ()) else None,
            each.metadata.get("heading"),
        )
        for each in own
    )
    return columns, [tuple(plain(getattr(row, each.name)) for each in own) for row in rows]


def plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value
