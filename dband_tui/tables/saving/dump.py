"""Writing a workspace."""

import hashlib
import json
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from dband_tui.errors import InputError
from dband_tui.tables.dataset import Dataset
from dband_tui.tables.files import check_writable, read_bytes, real_path, same_file, write_bytes
from dband_tui.tables.goal import Goal
from dband_tui.tables.measurement import RunSource
from dband_tui.tables.metals import pair_name
from dband_tui.tables.stamp import table_hash, versions
from dband_tui.tables.table import Table
from dband_tui.tables.workspace import SavedFile, Workspace

FORMAT = "dband-tui workspace"
VERSION = 2

_OTHER_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".tex", ".md", ".png", ".svg", ".pdf")


class ChangedByOthers(InputError):
    """The workspace's file is no longer what it was opened from."""


class _Written(str):
    """JSON that is already text."""


def save_workspace(workspace: Workspace, path: Path, *, overwrite: bool) -> SavedFile:
    """Its own file needs no consent to be replaced, unless someone else has changed it."""
    own = workspace.file if workspace.file and same_file(path, workspace.file.path) else None
    check_savable(workspace, path, overwrite=overwrite or bool(own))
    if own and not overwrite and saved_file(path, read_bytes(path)).sha256 != own.sha256:
        raise ChangedByOthers(f"{path} has changed on disk since it was opened")
    write_bytes(path, data := dump_workspace(workspace), overwrite=overwrite or bool(own))
    return saved_file(path, data)


def check_savable(workspace: Workspace, path: Path, *, overwrite: bool) -> None:
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise InputError(f"a workspace is a .json file, not {path.suffix}")
    check_writable(path, overwrite=overwrite, inputs=replace(workspace, file=None).inputs)


def saved_file(path: Path, data: bytes) -> SavedFile:
    return SavedFile(real_path(path), hashlib.sha256(data).hexdigest())


def dump_workspace(workspace: Workspace, *, autosave: bool = False) -> bytes:
    """An autosave also names the file that its work belongs to."""
    settings, edits = workspace.settings, dict[str, dict[str, float | None]]()
    for quantity, cell, value in workspace.typed:
        edits.setdefault(quantity, {})[pair_name(cell)] = value
    document = {
        "format": FORMAT,
        "version": VERSION,
        "made_with": versions() | {"table_sha256": table_hash(workspace.table)},
        "dataset": _dataset(workspace.dataset, 1),
        "quantity": workspace.quantity,
        "edits": edits,
        "mask": list(map(pair_name, workspace.mask)),
        "pending": list(map(pair_name, workspace.pending)),
        "runs": workspace.runs,
        "settings": {
            "model": settings.model,
            "descriptors": settings.descriptors,
            "tune": settings.tune,
            "prior": settings.prior
            if isinstance(settings.prior, str)
            else _table(settings.prior, 2),
            "mask_fraction": workspace.mask_fraction,
            "seed": workspace.seed,
        },
        "goal": _goal(workspace.goal),
    }
    if autosave:
        file = workspace.file
        document["saved_as"] = file and {"path": str(file.path), "sha256": file.sha256}
    return f"{_text(document, 0)}\n".encode()


def _goal(goal: Goal) -> dict[str, Any]:
    return {
        "target": goal.target,
        "tolerance": goal.tolerance,
        "relative_to": goal.relative_to and pair_name(goal.relative_to),
        "quantity": goal.quantity,
        "rules": list(map(str, goal.rules)),
        "with": {name: _table(table, 3) for name, table in goal.tables},
        "hosts": goal.hosts,
        "guests": goal.guests,
    }


def _table(table: Table, depth: int) -> _Written:
    return _dataset(Dataset.of(table), depth)


@lru_cache(maxsize=4)  # most keys leave the dataset as it is, and it is most of an autosave
def _dataset(dataset: Dataset, depth: int) -> _Written:
    runs: dict[RunSource, str] = {}
    quantities = {}
    for layer in dataset.layers:
        table, from_runs = dataset.table(layer.quantity.name), {}
        for cell, measurement in layer.measurements.items():
            if isinstance(source := measurement.source, RunSource):
                from_runs[pair_name(cell)] = runs.setdefault(source, str(len(runs) + 1))
        quantities[layer.quantity.name] = {
            "label": layer.quantity.label,
            "unit": layer.quantity.unit,
            "rows": dict(zip(table.hosts, table.rows, strict=True)),
            "runs": from_runs,
        }
    labels = ("name", "title", "structure", "symmetric", "bundled", "window", "files")
    document = {label: getattr(dataset, label) for label in (*labels, "hosts", "guests")}
    document["quantities"] = quantities
    document["runs"] = {number: asdict(source) for source, number in runs.items()}
    return _Written(_text(document, depth))


def _text(node: Any, depth: int) -> str:
    """Each list stays on one line, so that the file reads like the grid."""
    if isinstance(node, _Written):
        return node
    if not (isinstance(node, dict) and node):
        return json.dumps(node)
    indent = "  " * depth
    lines = (f"{indent}  {json.dumps(key)}: {_text(each, depth + 1)}" for key, each in node.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
