"""Predictions against DFT, and one quantity against another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from dband_tui.analysis.parity import Point, Role, parity_limits, parity_points
from dband_tui.analysis.results import Checked, Errors, Fit
from dband_tui.export.figures.canvas import BLUE, GREEN, GREY, PURPLE, VERMILION, new_axes
from dband_tui.export.summaries import error_figures
from dband_tui.tables.metals import Cell, pair_name
from dband_tui.tables.scale import Scale
from dband_tui.tables.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_HOLLOW = {"markerfacecolor": "white", "markeredgewidth": 1.5}
_LOOKS: dict[Role, dict[str, Any]] = {
    Role.TRAINING: {"fmt": "o", "color": BLUE, "alpha": 0.6, "markeredgewidth": 0, "markersize": 5},
    Role.LEFT_OUT: {"fmt": "o", "color": BLUE, "markersize": 5, **_HOLLOW},
    Role.TEST: {"fmt": "o", "color": VERMILION, **_HOLLOW},
    Role.EDITED: {"fmt": "s", "color": GREEN},
    Role.SUSPECT: {"fmt": "X", "color": PURPLE, "markersize": 9, "clip_on": False},
}
_MOST_NAMES = 30


def parity(workspace: Workspace, fit: Fit, left_out: list[Checked] | None) -> Figure:
    figure, axes = new_axes(6.5, 6.7, workspace.table.title)
    points = parity_points(workspace, fit, left_out)
    draw_parity(axes, points, workspace)
    tested = (point.error for point in points if point.role in (Role.TEST, Role.LEFT_OUT))
    if errors := Errors.of(tested):
        figures = error_figures(errors, Scale.of(fit.problem.known))
        text = workspace.table.quantity.with_unit(f"{fit.problem.model.label}\n{figures}")
        axes.text(0.98, 0.02, text, transform=axes.transAxes, ha="right", va="bottom", size=11)
    return figure


def draw_parity(axes: Axes, points: list[Point], workspace: Workspace) -> None:
    """A point beyond the limits, as a suspect one may be, is drawn on the edge."""
    limits = parity_limits(points)
    for role, look in _LOOKS.items():
        if ours := [point for point in points if point.role == role]:
            x, y = np.clip([(point.value, point.predicted) for point in ours], *limits).T
            reach = np.array([point.reach for point in ours], dtype=float)
            bars = role == Role.TEST and not np.isnan(reach).all()
            label = f"{role.value} ({len(ours)}){', 90% intervals' if bars else ''}"
            axes.errorbar(x, y, reach if bars else None, elinewidth=1, label=label, **look)
    axes.plot(limits, limits, color=GREY, linewidth=1, zorder=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    caption = workspace.table.quantity.caption
    given = "Given" if any(value is not None for value in workspace.edits.values()) else "DFT"
    axes.set(xlabel=f"{given} {caption}", ylabel=f"Predicted {caption}")
    axes.locator_params(nbins=5)
    axes.legend(loc="upper left")


def against(workspace: Workspace, fit: Fit, other: Workspace, its_fit: Fit) -> Figure:
    """The other quantity runs along x. A suspect value is drawn as the rest would have it."""
    table = workspace.table
    figure, axes = new_axes(7, 5.6, table.title)
    cells = table.distinct(workspace.goal.cells_of(table))
    (x, x_reach), (y, y_reach) = (np.array([_best(f, c) for c in cells]).T for f in (its_fit, fit))
    suspect = np.array([cell in fit.suspects or cell in its_fit.suspects for cell in cells])
    known = np.array([all(c in f.problem.known.values for f in (fit, its_fit)) for c in cells])
    typed = np.array([cell in workspace.edits or cell in other.edits for cell in cells])
    groups = {
        "DFT": (known & ~suspect & ~typed, _LOOKS[Role.TRAINING] | {"alpha": 1, "markersize": 6}),
        "typed in": (known & ~suspect & typed, _LOOKS[Role.EDITED]),
        "predicted, 90% intervals": (~known & ~suspect, _LOOKS[Role.TEST] | {"markersize": 5}),
        "suspect, as the rest say": (suspect, _LOOKS[Role.SUSPECT]),
    }
    for label, (ours, look) in groups.items():
        if ours.any():
            axes.errorbar(
                x[ours], y[ours], y_reach[ours], x_reach[ours], elinewidth=0.6, label=label, **look
            )
    for cell, point in zip(cells, zip(x, y, strict=True), strict=True):
        if len(cells) <= _MOST_NAMES:
            axes.annotate(pair_name(cell), point, (5, 5), textcoords="offset points", size=9)
    axes.set(xlabel=other.table.quantity.caption, ylabel=table.quantity.caption)
    axes.legend()
    return figure


def _best(fit: Fit, cell: Cell) -> tuple[float, float]:
    """A value, and how far its interval reaches."""
    if cell in fit.problem.known.values:
        return fit.suspects.get(cell, fit.problem.known.values[cell]), np.nan
    low, high = fit.interval(cell) or (np.nan, np.nan)
    return fit.predicted(cell), (high - low) / 2
