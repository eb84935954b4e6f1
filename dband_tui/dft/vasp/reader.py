"""Which of a folder's VASP files to believe. One run's files are used throughout."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from dband_tui.dft.records import Status
from dband_tui.dft.run import NO_SIGN_OF_CONVERGENCE, UNFINISHED, Run, Unusable, reading
from dband_tui.dft.streams import find_file, head
from dband_tui.dft.vasp import settings as vasp
from dband_tui.dft.vasp.doscar import read_doscar, read_header
from dband_tui.dft.vasp.outcar import Outcar, potcar_titles, read_outcar
from dband_tui.dft.vasp.poscar import read_poscar, species_named
from dband_tui.dft.vasp.vasprun import read_vasprun
from dband_tui.tables.measurement import Method

_SIGNS = ("vasprun.xml", "DOSCAR", "OUTCAR", "CONTCAR", "POSCAR")
_SAME_FERMI = 2e-3  # eV


def read(folder: Path, names: Collection[str]) -> Run | None:
    files = {
        name: path
        for name in (*_SIGNS, "INCAR", "POTCAR")
        if (path := find_file(folder, names, name))
    }
    if not files.keys() & _SIGNS:
        return None
    run = Run(Method("VASP"))
    try:
        if "vasprun.xml" in files:
            _from_xml(files, run)
        else:
            _from_text(files, run)
    except Unusable as fault:
        run.fault = fault
    if run.is_relaxation and not run.fault:
        run.notes.append("a relaxation's DOS may be averaged over its steps: a static run is surer")
    return run


def _from_xml(files: dict[str, Path], run: Run) -> None:
    try:
        fermi = read_vasprun(files["vasprun.xml"], run)
    except Unusable:
        if run.structure is None:  # a job that has just started still has a cell
            with suppress(Unusable):
                _read_structure(files, run, [])
        raise
    with suppress(Unusable):
        header = read_header(files["DOSCAR"]) if "DOSCAR" in files else None
        if header and abs(header.fermi - fermi) > _SAME_FERMI:
            run.notes.append("the DOSCAR is from another run, so only vasprun.xml was read")


def _from_text(files: dict[str, Path], run: Run) -> None:
    outcar = read_outcar(files["OUTCAR"]) if "OUTCAR" in files else None
    settings = outcar.settings if outcar else vasp.in_text(_text(files, "INCAR"))
    titles = (outcar and outcar.titles) or potcar_titles(_text(files, "POTCAR"))
    run.method = vasp.method_of(settings, titles[0][0] if titles else "")
    run.is_relaxation = vasp.is_relaxation(settings)
    _read_structure(files, run, [element for _, element in titles])

    header = read_header(files["DOSCAR"]) if "DOSCAR" in files else None
    if outcar and not outcar.finished:
        raise Unusable(UNFINISHED, Status.PENDING)
    if header is None:
        raise _without_a_dos(files, outcar)
    if outcar is None:
        run.notes.append(f"{NO_SIGN_OF_CONVERGENCE}: there is no OUTCAR or vasprun.xml")
    elif outcar.fermi is not None and abs(outcar.fermi - header.fermi) > _SAME_FERMI:
        raise Unusable("DOSCAR and OUTCAR are from different runs: keep one run in each folder")
    else:
        vasp.judge(run, settings, outcar.electronic_steps, outcar.ions_at_rest)
    assert run.structure is not None
    if header.atoms != len(run.structure.symbols):
        raise Unusable(
            "DOSCAR and the structure differ in their atoms: keep one run in each folder"
        )
    if not header.has_projections:
        raise Unusable(vasp.NO_PROJECTIONS)
    noncollinear = any(vasp.is_on(settings, name) for name in ("LSORBIT", "LNONCOLLINEAR"))
    run.read_dos = partial(read_doscar, files["DOSCAR"], noncollinear if settings else None)


def _without_a_dos(files: dict[str, Path], outcar: Outcar | None) -> Unusable:
    if outcar:
        return Unusable("it has no DOSCAR with a DOS, and no vasprun.xml: copy one from the run")
    started = files.keys() & {"DOSCAR", "CONTCAR"}
    return Unusable(UNFINISHED if started else "not started: run the job", Status.PENDING)


def _read_structure(files: dict[str, Path], run: Run, species: list[str]) -> None:
    """CONTCAR is empty until the first ionic step has ended."""
    paths = [files[name] for name in ("CONTCAR", "POSCAR") if name in files]
    faults = [Unusable("it has no CONTCAR or POSCAR: copy one from the run")]
    for path in paths:
        try:
            named = species or next(filter(None, map(species_named, [path, *paths])), [])
            run.structure = read_poscar(path, named)
            return
        except Unusable as fault:
            faults.append(fault)
    raise faults[-1]


def _text(files: dict[str, Path], name: str) -> str:
    if name not in files:
        return ""
    with reading(files[name]):
        return head(files[name])
