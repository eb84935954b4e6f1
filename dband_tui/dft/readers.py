"""The codes that can be read. To add one, write its `read` and name it here."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from dband_tui.dft.espresso import reader as espresso
from dband_tui.dft.run import Run
from dband_tui.dft.vasp import reader as vasp

Reader = Callable[[Path, Collection[str]], Run | None]
"""Is given a folder and the names of its files. None if the folder holds no run of that code."""

READERS: tuple[Reader, ...] = (vasp.read, espresso.read)


def read_run(folder: Path, names: Collection[str]) -> Run | None:
    """A POSCAR may lie beside another code's run, so a run that has a DOS goes first."""
    runs = []
    for read in READERS:
        if run := read(folder, names):
            if run.fault is None:
                return run
            runs.append(run)
    return max(runs, key=lambda run: bool(run.method.cutoff), default=None)


def files_in(folder: Path) -> list[str]:
    """Regular files only: opening a pipe would wait for ever."""
    with os.scandir(folder) as entries:
        return [entry.name for entry in entries if os.path.isfile(entry)]  # noqa: PTH113
