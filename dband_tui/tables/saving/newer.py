"""Finding work on a table that is newer than the table's own file."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dband_tui.errors import InputError
from dband_tui.tables.files import read_bytes, real_path
from dband_tui.tables.saving.autosave import list_autosaves
from dband_tui.tables.saving.parse import is_workspace, parse_workspace
from dband_tui.tables.workspace import Workspace

_AUTOSAVES_SEARCHED = 200


@dataclass(frozen=True)
class NewerWork:
    path: Path
    time: datetime
    saved: bool
    """By the user, and not just autosaved."""


def stem_for(workspace: Workspace) -> str:
    """The start of a name for a file that is made from this table."""
    name = re.sub(r"\.\w{2,4}\b", "", workspace.dataset.name)
    return re.sub(r"\W+", "-", name).strip("-")[:60] or "table"


def usual_file_name(workspace: Workspace) -> str:
    return f"{stem_for(workspace)}-workspace.json"


def newer_work(path: Path, opened: Workspace) -> NewerWork | None:
    """The newest work on this file that has values or pending cells which the file lacks."""
    with suppress(OSError):
        found = [
            (NewerWork(candidate, time, saved), work)
            for candidate, time, saved, work in _work_since(path, opened)
            if _progress(work) != _progress(opened) and work.dataset.name == opened.dataset.name
        ]
        if found:
            newest, its_work = max(found, key=lambda pair: pair[0].time)
            # Autosaves go on after a save, and the user's own file is the better thing to name.
            saved = (each for each, work in found if each.saved and work == its_work)
            return next(saved, newest)
    return None


def _work_since(path: Path, opened: Workspace) -> Iterator[tuple[Path, datetime, bool, Workspace]]:
    since, saved_files = _time_of(path), {path.with_name(usual_file_name(opened))}
    mention = json.dumps(str(real_path(path))).encode()
    for time, autosave in list_autosaves()[:_AUTOSAVES_SEARCHED]:
        if time > since and (work := _read(autosave, mention)):
            yield autosave, time, False, work
            saved_files |= {work.file.path} if work.file else set()
    for file in () if opened.file else saved_files:
        if (work := _read(file)) and (time := _time_of(file)) > since:
            yield file, time, True, work


def _read(path: Path, mention: bytes = b"") -> Workspace | None:
    with suppress(InputError, ValueError, RecursionError):
        data = read_bytes(path) if path.is_file() else b""
        if mention in data and is_workspace(document := json.loads(data)):
            return parse_workspace(document)
    return None


def _time_of(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime)


def _progress(workspace: Workspace) -> object:
    """What a command would miss: a mask or a setting is not worth a message."""
    collected = workspace.dataset.layers if workspace.runs else ()
    return workspace.typed, workspace.pending, collected
