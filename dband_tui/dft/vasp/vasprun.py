"""vasprun.xml, of which only a few small parts are parsed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np

from dband_tui.dft.records import Status
from dband_tui.dft.run import UNFINISHED, Dos, Floats, Run, Structure, Unusable, reading
from dband_tui.dft.streams import Scanner, locate, numbers_in, open_file
from dband_tui.dft.vasp import settings as vasp

_TAGS = re.compile(rb"<[^>]*>")
_WANTED = "NELM|NSW|IBRION|ENMAX|GGA|METAGGA|ISPIN|LHFCALC|LDAU|LUSE_VDW|LSORBIT"
_SETTING = re.compile(rf'name="({_WANTED})"[^>]*>\s*([^\s<]+)'.encode())
_CALCULATION, _DOS, _END = b"<calculation>", b"<dos>", b"</modeling>"


def read_vasprun(path: Path, run: Run) -> float:
    """Fill in the run, and return its Fermi level."""
    with reading(path), open_file(path) as file:
        if file.read(200).lstrip()[:1] not in (b"", b"<"):
            raise ValueError("not XML")
        file.seek(0)
        try:
            settings = _read_start(Scanner(file), run)
        except EOFError:
            raise Unusable(UNFINISHED, Status.PENDING) from None
        file.seek(0)
        found = locate(file, _CALCULATION, _END)
        if not found[_END]:
            raise Unusable(UNFINISHED, Status.PENDING)

        (scanner := Scanner(file)).go_to(found[_CALCULATION][-1])
        steps = scanner.read_to(b"<structure").count(b"<scstep>")
        assert run.structure is not None
        run.structure = _moved(run.structure, scanner.read_to(b"</structure>"))
        at_rest = len(found[_CALCULATION]) < vasp.whole_number(settings, "NSW", 0)
        vasp.judge(run, settings, steps, at_rest)
        try:
            scanner.skip_past(_DOS)
        except EOFError:
            raise Unusable(vasp.NO_PROJECTIONS) from None
        fermi = float(_numbers(scanner.read_to(b"</i>"))[0])
        dos_offset = scanner.offset
        scanner.skip_past(b"</total>")
        if b"<partial" not in scanner.read_to(b">"):
            raise Unusable(vasp.NO_PROJECTIONS)
    spins = vasp.whole_number(settings, "ISPIN", 1)
    run.read_dos = partial(_read_dos, path, dos_offset, fermi, spins)
    return fermi


def _read_start(scanner: Scanner, run: Run) -> vasp.Settings:
    incar, _, parameters = scanner.read_to(b"<atominfo>").partition(b"<parameters>")
    # NELM stands twice among the parameters, and the first is the one.
    found = [*_SETTING.findall(incar), *reversed(_SETTING.findall(parameters))]
    settings = {name.decode(): value.decode("latin-1") for name, value in found}
    atoms, _, types = scanner.read_to(b"</atominfo>").partition(b'name="atomtypes"')
    symbols = [symbol.decode().strip() for symbol in re.findall(rb"<rc>\s*<c>([^<]*)", atoms)]
    potential = re.search(rb"<c>\s*(PAW\w*)", types)
    run.method = vasp.method_of(settings, potential[1].decode() if potential else "")
    run.is_relaxation = vasp.is_relaxation(settings)

    scanner.skip_past(b'<structure name="initialpos"')
    initial = scanner.read_to(b"</structure>")
    flags = re.findall(rb"([TF])\s+([TF])\s+([TF])", _varray(initial, b"selective"))
    fixed = frozenset(atom for atom, free in enumerate(flags) if b"T" not in free)
    run.structure = _moved(Structure(tuple(symbols), np.empty(0), np.empty(0), fixed), initial)
    return settings


def _moved(structure: Structure, xml: bytes) -> Structure:
    cell = _numbers(_varray(xml, b"basis")).reshape(3, 3)
    positions = _numbers(_varray(xml, b"positions")).reshape(len(structure.symbols), 3)
    return Structure(structure.symbols, positions @ cell, cell, structure.fixed)


def _varray(xml: bytes, name: bytes) -> bytes:
    match = re.search(rb'<varray name="%b"[^>]*>(.*?)</varray>' % name, xml, re.DOTALL)
    return match[1] if match else b""


def _read_dos(path: Path, offset: int, fermi: float, spins: int, atoms: Sequence[int]) -> Dos:
    """With spin-orbit coupling there are four sets and one spin: the first is the DOS."""
    with reading(path), open_file(path) as file:
        (scanner := Scanner(file)).go_to(offset)
        totals = [_next_set(scanner, 3, [0, 1, 2]) for _ in range(spins)]
        scanner.skip_past(b"<partial>")
        fields = re.findall(rb"<field>\s*([^<\s]+)", scanner.read_to(b"<set"))
        columns = [at for at, field in enumerate(fields) if field.startswith((b"d", b"x2"))]
        d = {}
        for atom in sorted(set(atoms)):
            scanner.skip_past(b'"ion %d"' % (atom + 1))
            sets = (_next_set(scanner, len(fields), columns) for _ in range(spins))
            d[atom] = sum(each.sum(axis=1) for each in sets)
        _, total, integrated = np.sum(totals, axis=0).T
        # The first energy can hold a spike: all that lies below the grid.
        bands = np.array([d[atom] for atom in atoms])[:, 1:]
        return Dos(totals[0][1:, 0] - fermi, bands, total[1:], integrated[1:])


def _next_set(scanner: Scanner, width: int, columns: list[int]) -> Floats:
    """Just these columns of its rows."""
    scanner.skip_past(b"<r>")
    rows = b"<r>" + scanner.read_to(b"</set>")
    # The tag is a row's first word. The last number is read too: where two numbers have run
    # together, the closing tag is in its place.
    words = [column + 1 for column in columns] + [width]
    with suppress(ValueError):
        table = np.loadtxt(BytesIO(rows), usecols=words, comments=None, ndmin=2)
        if len(table) > 1:  # a file with no line ends gives one row
            return table[:, :-1]
    return _numbers(rows).reshape(-1, width)[:, columns]


def _numbers(xml: bytes) -> Floats:
    return numbers_in(_TAGS.sub(b" ", xml))
