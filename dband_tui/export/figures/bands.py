"""The d bands of a run."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from dband_tui.dft.records import Curve
from dband_tui.errors import InputError
from dband_tui.export.figures.canvas import COLOURS, GREY, new_axes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_IN_THE_LEGEND = 12


def bands(curves: list[Curve], window: tuple[float, float], title: str, fault: str) -> Figure:
    if not curves:
        raise InputError(f"there is no d band to plot: {fault}")
    figure, axes = new_axes(8, 4.6, title)
    axes.axvspan(*window, color=GREY, alpha=0.1, linewidth=0, label="window")
    axes.axvline(0, color="black", linewidth=0.8)
    for index, (curve, colour) in enumerate(zip(curves, cycle(COLOURS))):
        center = "no center" if curve.center is None else f"{curve.center:.2f} eV".replace("-", "−")
        label = f"{curve.label}: {center}" if index < _MOST_IN_THE_LEGEND else None
        axes.plot(curve.energies, curve.density, color=colour, linewidth=1.2, label=label)
        if curve.center is not None:
            axes.axvline(curve.center, color=colour, linestyle="--", linewidth=1)
    axes.set(xlabel="Energy from the Fermi level (eV)", ylabel="d-projected DOS (states/eV)")
    axes.set_ylim(0, None)
    figure.legend(loc="outside right upper", title="Atom: center", title_fontsize=11)
    return figure
