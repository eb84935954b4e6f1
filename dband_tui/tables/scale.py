"""How a table's numbers are shown, whatever their unit."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from dband_tui.tables.table import Table

_WILD = 4  # times the distance from the median that three quarters of the values keep within


@dataclass(frozen=True)
class Scale:
    small_error: float = 0.1
    decimals: int = 2

    @classmethod
    def of(cls, known: Table) -> "Scale":
        """Give it the table without its masked values."""
        # d-band centers in eV spread by about 1, and all share the bands 0.1 and 0.25.
        if known.quantity.is_center and known.quantity.unit == "eV":
            return cls()
        values = tame(known.values.values())
        mean = sum(values) / max(len(values), 1)
        spread = math.sqrt(sum((value - mean) ** 2 for value in values) / max(len(values), 1))
        if spread <= 1e-12 * abs(mean):
            spread = abs(mean)
        if spread < 1e-300 or 0.6 <= spread <= 2:
            return cls()
        decade = 10.0 ** math.floor(math.log10(spread / 10))
        small = min((step * decade for step in (1, 2, 4, 10)), key=lambda x: abs(x - spread / 10))
        return cls(small, max(0, -math.floor(math.log10(small / 2) + 1e-9)))

    @property
    def large_error(self) -> float:
        return 2.5 * self.small_error

    def band(self, error: float) -> int:
        """0, 1 or 2 for a small, a middling or a large error."""
        return int(abs(error) >= self.small_error) + int(abs(error) >= self.large_error)

    def show(self, value: float, *, signed: bool = False, extra: int = 0) -> str:
        sign = "+" if signed else ""
        if self.decimals > 5 or abs(value) >= 1e7:
            return f"{value:{sign}z.{2 + extra}e}"
        return f"{value:{sign}z.{max(self.decimals + extra, 0)}f}"


def tame(values: Collection[float]) -> list[float]:
    """Without those that lie wildly far from the rest, as a lost decimal point puts them."""
    if len(values) < 3:
        return list(values)
    middle = median(values)
    distances = sorted(abs(value - middle) for value in values)
    usual = distances[3 * (len(values) - 1) // 4] or abs(middle) or math.inf
    return [value for value in values if abs(value - middle) <= _WILD * usual]


def padded(values: Collection[float]) -> tuple[float, float]:
    """The limits of an axis that shows these values."""
    low, high = min(values), max(values)
    margin = 0.04 * (high - low) if high - low > 1e-9 * abs(high) + 1e-300 else abs(high) / 10 + 1
    return low - margin, high + margin
