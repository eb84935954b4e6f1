"""Telling a folder's Quantum ESPRESSO files by their content, and which run fed projwfc.x."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import StringIO
from pathlib import Path

from dband_tui.dft.espresso.pdos import SHELL, read_pdos, shells_in
from dband_tui.dft.espresso.steps import PROJWFC, PW, Step, element_of, step_in_xml, steps_in_output
from dband_tui.dft.records import Status
from dband_tui.dft.run import (
    NO_SIGN_OF_CONVERGENCE,
    UNFINISHED,
    Run,
    Structure,
    Unusable,
    of_atoms,
    reading,
)
from dband_tui.dft.streams import head
from dband_tui.tables.measurement import Method

_SIGN_WITHIN = 16_384  # a job's log may say other things first
_XML = "data-file-schema.xml"
_NOT_TEXT = re.compile(r"\.(upf|wfc\d*|mix\d*|dat|hdf5|png|pdf|py|ipynb|md|pdos_tot)(\.gz)?$", re.I)


@dataclass
class _Files:
    outputs: list[Path] = field(default_factory=list)
    xml: list[Path] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)


def is_pw_input(text: str) -> bool:
    """A job script may hold an input too, but it starts as a script."""
    has_system = re.search(r"^\s*&system\b", text, re.IGNORECASE | re.MULTILINE)
    return bool(has_system) and not text.startswith("#!") and "Program PWSCF" not in text


def is_output(text: str) -> bool:
    return re.search(rf"Program ({PW}|{PROJWFC}) v", text) is not None


def read(folder: Path, names: Collection[str]) -> Run | None:
    shells = shells_in(names)
    files = _sort_files(folder, names, look_deeper=bool(shells))
    if not (shells or files.outputs or files.inputs):
        return None
    run = Run(Method("Quantum ESPRESSO"))
    try:
        _read(folder, names, files, run)
    except Unusable as fault:
        run.fault = fault
    if given := _input_structure(files.inputs):
        # Outputs do not say which atoms are fixed.
        if run.structure is None:
            run.structure = given
        elif run.structure.symbols == given.symbols:
            run.structure = replace(run.structure, fixed=run.structure.fixed or given.fixed)
    return run


def _sort_files(folder: Path, names: Collection[str], look_deeper: bool) -> _Files:
    files = _Files()
    for name in sorted(names):
        if SHELL.fullmatch(name) or _NOT_TEXT.search(name):
            continue
        with suppress(Unusable), reading(folder / name):
            start = head(folder / name, _SIGN_WITHIN)
            if is_output(start):
                files.outputs.append(folder / name)
            elif "<qes:espresso" in start:
                files.xml.append(folder / name)
            elif is_pw_input(start):
                files.inputs.append(folder / name)
    if look_deeper and not files.xml:
        files.xml = sorted([*folder.glob(f"*.save/{_XML}*"), *folder.glob(f"*/*.save/{_XML}*")])
    return files


def _read(folder: Path, names: Collection[str], files: _Files, run: Run) -> None:
    steps = _steps(files)
    pw, projections = ([s for s in steps if s.program == program] for program in (PW, PROJWFC))
    shells = shells_in(names)
    if not pw:
        if shells:
            raise Unusable("it has no output or XML of pw.x, for the Fermi level: copy one in")
        raise Unusable("not started: run the job", Status.PENDING)
    before = [step for step in pw if not projections or step.time <= projections[-1].time]
    feeding = (before or pw)[-1]
    run.structure, run.method = feeding.structure, feeding.method
    scf = next((step for step in reversed(before or pw) if step.is_scf), None)
    run.is_relaxation = bool(scf and scf.is_relaxation)
    for step in filter(None, [scf, feeding, *projections[-1:]]):
        if not step.finished:
            raise Unusable(UNFINISHED, Status.PENDING)
        if step.failure:
            raise Unusable(step.failure)
    if not shells:
        raise Unusable("pw.x has finished: now run projwfc.x in this folder", Status.PENDING)
    if not before:
        raise Unusable("pw.x has run again since projwfc.x: run projwfc.x again", Status.PENDING)
    if len({shell["prefix"] for shell in shells}) > 1:
        raise Unusable("it has several sets of pdos files: keep one run in each folder")
    if feeding.fermi is None or feeding.structure is None:
        raise Unusable(f"{feeding.file} has no single Fermi level: use smearing or tetrahedra")
    _check_species(shells, feeding.structure)
    if scf is None:
        run.notes.append(f"{NO_SIGN_OF_CONVERGENCE}: there is no output of its scf run")
    run.read_dos = partial(read_pdos, folder, names, feeding.fermi)


def _steps(files: _Files) -> list[Step]:
    """In the order that they ran. The XML counts if it tells of a run that no output does."""
    steps = [step for path in files.outputs for step in steps_in_output(path)]
    levels = [step.fermi for step in steps if step.fermi is not None]
    is_running = any(not step.finished for step in steps)
    for path in [] if is_running else files.xml:
        try:
            step = step_in_xml(path)
        except Unusable:
            if not levels:
                raise
        else:
            if not any(step.fermi and abs(step.fermi - level) < 1e-3 for level in levels):
                steps.append(step)
    return sorted(steps, key=lambda step: (step.time, not step.is_scf))


def _check_species(shells: list[re.Match[str]], structure: Structure) -> None:
    for shell in shells:
        atom = int(shell["atom"])
        if structure.symbols[atom - 1 : atom] != (element_of(shell["species"]),):
            raise Unusable(f"{shell[0]} is of another structure: keep one run in each folder")


def _input_structure(inputs: list[Path]) -> Structure | None:
    from ase.io.espresso import read_espresso_in  # slow to import

    for path in inputs:
        with suppress(Unusable), reading(path):  # ASE reads only ibrav = 0
            return of_atoms(read_espresso_in(StringIO(head(path))))
    return None
