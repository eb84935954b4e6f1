"""The points of a parity plot, for the terminal and for figures."""

from dataclasses import dataclass
from enum import Enum

from dband_tui.analysis.results import Checked, Fit
from dband_tui.tables.metals import Cell
from dband_tui.tables.scale import padded, tame
from dband_tui.tables.workspace import Workspace


class Role(Enum):
    TRAINING = "training"
    LEFT_OUT = "left out in turn"
    TEST = "test"
    EDITED = "typed in"
    SUSPECT = "suspect"


@dataclass(frozen=True)
class Point:
    cell: Cell
    role: Role
    value: float
    predicted: float
    reach: float | None = None
    """Half the width of its interval."""

    @property
    def error(self) -> float:
        return self.predicted - self.value


def parity_points(workspace: Workspace, fit: Fit, left_out: list[Checked] | None) -> list[Point]:
    """With `left_out`, the known cells show those predictions, and not the fit to themselves."""
    table, masked, edits = workspace.table, set(workspace.masked), workspace.edits
    without_it = {row.cell: row.value + row.error for row in left_out or ()}
    points = []
    for cell in table.distinct(table.values):
        role, reach = Role.LEFT_OUT if left_out else Role.TRAINING, None
        if cell in masked:
            role, interval = Role.TEST, fit.interval(cell)
            reach = (interval[1] - interval[0]) / 2 if interval else None
        elif cell in fit.suspects:
            role = Role.SUSPECT
        elif cell in edits and not left_out:
            role = Role.EDITED
        predicted = without_it.get(cell, fit.predicted(cell))
        points.append(Point(cell, role, table.values[cell], predicted, reach))
    return points


def parity_limits(points: list[Point]) -> tuple[float, float]:
    """Neither a suspect value nor a wild one stretches them."""
    values = [point.value for point in points if point.role != Role.SUSPECT]
    return padded(tame(values + [point.predicted for point in points]))
