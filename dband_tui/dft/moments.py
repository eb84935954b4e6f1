"""The center, width and filling of a d band, over a window about the Fermi level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dband_tui.dft.run import Dos, Floats
from dband_tui.errors import InputError

Window = tuple[float, float]

_FEWEST_STATES = 2
_MOST_STATES_LOST = 0.15
_COARSEST_STEP = 0.25  # eV, where there is no integrated DOS to check the grid against
_INSIDE_THE_BAND = 0.03  # a share of its peak
_NO_STATES = 1e-3  # states per eV


@dataclass(frozen=True)
class Moments:
    """A number that cannot be trusted is None, and the note says why."""

    center: float | None = None
    width: float | None = None
    filling: float | None = None
    states: float | None = None
    note: str = ""


def checked_window(window: Sequence[float]) -> Window:
    try:
        low, high = map(float, window)
    except (TypeError, ValueError) as error:
        raise InputError("--window takes two numbers, as in -10 5") from error
    if not -1000 <= low < high <= 1000:
        raise InputError(
            f"--window goes from a low energy to a higher one, not {low:g} to {high:g}"
        )
    return low, high


def moments(dos: Dos, density: Floats, window: Window) -> Moments:
    """By the trapezoid rule, over the grid's points within the window."""
    inside = (window[0] <= dos.energies) & (dos.energies <= window[1])
    if fault := _fault(dos, density, inside, window):
        return Moments(note=fault)
    energies, density = dos.energies[inside], density[inside]
    states = float(np.trapezoid(density, energies))
    if states < _FEWEST_STATES:
        note = f"the d band is not in the window, which holds only {states:z.2f} d states"
        return Moments(states=states, note=note)
    center = np.trapezoid(energies * density, energies) / states
    variance = np.trapezoid((energies - center) ** 2 * density, energies) / states
    steps = np.diff(energies) * (density[1:] + density[:-1]) / 2
    filling = np.interp(0, energies, np.concatenate([[0], steps.cumsum()])) / states
    width = np.sqrt(max(variance, 0))
    return Moments(float(center), float(width), float(filling), states, _early_end(dos, window))


def _fault(dos: Dos, density: Floats, inside: NDArray[np.bool_], window: Window) -> str:
    if np.isnan(dos.energies).any() or np.isnan(density[inside]).any():
        return "its DOS has asterisks for numbers within the window: run it with more smearing"
    if _is_too_coarse(dos, inside):
        return "the grid of energies is too coarse, and loses states: refine it (NEDOS or DeltaE)"
    if dos.energies[0] > window[0] and density[0] > _INSIDE_THE_BAND * np.nanmax(density):
        return f"its DOS starts inside the d band, at {dos.energies[0]:+.1f} eV: lower EMIN"
    if dos.energies[-1] < min(window[1], 0):
        return "its DOS ends below the Fermi level: raise EMAX"
    return ""


def _is_too_coarse(dos: Dos, inside: NDArray[np.bool_]) -> bool:
    if np.count_nonzero(inside) < 3:
        return True
    energies = dos.energies[inside]
    if dos.total is not None and dos.integrated is not None:
        counted = dos.integrated[inside][-1] - dos.integrated[inside][0]
        lost = abs(np.trapezoid(dos.total[inside], energies) - counted)
        if not np.isnan(lost):
            return bool(lost > _MOST_STATES_LOST * counted)
    return bool(np.diff(energies).max() > _COARSEST_STEP + 1e-6)


def _early_end(dos: Dos, window: Window) -> str:
    total = dos.d.sum(axis=0) if dos.total is None else dos.total
    top = dos.energies[np.abs(total) > _NO_STATES].max(initial=window[0])
    if top < window[1] - np.diff(dos.energies).max():
        return f"its bands end at {top:+.1f} eV, below the window's top: more bands would be surer"
    return ""
