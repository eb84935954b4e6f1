"""Writing a folder for each cell. No job is started, and nothing is written over."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dband_tui.dft.collect import survey
from dband_tui.dft.lattices import lattice_of
from dband_tui.dft.pitfalls import pitfalls
from dband_tui.dft.records import PreparedRow, RunRow
from dband_tui.dft.slabs import Shape, build_slab, poscar_of
from dband_tui.dft.template import File, Template
from dband_tui.errors import CannotWrite, InputError, listed, printable
from dband_tui.tables.files import is_folder, make_directory, real_path
from dband_tui.tables.measurement import RunSource
from dband_tui.tables.metals import Cell, parse_metal
from dband_tui.tables.numbers import checked, parse_number
from dband_tui.tables.workspace import Workspace

PREPARED, EXISTS = "prepared", "exists"


@dataclass(frozen=True)
class Prepared:
    rows: list[PreparedRow]
    notes: list[str]

    @property
    def count(self) -> int:
        return sum(row.status == PREPARED for row in self.rows)


def parse_constants(
    given: float | str | Mapping[str, float] | None, cells: list[Cell]
) -> dict[str, float]:
    """Lattice constants by host, from a dict, from `Cu=3.63 Ag=4.15`, or from one number."""
    if isinstance(given, Mapping):
        return {parse_metal(host): checked(constant) for host, constant in given.items()}
    constants, hosts = dict[str, float](), {host for host, _ in cells}
    text = "" if given is None else re.sub(r"\s*=\s*", "=", str(given))
    for entry in re.split(r"\s+|,\s*(?=[A-Za-z])", text.strip()) if text.strip() else ():
        host, _, number = entry.rpartition("=")
        if not host and len(hosts) > 1:
            raise InputError("there are several hosts, so name each lattice constant's: Cu=3.63")
        constants |= dict.fromkeys([parse_metal(host)] if host else hosts, parse_number(number))
    return constants


def prepare(
    workspace: Workspace,
    cells: list[Cell],
    folder: Path,
    shape: Shape,
    template_folder: Path | None,
    constants: Mapping[str, float],
) -> Prepared:
    """`constants` are the lattice constants that the user gave, by host."""
    if workspace.dataset.symmetric:
        raise InputError("a symmetric table holds alloys, and prepare builds hosts with guests")
    template = Template.read(template_folder) if template_folder else None
    if template and real_path(folder).is_relative_to(real_path(template.folder)):
        raise InputError(f"{folder} is inside the template: put the runs elsewhere")
    notes = [*template.notes, *pitfalls(template)] if template else []
    hosts = list(dict.fromkeys(host for host, _ in cells))
    constants = _lattice_constants(hosts, constants, workspace, folder, notes)

    rows, contents = [], {}
    for cell in cells:
        path = folder / f"{cell[0]}-{cell[1]}-{shape.kind}"
        row = PreparedRow(printable(str(path)), PREPARED, *cell, shape.kind, constants[cell[0]])
        if os.path.lexists(path):
            row = replace(row, status=EXISTS, lattice_constant=None)
        else:
            contents[path] = _files(
                cell, build_slab(cell, shape, constants[cell[0]]), template, notes
            )
        rows.append(row)
    for path, files in contents.items():
        make_directory(folder)
        _write_folder(path, files)
    if there := [row.path for row in rows if row.status == EXISTS]:
        notes.append(f"left as they are, since they exist: {listed(there, 4)}")
    return Prepared(rows, list(dict.fromkeys(notes)))


def with_prepared(workspace: Workspace, rows: list[PreparedRow], folder: Path) -> Workspace:
    """The cells are pending, and the workspace remembers the folder and the kind."""
    cells = [(row.host, row.guest) for row in rows]
    workspace = workspace.with_cells(cells)
    kind = workspace.dataset.structure or next((row.structure for row in rows), "")
    return replace(
        workspace.with_pending({*workspace.pending, *(set(cells) - workspace.known.keys())}),
        dataset=replace(workspace.dataset, structure=kind),
        runs=str(real_path(folder)),
    )


def _files(cell: Cell, slab: Any, template: Template | None, notes: list[str]) -> list[File]:
    copied = template.files_for(cell, slab, notes) if template else ()
    return [File("POSCAR", poscar_of(slab)), *copied]


def _lattice_constants(
    hosts: list[str],
    given: Mapping[str, float],
    workspace: Workspace,
    folder: Path,
    notes: list[str],
) -> dict[str, float]:
    for host, constant in given.items():
        if not 0.7 < constant / lattice_of(host).measured < 1.3:
            measured = f"{host}'s ({lattice_of(host).name}) is about {lattice_of(host).measured}"
            raise InputError(f"a lattice constant is in Å, and {measured}, not {constant:g}")
    own = _own_constants(workspace, folder) if set(hosts) - given.keys() else {}
    measured_ones = {h: lattice_of(h).measured for h in hosts if h not in given and h not in own}
    if measured_ones:
        values = listed(f"{host} {constant:g}" for host, constant in measured_ones.items())
        notes.append(
            f"measured lattice constants are used ({values} Å): "
            "replace them with your functional's, with --lattice-constant"
        )
    if odd := [host for host in hosts if lattice_of(host).is_stand_in]:
        notes.append(f"{listed(odd)}: built as fcc, for lack of a close-packed face of its own")
    return {**measured_ones, **own, **given}


def _own_constants(workspace: Workspace, folder: Path) -> dict[str, float]:
    """The commonest of each host's finished slabs; else that of its bulk runs, if they agree."""
    rows: list[RunRow] = []
    for place in {real_path(Path(each)) for each in (folder, workspace.runs) if each}:
        rows += survey(place, workspace.dataset.window) if is_folder(place) else []
    sources = {(row.host, row.source) for row in rows if row.host}
    for layer in workspace.dataset.layers:
        found = ((host, each.source) for (host, _), each in layer.measurements.items())
        sources |= {(host, source) for host, source in found if isinstance(source, RunSource)}
    of_slabs = {
        (host, s.path): s.lattice_constant for host, s in sources if s and s.lattice_constant
    }
    of_bulk: dict[str, list[float]] = {}
    for metal, volume in (row.bulk for row in rows if row.bulk):
        of_bulk.setdefault(metal, []).append(lattice_of(metal).constant_from_volume(volume))
    own = {metal: each[0] for metal, each in of_bulk.items() if max(each) - min(each) < 0.005}
    counts = Counter(sorted((str(host), constant) for (host, _), constant in of_slabs.items()))
    return own | dict(pair for pair, _ in reversed(counts.most_common()))


def _write_folder(path: Path, files: list[File]) -> None:
    """Whole or not at all, so that a full disk leaves no half of a run."""
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        for file in files:
            (target := draft / file.name).parent.mkdir(parents=True, exist_ok=True)
            if file.link:
                target.symlink_to(file.link)
            else:
                target.touch(file.mode)
                target.write_bytes(file.data)
        draft.rename(path)  # which fails if a run has appeared there meanwhile
    except OSError as error:
        raise CannotWrite(path, error.strerror) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
