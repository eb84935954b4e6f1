"""What a campaign is looking for."""

import re
from dataclasses import dataclass, replace

from dband_tui.errors import InputError, printable, quoted
from dband_tui.tables.metals import Cell, mirror, pair_name
from dband_tui.tables.numbers import checked, parse_number
from dband_tui.tables.table import Table

BATCH = 5
"""How many cells are suggested or prepared at a time, by default."""


@dataclass(frozen=True)
class Rule:
    name: str
    """A quantity of the table, a name in `Goal.tables`, or a bundled table."""
    below: bool
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Rule":
        if not (match := re.fullmatch(r"\s*([^<>]*[^<>\s])\s*([<>])([^<>=]+)", text[:300])):
            raise InputError(f"{quoted(text)} is not a rule: write NAME<X or NAME>X, in quotes")
        return cls(printable(match[1]), match[2] == "<", parse_number(match[3]))

    def __str__(self) -> str:
        return f"{self.name}{'<' if self.below else '>'}{plain(self.limit)}"


@dataclass(frozen=True)
class Goal:
    target: float | None = None
    tolerance: float | None = None
    """None for the table's small error."""
    relative_to: Cell | None = None
    quantity: str = ""
    """The one that the target is for."""
    rules: tuple[Rule, ...] = ()
    tables: tuple[tuple[str, Table], ...] = ()
    """Other tables for the rules, by name."""
    hosts: tuple[str, ...] = ()
    """With `guests`, the cells of interest. Empty for all."""
    guests: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.target is not None:
            checked(self.target)
        elif self.tolerance is not None or self.relative_to:
            given = "--tolerance" if self.tolerance is not None else "--relative-to"
            raise InputError(f"{given} needs --target")
        if self.tolerance is not None and not checked(self.tolerance) > 0:
            raise InputError(f"--tolerance must be above zero, not {self.tolerance:g}")

    @property
    def is_set(self) -> bool:
        return self.target is not None or bool(self.rules)

    def cells_of(self, table: Table) -> list[Cell]:
        hosts, guests = self.hosts or table.hosts, self.guests or table.guests
        return [(host, guest) for host, guest in table.cells if host in hosts and guest in guests]

    def swapped(self) -> "Goal":
        reference = self.relative_to and mirror(self.relative_to)
        return replace(self, relative_to=reference, hosts=self.guests, guests=self.hosts)

    def __str__(self) -> str:
        parts = [str(rule) for rule in self.rules]
        if self.target is not None:
            aim = plain(self.target)
            if self.relative_to:
                aim = f"{pair_name(self.relative_to)} {self.target:+g}"
            parts.insert(0, aim if self.tolerance is None else f"{aim} ± {self.tolerance:g}")
        return ", ".join(parts)


def plain(number: float) -> str:
    """With all its digits, and no more."""
    return repr(float(number)).removesuffix(".0")
