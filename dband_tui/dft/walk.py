"""The folders under a folder, with limits that refuse a home directory at once."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from dband_tui.dft.espresso.pdos import SHELL
from dband_tui.errors import InputError
from dband_tui.work.progress import checkpoint

MOST_FOLDERS, MOST_FILES = 20_000, 200_000


@dataclass(frozen=True)
class Folder:
    path: Path
    files: list[str] = field(default_factory=list)
    fault: str = ""


def walk(top: Path) -> list[Folder]:
    """Links are followed, but each folder is read once, and by its own name if it has one here."""
    found, seen, file_count = [], set[tuple[int, int]](), 0
    waiting, links = deque([top]), deque[Path]()
    while waiting or links:
        checkpoint()
        path = (waiting or links).popleft()
        try:
            status = path.stat()
            if (identity := (status.st_dev, status.st_ino)) in seen or _holds(path, top):
                found.append(Folder(path, fault="it is a link to a folder that is already read"))
                continue
            seen.add(identity)
            files = _sort_entries(path, waiting, links)
        except OSError as error:
            if path == top:
                raise InputError(f"{top}: {str(error.strerror).lower()}") from error
            found.append(Folder(path, fault=f"it cannot be read: {str(error.strerror).lower()}"))
            continue
        found.append(Folder(path, files))
        file_count += sum(not SHELL.fullmatch(name) for name in files)
        if len(found) + len(waiting) > MOST_FOLDERS or file_count > MOST_FILES:
            raise InputError(
                f"{top} holds over {MOST_FOLDERS:,} folders or {MOST_FILES:,} files, which is the "
                "limit: give the folder that holds just the runs"
            )
    return sorted(found, key=lambda folder: folder.path)


def _holds(link: Path, top: Path) -> bool:
    """Whether this leads up, to a folder that the top one is in."""
    return link != top and link.is_symlink() and top.resolve().is_relative_to(link.resolve())


def _sort_entries(folder: Path, waiting: deque[Path], links: deque[Path]) -> list[str]:
    """The names of the regular files. The folders join those that wait."""
    files = []
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name.endswith(".save"):
                continue
            try:
                if entry.is_file():
                    files.append(entry.name)
                elif entry.is_dir():
                    (links if entry.is_symlink() else waiting).append(folder / entry.name)
            except OSError:  # a loop of links, which gets its reason when its turn comes
                links.append(folder / entry.name)
    return files
