"""From whatever names a table (a bundled name, a file, a DataFrame) to a workspace."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from dband_tui.errors import InputError, SingleTable, printable
from dband_tui.tables.bundled import BUNDLED, bundled_table
from dband_tui.tables.files import STDIN, read_bytes, real_path, user_path
from dband_tui.tables.quantity import find_quantity, name_key
from dband_tui.tables.reading.frames import frame_rows
from dband_tui.tables.reading.json_rows import json_rows, parse_json
from dband_tui.tables.reading.options import Reading, conditions
from dband_tui.tables.reading.sheets import Sheet, read_sheets
from dband_tui.tables.reading.text import decode, text_rows
from dband_tui.tables.saving.dump import saved_file
from dband_tui.tables.saving.parse import is_workspace, parse_workspace
from dband_tui.tables.shifts import SHIFTS_NOTE, looks_like_shifts, with_shifts_added
from dband_tui.tables.table import Table
from dband_tui.tables.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | Table | pd.DataFrame"

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def path_of(source: Source) -> Path | None:
    """The file or the folder that this names, if it names one."""
    if isinstance(source, str) and (source in BUNDLED or source == "-"):
        return STDIN if source == "-" else None
    return user_path(source) if isinstance(source, str | os.PathLike) else None


def load_workspace(source: Source, reading: Reading | None = None) -> Workspace:
    reading = reading or {}
    if (path := path_of(source)) is not None:
        return _load_file(path, reading)
    if isinstance(source, str):
        source = bundled_table(source)
    if isinstance(source, Table):
        return read_as(Workspace.of(source), reading)
    return _from_sheets([Sheet("", frame_rows(source))], "DataFrame", reading)


def parse_bytes(data: bytes, name: str, reading: Reading, path: Path | None = None) -> Workspace:
    if data.startswith(_OLD_EXCEL):
        raise InputError("is an old or encrypted Excel file: save it as plain .xlsx or CSV")
    if data.startswith(_ZIP):
        from dband_tui.tables.reading.workbook import workbook_sheets  # openpyxl is slow to import

        sheets = workbook_sheets(data)
    elif (document := parse_json(text := decode(data))) is None:
        sheets = [Sheet("", text_rows(text))]
    elif is_workspace(document):
        workspace = parse_workspace(document)
        # An autosave belongs to the file that it names, if any, and is never saved to itself.
        if path and "saved_as" not in document:
            workspace = replace(workspace, file=saved_file(path, data))
        return read_as(workspace, reading)
    else:
        sheets = [Sheet("", json_rows(document))]
    workspace = _from_sheets(sheets, name, reading)
    files = (str(real_path(path)),) if path else ()
    return replace(workspace, dataset=replace(workspace.dataset, files=files))


def read_as(workspace: Workspace, reading: Reading) -> Workspace:
    """Apply the reading options to a table that is already whole."""
    for column, wanted in conditions(reading).items():
        if name_key(column) != "structure":
            raise InputError("--where chooses among a list's rows, and this is a single table")
        if name_key(wanted) != workspace.dataset.structure:
            raise SingleTable(wanted)
    if (value := reading.get("value")) is not None:
        workspace = workspace.showing(find_quantity(value, workspace.dataset.quantities).name)
    return _reinterpreted(workspace, reading)


def _from_sheets(sheets: list[Sheet], name: str, reading: Reading) -> Workspace:
    workspace = _reinterpreted(Workspace.of(*read_sheets(sheets, name, reading)), reading)
    dataset = workspace.dataset
    undecided = reading.get("shifts") is None and not dataset.symmetric
    if undecided and looks_like_shifts(dataset.layer(workspace.quantity)):
        return replace(workspace, dataset=replace(dataset, notes=(*dataset.notes, SHIFTS_NOTE)))
    return workspace


def _reinterpreted(workspace: Workspace, reading: Reading) -> Workspace:
    if reading.get("swap"):
        workspace = workspace.swapped()
    if reading.get("symmetric") is False:
        workspace = replace(workspace, dataset=replace(workspace.dataset, symmetric=False))
    elif reading.get("symmetric") and not workspace.dataset.symmetric:
        workspace = _symmetrised(workspace)
    if reading.get("shifts"):
        dataset = with_shifts_added(workspace.dataset, workspace.quantity)
        workspace = replace(workspace, dataset=dataset)
    return workspace


def _symmetrised(old: Workspace) -> Workspace:
    new = replace(old, dataset=old.dataset.symmetrised(), typed=())
    for quantity in old.dataset.quantities:
        edited = old.showing(quantity.name)
        Workspace.of(edited.table).dataset.symmetrised()  # refuses edits that disagree
        new = new.showing(quantity.name).with_edits(edited.edits)
    return new.showing(old.quantity).with_mask(old.mask).with_pending(old.pending)


def _load_file(path: Path, reading: Reading) -> Workspace:
    try:
        return parse_bytes(read_bytes(path), path.name, reading, path)
    except InputError as error:
        bare_name = not path.suffix and isinstance(error.__cause__, FileNotFoundError)
        hint = f"; the bundled tables are {', '.join(BUNDLED)}" if bare_name else ""
        error.args = (f"{printable(str(path))}: {error}{hint}",)
        raise
