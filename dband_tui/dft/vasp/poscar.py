"""POSCAR and CONTCAR."""

import re
from io import StringIO
from itertools import groupby
from pathlib import Path

from dband_tui.dft.run import Structure, Unusable, of_atoms, reading
from dband_tui.dft.streams import head


def species_named(path: Path) -> list[str]:
    """Empty for the format of VASP 4, which has only their counts."""
    with reading(path):
        lines = head(path, 4096).splitlines()
    return re.findall(r"(?<!\S)[A-Z][a-z]?", lines[5]) if len(lines) > 5 else []


def read_poscar(path: Path, species: list[str]) -> Structure:
    """`species` are those of the run's other files, if they tell. They are what VASP went by."""
    from ase.io.vasp import read_vasp_configuration  # slow to import

    with reading(path):
        lines, own = head(path).splitlines(keepends=True), species_named(path)
        counts = [int(count) for count in re.split("[!#]", lines[5 + bool(own)])[0].split()]
        if not 0 < sum(counts) < len(lines):
            raise EOFError
        if not own:
            # ASE would take them from the comment, which may say anything.
            if len(species) < len(counts):
                raise Unusable(f"{path.name} names no elements: add the run's POTCAR or OUTCAR")
            lines.insert(5, " ".join(species[: len(counts)]) + "\n")
        elif species and _distinct(species[: len(own)]) != _distinct(own):
            raise Unusable(
                f"{path.name} has {' '.join(own)} but the potentials are {' '.join(species)}: "
                "mend the POTCAR and run it again"
            )
        return of_atoms(read_vasp_configuration(StringIO("".join(lines))))


def _distinct(species: list[str]) -> list[str]:
    return [symbol for symbol, _ in groupby(species)]
