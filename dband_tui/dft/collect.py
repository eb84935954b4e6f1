"""A row for each run under a folder. The runs are only read."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from dband_tui.dft.lattices import lattice_of
from dband_tui.dft.layers import IsBulk
from dband_tui.dft.moments import Window, moments
from dband_tui.dft.readers import read_run
from dband_tui.dft.reconcile import reconciled
from dband_tui.dft.records import RunRow, Status, joined
from dband_tui.dft.run import Run, Unusable
from dband_tui.dft.site import CLOSE_PACKED, Site, find_site
from dband_tui.dft.walk import Folder, walk
from dband_tui.errors import InputError, printable
from dband_tui.tables.files import real_path
from dband_tui.tables.measurement import RunSource
from dband_tui.work.parallel import lent_workers


def survey(top: Path, window: Window) -> list[RunRow]:
    """Each run on its own."""
    folders = [folder for folder in walk(top) if folder.files or folder.fault]
    return list(filter(None, lent_workers().map(partial(_row, window), folders)))


def collect(top: Path, window: Window) -> list[RunRow]:
    if not (rows := survey(top, window)):
        raise InputError(f"{top} is a directory with no VASP or Quantum ESPRESSO run in it")
    return reconciled(rows)


def _row(window: Window, folder: Folder) -> RunRow | None:
    row = RunRow(printable(str(folder.path)), Status.SKIPPED, note=folder.fault)
    if folder.fault:
        return row
    try:
        run = read_run(folder.path, folder.files)
        found = _measured(run, row, folder.path, window) if run else None
    except (ValueError, LookupError, ArithmeticError, OSError) as error:  # never stop the rest
        found = replace(row, note=f"its files are damaged ({type(error).__name__}): run it again")
    return found and replace(found, note=printable(found.note))


def _measured(run: Run, row: RunRow, folder: Path, window: Window) -> RunRow:
    fault = str(run.fault or "")
    if run.structure is None:
        return replace(row, status=run.fault.status if run.fault else row.status, note=fault)
    try:
        site = find_site(run.structure)
    except Unusable as misfit:
        return replace(row, note=joined(fault, str(misfit)), bulk=_bulk(run, misfit))

    host, guest = site.cell
    row = replace(row, host=host, guest=guest, structure=site.kind)
    if run.fault and run.fault.status == Status.PENDING:
        return replace(row, status=Status.PENDING, note=fault)
    row = replace(row, source=_source(run, site, folder))
    if run.read_dos is None:
        return replace(row, note=fault)
    try:
        dos = run.read_dos(site.atoms)
    except Unusable as error:
        return replace(row, status=error.status, note=str(error))
    band = moments(dos, dos.d.mean(axis=0), window)
    if band.center is None:
        return replace(row, note=band.note)
    return replace(
        row,
        status=Status.OK,
        center=band.center,
        width=band.width,
        filling=band.filling,
        note=joined(*run.notes, band.note),
        is_relaxation=run.is_relaxation,
        heights=tuple(np.sort(site.slab.heights - site.slab.heights.mean()).tolist()),
    )


def _source(run: Run, site: Site, folder: Path) -> RunSource:
    method = replace(run.method, facet=site.facet, coverage=site.coverage)
    constant = None
    if site.facet == CLOSE_PACKED:
        constant = lattice_of(site.cell[0]).constant_from_area(site.slab.area)
    atoms = tuple(atom + 1 for atom in site.atoms)
    return RunSource(str(real_path(folder)), method, atoms, constant)


def _bulk(run: Run, misfit: Unusable) -> tuple[str, float] | None:
    structure = run.structure
    is_finished = not (run.fault and run.fault.status == Status.PENDING)
    if (
        isinstance(misfit, IsBulk)
        and is_finished
        and structure
        and len(set(structure.symbols)) == 1
    ):
        return structure.symbols[0], abs(np.linalg.det(structure.cell)) / len(structure.symbols)
    return None
