"""projwfc.x's files: one for each shell of each atom."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from dband_tui.dft.run import Dos, Floats, Unusable, reading
from dband_tui.dft.streams import head, numbers_in

SHELL = re.compile(
    r"(?P<prefix>.*)\.pdos_atm#(?P<atom>\d+)\((?P<species>[^)]*)\)_wfc#\d+\((?P<shell>[spdf])[^)]*\)(\.gz)?"
)


def shells_in(names: Collection[str]) -> list[re.Match[str]]:
    shells = [match for name in sorted(names) if (match := SHELL.fullmatch(name))]
    # A file and its gzipped copy are one shell.
    return [shell for shell in shells if not (shell[0].endswith(".gz") and shell[0][:-3] in names)]


def read_pdos(folder: Path, names: Collection[str], fermi: float, atoms: Sequence[int]) -> Dos:
    """An atom's d files are summed: j = 3/2 and 5/2, or a semicore shell outside the window."""
    shells = shells_in(names)
    totals = [
        name for name in names if name.removesuffix(".gz") == f"{shells[0]['prefix']}.pdos_tot"
    ]
    energies, total = _read_file(folder / (totals[0] if totals else shells[0][0]))
    d = np.zeros((len(atoms), len(energies)))
    for row, atom in enumerate(atoms):
        its_shells = [shell for shell in shells if int(shell["atom"]) == atom + 1]
        if not its_shells:
            raise Unusable(f"atom {atom + 1} has no pdos_atm file: run projwfc.x again")
        for shell in its_shells:
            if shell["shell"] == "d":
                its_energies, density = _read_file(folder / shell[0])
                if not np.array_equal(its_energies, energies):
                    raise Unusable(f"{shell[0]} is cut off, or of another run: run projwfc.x again")
                d[row] += density
    return Dos(energies - fermi, d, total if totals else None)


def _read_file(path: Path) -> tuple[Floats, Floats]:
    """The energies, and the first column of states, or the first two if they are up and down."""
    with reading(path):
        header, _, body = head(path).partition("\n")
        if header.lstrip("# ").startswith("ik"):
            raise Unusable("its DOS is resolved by k point: run projwfc.x without kresolveddos")
        numbers, columns = numbers_in(body.encode("latin-1")), len(body[: body.index("\n")].split())
        if len(numbers) % columns or not body.endswith("\n"):
            raise EOFError
        rows = numbers.reshape(-1, columns)
        spins = 2 if re.search(r"\bl?dosdw", header) else 1
        return rows[:, 0], rows[:, 1 : 1 + spins].sum(axis=1)
