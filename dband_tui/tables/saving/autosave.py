"""Autosaves: one private file for each table worked on in each run, so none replaces another."""

import os
from datetime import datetime
from pathlib import Path

from platformdirs import user_state_path

from dband_tui.tables.files import make_directory, write_bytes
from dband_tui.tables.saving.dump import dump_workspace
from dband_tui.tables.workspace import Workspace


def autosave_directory() -> Path:
    return user_state_path("dband-tui") / "autosaves"


def new_autosave_path() -> Path:
    """A name that no other run will pick, even on another node that shares the home."""
    return autosave_directory() / f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(6).hex()}.json"


def autosave(path: Path, workspace: Workspace) -> None:
    for directory in (path.parent.parent, path.parent):
        make_directory(directory, mode=0o700)
    write_bytes(path, dump_workspace(workspace, autosave=True), overwrite=True, autosave=True)


def list_autosaves() -> list[tuple[datetime, Path]]:
    """When each was last written, newest first."""
    try:
        found = [(path.stat().st_mtime, path) for path in autosave_directory().glob("*.json")]
    except OSError:
        return []
    return [(datetime.fromtimestamp(time), path) for time, path in sorted(found, reverse=True)]
