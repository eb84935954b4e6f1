"""A grid of numbers, coloured."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dband_tui.export.figures.canvas import VERMILION, new_axes
from dband_tui.export.report import FilledGrid, Mark
from dband_tui.tables.scale import tame
from dband_tui.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SIGNS = {Mark.EDITED: "*", Mark.SUSPECT: "#"}


def heatmap(grid: FilledGrid, table: Table, model: str) -> Figure:
    from matplotlib.patches import Rectangle

    cells = [cell for row in grid.rows for cell in row]
    # A suspect value is left without a colour, so that it does not stretch the scale.
    values = np.array([np.nan if mark == Mark.SUSPECT else value for value, mark in cells])
    usual = tame(values[~np.isnan(values)].tolist()) or [0]
    labels = [[grid.scale.show(v) + _SIGNS.get(mark, "") for v, mark in row] for row in grid.rows]
    figure, axes = draw_matrix(
        values.reshape(len(grid.hosts), -1),
        labels,
        (grid.hosts, grid.guests),
        (table.title, table.quantity.caption),
        cmap="cividis",
        vmin=min(usual),
        vmax=max(usual),
    )
    for index, ((_, mark), label) in enumerate(zip(cells, axes.texts, strict=True)):
        row, column = divmod(index, len(grid.guests))
        frame = Rectangle((column - 0.45, row - 0.43), 0.9, 0.86, fill=False, in_layout=False)
        if mark == Mark.PREDICTED:
            label.set(style="italic", weight="bold")
            axes.add_artist(frame).set(edgecolor=label.get_color(), linestyle="--")
        elif mark == Mark.SUSPECT:
            label.set(color=VERMILION, weight="bold")
            axes.add_artist(frame).set(edgecolor=VERMILION, linewidth=2)
    if not table.symmetric:
        axes.set(xlabel="Guest", ylabel="Host")
        axes.xaxis.set_label_position("top")
    keys = {
        Mark.PREDICTED: f"Boxed italics: predicted by {model}.",
        Mark.EDITED: "* Typed in.",
        Mark.SUSPECT: "# Suspect.",
    }
    figure.supxlabel("  ".join([*(keys[mark] for mark in grid.marks), "Plain: DFT."]), fontsize=10)
    return figure


def draw_matrix(
    values: Any,
    labels: list[list[str]],
    sides: tuple[Sequence[str], Sequence[str]],
    names: tuple[str, str],
    **colours: Any,
) -> tuple[Figure, Axes]:
    """`sides` names the rows and the columns, and `names` the figure and its quantity."""
    (rows, columns), (title, quantity) = sides, names
    cell_width = 0.12 * max(5, *(len(label) for row in labels for label in row))
    size = max(cell_width * len(columns) + 2, 6.5), max(0.45 * len(rows) + 2, 3.2)
    figure, axes = new_axes(*size, title)
    image = axes.imshow(values, aspect="auto", **colours)
    figure.colorbar(image, label=quantity, fraction=0.04, pad=0.02)
    brightness = image.to_rgba(np.asarray(values))[..., :3] @ [0.3, 0.59, 0.11]
    for (row, column), bright in np.ndenumerate(brightness):
        ink = "black" if bright > 0.5 else "white"
        text = labels[row][column].replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", size=10, color=ink, in_layout=False)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, length=0)
    axes.spines[:].set_visible(False)
    return figure, axes
