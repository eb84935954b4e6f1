"""A user's own inputs and job script, to be copied for each cell."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dband_tui.dft.espresso.pw_input import with_structure
from dband_tui.dft.espresso.reader import is_output, is_pw_input
from dband_tui.dft.vasp.outcar import potcar_titles
from dband_tui.errors import InputError, listed
from dband_tui.tables.files import real_path
from dband_tui.tables.metals import Cell

_MOST_FILES, _MOST_BYTES = 500, 200 << 20
# A template may be a finished run. With its results, each copy would pass for one too.
_RESULT = re.compile(
    r"(POSCAR|CONTCAR|OUTCAR|DOSCAR|WAVECAR|CHGCAR|CHG|OSZICAR|EIGENVAL|PROCAR|XDATCAR|IBZKPT|PCDAT"
    r"|REPORT|LOCPOT|vasprun\.xml|vaspout\.h5|ase-sort\.dat|CRASH|slurm-.*\.out"
    r"|.*\.(pdos_.*|save|wfc\d*|mix\d*))(\.gz)?"
)
_PLACEHOLDER = re.compile(r"(?<!\$)\{(host|guest)\}")  # ${host} is the shell's own


@dataclass(frozen=True)
class File:
    name: str
    """Its path inside the folder."""
    data: bytes = b""
    mode: int = 0o666
    link: Path | None = None

    @property
    def text(self) -> str:
        """Any bytes survive this, and the way back. Empty for a binary file."""
        return "" if b"\0" in self.data else self.data.decode("latin-1")


@dataclass(frozen=True)
class Template:
    folder: Path
    files: list[File]
    notes: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Template":
        files, results, size = list[File](), list[str](), 0
        try:
            for path in _paths(folder, results):
                size += path.lstat().st_size
                if len(files) >= _MOST_FILES or size > _MOST_BYTES:
                    raise InputError(
                        f"the template {folder} is over the limit of {_MOST_FILES} files and 200 MB"
                    )
                file = _read(path, str(path.relative_to(folder)))
                start = file.text[:20_000]
                if is_output(start) or "<qes:espresso" in start:
                    results.append(file.name)
                else:
                    files.append(file)
        except OSError as error:
            raise InputError(f"template {error.filename}: {str(error.strerror).lower()}") from error
        results = [name for name in results if name != "POSCAR"]
        notes = [f"results in the template are not copied: {listed(results, 4)}"] if results else []
        return cls(folder, files, notes)

    def files_for(self, cell: Cell, slab: Any, notes: list[str]) -> Iterator[File]:
        def filled(text: str) -> str:
            return _PLACEHOLDER.sub(lambda match: cell[match[1] == "guest"], text)

        for file in self.files:
            text = filled(file.text)
            if file.name == "POTCAR" and (elements := [e for _, e in potcar_titles(text)]):
                if elements != list(dict.fromkeys(cell)):
                    notes.append(
                        f"the template's POTCAR is for {' '.join(elements)}, so other cells do not "
                        "get it: let the job script join the host's and the guest's"
                    )
                    continue
            elif is_pw_input(text):
                text = with_structure(text, slab, self.folder, notes)
            data = text.encode("latin-1", "replace") if text else file.data
            yield replace(file, name=filled(file.name), data=data)


def _paths(folder: Path, results: list[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _RESULT.fullmatch(path.name):
            results.append(path.name)
        elif path.is_dir() and not path.is_symlink():
            yield from () if path.name.startswith(".") else _paths(path, results)
        elif path.is_file() or path.is_dir():
            yield path


def _read(path: Path, name: str) -> File:
    """A link to a folder, or to a large file, stays a link. Any other may need filling in."""
    if path.is_symlink() and (path.is_dir() or path.stat().st_size > 4 << 20):
        return File(name, link=real_path(path))
    return File(name, path.read_bytes(), 0o777 if os.access(path, os.X_OK) else 0o666)
