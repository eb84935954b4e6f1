"""The tables that are open, their undo history, and their autosaves."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from dband_tui.errors import CannotWrite
from dband_tui.tables.saving.autosave import autosave, new_autosave_path
from dband_tui.tables.workspace import SavedFile, Workspace

_UNDO_STEPS = 5000


@dataclass(frozen=True)
class Moment:
    """Every open workspace, by the path of its autosave, and the one that is on screen."""

    workspaces: dict[Path, Workspace]
    shown: Path


class Session:
    def __init__(self, workspace: Workspace) -> None:
        path = new_autosave_path()
        self.now = Moment({path: workspace}, path)
        self.autosave_error = ""
        self._past: deque[Moment] = deque(maxlen=_UNDO_STEPS)
        self._future: list[Moment] = []
        self._safe = {path: workspace}  # what is on disk, or has not changed since it was opened
        self._files: dict[Path, SavedFile] = {}  # by the user's saves, which undo does not reverse

    @property
    def workspace(self) -> Workspace:
        return self.now.workspaces[self.now.shown]

    @property
    def with_its_file(self) -> Workspace:
        """The workspace on screen, knowing where it was last saved."""
        return replace(self.workspace, file=self._file_of(self.now.shown))

    @property
    def inputs(self) -> list[str]:
        """The files of every open table, which an export may not replace."""
        read = [file for workspace in self.now.workspaces.values() for file in workspace.inputs]
        return read + [str(file.path) for file in self._files.values()]

    def saved_as(self, file: SavedFile) -> None:
        """The autosave is told too, so that a command on the table's own file can name this one."""
        self._files[self.now.shown] = file
        self._autosave(self.now.shown)

    def change(self, workspace: Workspace, path: Path | None = None) -> None:
        """Replace the workspace on screen, or the one at `path`, and show it."""
        path = path or self.now.shown
        moment = Moment({**self.now.workspaces, path: workspace}, path)
        if moment != self.now:
            self._past.append(self.now)
            self._future.clear()
            self._go_to(moment)

    def open(self, workspace: Workspace) -> None:
        self._safe[path := new_autosave_path()] = workspace
        self.change(workspace, path)

    def undo(self) -> bool:
        if possible := bool(self._past):
            self._future.append(self.now)
            self._go_to(self._past.pop())
        return possible

    def redo(self) -> bool:
        if possible := bool(self._future):
            self._past.append(self.now)
            self._go_to(self._future.pop())
        return possible

    def _go_to(self, moment: Moment) -> None:
        # Saved before it is drawn: whatever has been seen on screen survives even SIGKILL.
        self.now, self.autosave_error = moment, ""
        for path, workspace in moment.workspaces.items():
            if workspace != self._safe[path]:
                self._autosave(path)

    def _autosave(self, path: Path) -> None:
        workspace = self.now.workspaces[path]
        try:
            autosave(path, replace(workspace, file=self._file_of(path)))
            self._safe[path] = workspace
        except CannotWrite as error:
            self.autosave_error = error.reason

    def _file_of(self, path: Path) -> SavedFile | None:
        return self._files.get(path, self.now.workspaces[path].file)
