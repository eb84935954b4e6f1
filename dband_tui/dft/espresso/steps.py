"""Each run of pw.x or projwfc.x that a folder's outputs tell of."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from dband_tui.dft.run import Structure, of_atoms, reading
from dband_tui.dft.streams import locate, open_file
from dband_tui.tables.measurement import Method

PW, PROJWFC = "PWSCF", "PROJWFC"

_HARTREE, _BOHR = 27.211386, 0.52917721
_START_OF_A_STEP, _END_OF_A_STEP = 2 << 20, 1 << 20  # all that is read of a long output
_PROGRAM = b"Program P"
_MARKERS = {
    "fermi": b"the Fermi energy is",
    "done": b"JOB DONE",
    "not_converged": b"convergence NOT achieved",
    "converged": b"convergence has been achieved",
    "nscf": b"Band Structure Calculation",
    "relaxing": b"ATOMIC_POSITIONS (",
    "cell": b"CELL_PARAMETERS (",
    "at_rest": b"End final coordinates",
    "out_of_time": b"Maximum CPU time exceeded",
    "error": b"Error in routine",
}
# By the first four of the numbers that pw.x prints, since it spells a functional in several ways.
_FUNCTIONALS = {
    "1 1 0 0": "PZ", "1 4 2 2": "PW91", "1 4 3 4": "PBE", "1 4 4 4": "REVPBE", "1 4 10 8": "PBESOL",
}  # fmt: skip
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


@dataclass
class Step:
    program: str
    file: str
    time: datetime
    """When it started or, in the XML, ended."""
    finished: bool = False
    is_scf: bool = False
    is_relaxation: bool = False
    failure: str = ""
    fermi: float | None = None
    structure: Structure | None = None
    method: Method = field(default_factory=lambda: Method("Quantum ESPRESSO"))


def steps_in_output(path: Path) -> list[Step]:
    """A job's log may hold several, one after the other."""
    with reading(path), open_file(path) as file:
        found = locate(file, _PROGRAM, *_MARKERS.values())
        steps, starts = [], found[_PROGRAM]
        for start, end in zip(starts, [*starts[1:], file.tell()], strict=True):
            last = {
                name: max(offsets)
                for name, marker in _MARKERS.items()
                if (offsets := [offset for offset in found[marker] if start <= offset < end])
            }
            text = _text_at(file, start, min(end - start, _START_OF_A_STEP))
            if match := re.match(rf"Program ({PW}|{PROJWFC}) .*starts on(.*)", text):
                steps.append(step := Step(match[1], path.name, _time(match[2]), "done" in last))
                if "error" in last:
                    step.finished, step.failure = True, f"it stopped on an error: see {path.name}"
                if step.program == PW:
                    _read_pw(step, text, last, file)
        return steps


def _read_pw(step: Step, start: str, last: dict[str, int], file: BufferedIOBase) -> None:
    from ase.io.espresso import parse_pwo_start  # slow to import

    step.is_scf, step.is_relaxation = "nscf" not in last, "relaxing" in last
    if "out_of_time" in last:
        step.finished = False
    elif last.get("not_converged", -1) > last.get("converged", -1):
        step.failure = "it did not converge: raise electron_maxstep, or lower mixing_beta"
    elif step.is_relaxation and "at_rest" not in last:
        step.failure = step.failure or "the relaxation did not converge: go on from its last step"
    if "fermi" in last and step.finished:
        step.fermi = float(_text_at(file, last["fermi"], 80).split()[4])
    if "number of k points" not in start:  # which follows the atoms
        return
    initial = parse_pwo_start(start.splitlines())
    atoms = initial["atoms"]
    if step.is_relaxation and step.finished:
        _move_to_last_step(atoms, initial["alat"], last, file)
    step.structure = of_atoms(atoms)
    names = re.search(r"Exchange-correlation\s*=\s*([^(\n]*)\s*\(([\d ]*)", start)
    numbers = " ".join(names[2].split()[:4]) if names else ""
    functional = _FUNCTIONALS.get(numbers, " ".join(names[1].split())) if names else ""
    cutoff = re.search(r"kinetic-energy cutoff\s*=\s*([\d.]+)", start)
    has_u, has_spin_orbit = "Hubbard" in start or "LDA+U" in start, "with spin-orbit" in start
    step.method = _method(functional, float(cutoff[1]) if cutoff else 0, has_u, has_spin_orbit)


def _move_to_last_step(atoms: Any, alat: float, last: dict[str, int], file: BufferedIOBase) -> None:
    from ase.io.espresso import get_atomic_positions, get_cell_parameters

    def lines_at(name: str) -> list[str]:
        return _text_at(file, last[name], _END_OF_A_STEP).splitlines()

    if "cell" in last:
        atoms.cell = get_cell_parameters(lines_at("cell")[:4], alat=alat)[0]
    card = lines_at("relaxing")[: len(atoms) + 1]
    final = get_atomic_positions(card, len(atoms), atoms.cell.array, alat)
    atoms.positions = [position for _, position, _ in final]


def step_in_xml(path: Path) -> Step:
    with reading(path), open_file(path) as file:
        root = ElementTree.fromstring(file.read(100 << 20))

        def text(where: str) -> str:
            return (root.findtext(where) or "").strip()

        def vectors(where: str) -> Any:
            return _BOHR * np.array([(e.text or "").split() for e in root.findall(where)], float)

        created = root.findall("general_info/created")[0]
        step = Step(PW, path.name, _time(f"{created.get('DATE')} at {created.get('TIME')}"), True)
        calculation = text("input/control_variables/calculation")
        step.is_scf, step.is_relaxation = (
            calculation not in ("nscf", "bands"),
            "relax" in calculation,
        )
        verdicts = root.findall("output/convergence_info/*/convergence_achieved")
        if step.is_scf and any((each.text or "").strip() == "false" for each in verdicts):
            step.failure = "it did not converge: see pw.x's output"
        if fermi := text("output/band_structure/fermi_energy"):
            step.fermi = _HARTREE * float(fermi)
        atoms = "output/atomic_structure/atomic_positions/atom"
        symbols = tuple(element_of(each.get("name", "")) for each in root.findall(atoms))
        free = np.array(text("input/free_positions").split(), float).reshape(-1, 3).any(axis=1)
        cell, fixed = vectors("output/atomic_structure/cell/*"), np.flatnonzero(~free).tolist()
        step.structure = Structure(symbols, vectors(atoms), cell.reshape(3, 3), frozenset(fixed))
        step.method = _method(
            text("output/dft/functional").upper(),
            2 * float(text("output/basis_set/ecutwfc") or 0),
            root.find("output/dft/dftU") is not None,
            text("output/band_structure/spinorbit") == "true",
        )
        return step


def element_of(label: str) -> str:
    """A species may be called Fe1 or Fe_up."""
    from ase.io.espresso import label_to_symbol

    return label_to_symbol(label)


def _method(functional: str, cutoff: float, has_u: bool, has_spin_orbit: bool) -> Method:
    parts = [functional, *["U"] * has_u, *["spin-orbit"] * has_spin_orbit]
    return Method("Quantum ESPRESSO", " + ".join(parts), f"{cutoff:.4g} Ry" if cutoff else "")


def _text_at(file: BufferedIOBase, offset: int, size: int) -> str:
    file.seek(offset)
    return file.read(size).decode("latin-1")


def _time(text: str) -> datetime:
    """Such as ` 7Feb2017 at 15:26: 6`, in English whatever the locale."""
    day, year, *clock = map(int, re.findall(r"\d+", text))
    month = _MONTHS.index(re.findall(r"[A-Z][a-z]{2}", text)[0]) // 3 + 1
    return datetime(year, month, day, clock[0], clock[1], clock[2])
