"""What every reader makes of a run's folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zlib import error as GzipError

import numpy as np
from numpy.typing import NDArray

from dband_tui.dft.records import Status
from dband_tui.tables.measurement import Method

Floats = NDArray[np.float64]

UNFINISHED = "unfinished: wait for the job or, if it was killed, start it again"
NO_SIGN_OF_CONVERGENCE = "nothing shows that it converged"


class Unusable(Exception):
    """A run gives no value. The reason says what to do."""

    def __init__(self, reason: str, status: Status = Status.SKIPPED) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Structure:
    """In the order of the run's own files, and in Å."""

    symbols: tuple[str, ...]
    positions: Floats
    cell: Floats
    fixed: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Dos:
    """Spins and orbitals are summed. NaN stands where the code wrote asterisks."""

    energies: Floats
    """In eV from the Fermi level."""
    d: Floats
    """A row for each atom that was asked for."""
    total: Floats | None = None
    integrated: Floats | None = None


@dataclass
class Run:
    """A reader fills in what it finds, so that a run with a fault still tells its cell."""

    method: Method
    structure: Structure | None = None
    is_relaxation: bool = False
    notes: list[str] = field(default_factory=list)
    read_dos: Callable[[Sequence[int]], Dos] | None = None
    """Is given atoms' indices, and parses no others."""
    fault: Unusable | None = None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with a file becomes a reason that names it."""
    try:
        yield
    except Unusable:
        raise
    except EOFError as error:
        raise Unusable(f"{path.name} is cut off: copy it again, or wait for the job") from error
    except (OSError, GzipError) as error:
        cause = getattr(error, "strerror", None) or "it is not the file that its name says"
        raise Unusable(f"{path.name} cannot be read: {cause.lower()}") from error
    except Exception as error:  # damaged text fails in any way at all, in ASE's parsers too
        raise Unusable(f"{path.name} is damaged or empty: run the job again") from error


def of_atoms(atoms: Any) -> Structure:
    """From ASE's Atoms."""
    from ase.constraints import FixAtoms

    held = [each.index.tolist() for each in atoms.constraints if isinstance(each, FixAtoms)]
    fixed = frozenset(index for indices in held for index in indices)
    return Structure(tuple(atoms.get_chemical_symbols()), atoms.positions, atoms.cell.array, fixed)
