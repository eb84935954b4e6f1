"""The d bands of one run's atoms."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dband_tui.dft.moments import Window, moments
from dband_tui.dft.readers import files_in, read_run
from dband_tui.dft.records import AtomRow, Curve, joined
from dband_tui.dft.run import Dos, Floats, Run, Unusable
from dband_tui.errors import InputError, printable
from dband_tui.tables.files import is_folder
from dband_tui.tables.measurement import RunSource
from dband_tui.tables.metals import METALS

_MARGIN = 2  # eV plotted on each side of the window


def atom_bands(
    path: Path, atoms: Sequence[int] | None, window: Window
) -> tuple[list[AtomRow], list[Curve], Run]:
    """Atoms count from 1. By default they are the run's metals."""
    run = _run_at(path)
    if run.structure is None:
        raise InputError(f"{path}: {run.fault}")
    symbols = dict(enumerate(run.structure.symbols, 1))
    if atoms is None:
        atoms = [atom for atom in symbols if symbols[atom] in METALS] or list(symbols)
    if strangers := [atom for atom in atoms if atom not in symbols]:
        raise InputError(f"there is no atom {strangers[0]}: the run has atoms 1 to {len(symbols)}")
    try:
        dos = _dos_of(run, atoms)
    except Unusable as fault:
        note = printable(str(fault))
        return [AtomRow(a, symbols[a], None, None, None, None, note) for a in atoms], [], run
    rows, curves = [], []
    for atom, density in zip(atoms, dos.d, strict=True):
        band = moments(dos, density, window)
        numbers = band.center, band.width, band.filling, band.states
        rows.append(AtomRow(atom, symbols[atom], *numbers, joined(band.note, *run.notes)))
        curves.append(_curve(f"{symbols[atom]} {atom}", dos, density, band.center, window))
    return rows, curves, run


def band_of(source: RunSource, window: Window) -> Curve:
    """As the run's files are now."""
    path = Path(source.path)
    if not is_folder(path):
        raise InputError("the run is no longer there, so its d band cannot be plotted")
    run = _run_at(path)
    try:
        if run.structure and max(source.atoms, default=0) > len(run.structure.symbols):
            raise Unusable("it now holds another structure")
        dos = _dos_of(run, source.atoms)
    except Unusable as fault:
        raise InputError(f"the run cannot be plotted: {fault}") from fault
    density = dos.d.mean(axis=0)
    return _curve("", dos, density, moments(dos, density, window).center, window)


def _run_at(path: Path) -> Run:
    """A folder, or one of its files. A DOSCAR that is named is read, and not the XML beside it."""
    try:
        path.stat()
        folder = path if is_folder(path) else path.parent
        names = files_in(folder)
    except OSError as error:
        raise InputError(f"{path}: {str(error.strerror).lower()}") from error
    if path.name.startswith("DOSCAR"):
        names = [name for name in names if not name.startswith("vasprun.xml")]
    if (run := read_run(folder, names)) is None:
        raise InputError(f"{folder} holds no VASP or Quantum ESPRESSO run (collect searches below)")
    return run


def _dos_of(run: Run, atoms: Sequence[int]) -> Dos:
    if run.read_dos is None:
        raise run.fault or Unusable("it has no projected DOS")
    return run.read_dos([atom - 1 for atom in atoms])


def _curve(label: str, dos: Dos, density: Floats, center: float | None, window: Window) -> Curve:
    near = (window[0] - _MARGIN <= dos.energies) & (dos.energies <= window[1] + _MARGIN)
    near &= ~np.isnan(density)
    return Curve(label, dos.energies[near].tolist(), density[near].tolist(), center)
