"""Cross-validated errors, and the importance of descriptors."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from dband_tui.analysis.results import Importance, Score
from dband_tui.export.figures.canvas import BLUE, COLOURS, GREY, new_axes
from dband_tui.models.registry import MODELS
from dband_tui.tables.descriptors import PROPERTIES
from dband_tui.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOP = 6


def errors(scores: list[Score], table: Table) -> Figure:
    """A learning curve for each model or, with only one size of split, a bar."""
    figure, axes = new_axes(6.5, 4.8, table.title)
    by_model: dict[str, list[Score]] = {}
    for score in sorted(scores, key=lambda score: score.known_cells):
        label = MODELS[score.model].label if score.model in MODELS else score.model
        by_model.setdefault(label, []).append(score)
    if len({score.known_cells for score in scores}) == 1:
        heights = [ours[0].test_rmse for ours in by_model.values()]
        spreads = [ours[0].test_rmse_sd for ours in by_model.values()]
        axes.bar(list(by_model), heights, 0.6, yerr=spreads, color=BLUE, capsize=4)
        first = scores[0]
        held = (
            f"{first.test_fraction:.0%} of the cells"
            if first.split == "random"
            else f"each {first.split}"
        )
        axes.set_xlabel(f"Model, with {held} held out (mean ± sd)")
    else:
        for (label, ours), colour, marker in zip(by_model.items(), cycle(COLOURS), cycle("osD^vP")):
            x, y = [s.known_cells for s in ours], [s.test_rmse for s in ours]
            spreads = [s.test_rmse_sd for s in ours]
            axes.errorbar(x, y, spreads, marker=marker, color=colour, capsize=3, label=label)
        axes.set(xlabel="DFT runs", xlim=(0, None))
        axes.legend(title="mean ± sd", title_fontsize=11)
    axes.set(ylabel=f"Test RMSE of {table.quantity.caption}", ylim=(0, None))
    return figure


def importances(rows: list[Importance], table: Table) -> Figure:
    figure, axes = new_axes(8, 0.3 * len(rows) + 1.6, table.title)
    labels = []
    for row in rows:
        side, _, name = row.descriptor.partition("_")
        labels.append(f"{side} {PROPERTIES.get(name, '')}".strip())
    colours = [BLUE if rank < _TOP else GREY for rank in range(len(rows))]
    bars = axes.barh(labels, [row.importance for row in rows], color=colours)
    axes.bar_label(bars, [str(n + 1) if n < _TOP else "" for n in range(len(rows))], padding=4)
    axes.set_xlabel(f"Importance for {table.quantity.label}\n(share of the fall in squared error)")
    axes.set_ylim(len(rows) - 0.3, -0.7)
    return figure
