"""The style that all figures share, and turning one into a file's bytes."""

from __future__ import annotations

import json
import os
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind eyes tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, "#56B4E9")
GREY = "#8C8C8C"

_STYLE = {
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 11,
    "legend.handletextpad": 0.3,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # users' text stays text
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
}
_METADATA_KEYS = {"png": "Description", "svg": "Description", "pdf": "Subject"}


def new_figure(width: float, height: float, title: str = "") -> Figure:
    """Call it within `styled`. A table with no title gets none: a file's name is no title."""
    from matplotlib.figure import Figure

    figure = Figure((width, height))
    if title:
        figure.suptitle(textwrap.fill(title, int(8.5 * width)), size=14)
    return figure


def new_axes(width: float, height: float, title: str = "") -> tuple[Figure, Axes]:
    figure = new_figure(width, height, title)
    axes = figure.subplots()
    axes.tick_params(labelsize=12)  # ticks are made late, perhaps outside the style
    return figure, axes


@contextmanager
def styled() -> Iterator[None]:
    _import_matplotlib()
    from matplotlib import style

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def render(draw: Callable[[], Figure], kind: str, provenance: Mapping[str, str]) -> bytes:
    metadata: dict[str, Any] = {_METADATA_KEYS[kind]: json.dumps(dict(provenance))}
    with styled():
        draw().savefig(data := BytesIO(), format=kind, metadata=metadata)
    return data.getvalue()


def _import_matplotlib() -> None:
    """Jupyter hands MPLBACKEND down to programs that lack that backend, and the import fails."""
    if "matplotlib" in sys.modules or not (backend := os.environ.pop("MPLBACKEND", "")):
        return
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend
