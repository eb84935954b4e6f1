"""Preparing DFT runs, collecting them, and looking at the run behind a cell."""

from functools import partial
from pathlib import Path
from typing import Any

from dband_tui.dft.records import Curve, RunRow, Status
from dband_tui.errors import ChoiceNeeded, InputError, counted
from dband_tui.tables.bundled import manifest_entry
from dband_tui.tables.files import is_folder, shown_path
from dband_tui.tables.goal import BATCH
from dband_tui.tables.masks import parse_cells
from dband_tui.tables.measurement import KINDS, Plain, RunSource, parse_kind
from dband_tui.tables.metals import pair_name
from dband_tui.tables.numbers import parse_number
from dband_tui.tables.workspace import State
from dband_tui.tui import jobs, pages
from dband_tui.tui.actions.context import Context
from dband_tui.tui.actions.tables import ask
from dband_tui.tui.dialogs.paths import path_in
from dband_tui.tui.dialogs.question import Field, Page, Question, Reply
from dband_tui.tui.display import TabName
from dband_tui.tui.tasks import Task
from dband_tui.tui.widgets.text import sentence

_REMEMBERED = ("Template", "Size", "Vacuum", "Lattice")


def prepare(ui: Context) -> Question:
    workspace, search, back = ui.workspace, ui.view.search, ui.later()

    def answer(reply: Reply) -> Task:
        given = {field.label: text for field, text in zip(fields, reply.texts, strict=True)}
        ui.slab_answers = {label: given[label] for label in _REMEMBERED}
        folder = path_in(given["Folder"], "the folder")
        template = path_in(given["Template"]) if given["Template"] else None
        kind = workspace.dataset.structure or parse_kind(given["Surface"])
        vacuum = parse_number(given["Vacuum"]) if given["Vacuum"] else None
        chosen = parse_cells(
            given["Cells"].replace(",", " ").split(), workspace.table, new_metals=True
        )

        def work() -> Any:
            from dband_tui.analysis.suggest import suggest
            from dband_tui.dft import prepare as preparing
            from dband_tui.dft.slabs import Shape

            cells = chosen or [row.cell for row in suggest(search, BATCH, jobs.train).rows]
            if not cells:
                raise InputError("there is no cell to suggest: name some, as in Cu:Pt")
            shape = Shape.of(kind, given["Size"] or None, vacuum)
            constants = preparing.parse_constants(given["Lattice"], cells)
            return preparing.prepare(workspace, cells, folder, shape, template, constants)

        def then(prepared: Any) -> Page | None:
            from dband_tui.dft.prepare import with_prepared

            ui.change(with_prepared(back(), prepared.rows, folder))
            ui.display.cursor.anchor = None
            done = f"Prepared {counted(prepared.count, 'run')} in {folder}"
            ui.say(f"{done}. C collects them when the jobs have run.")
            return _page_of(ui, done, prepared.notes)

        return Task("Preparing runs", work, then, writes=True)

    plan = ui.view.scheduler.result(ui.view.suggestion)
    suggested = [row.cell for row in plan.rows[:BATCH]] if plan else []
    cells = ui.block if ui.display.cursor.anchor else suggested
    last = ui.slab_answers
    fields = [
        Field(" ".join(map(pair_name, cells)), "Cells", f"the {BATCH} that are suggested"),
        Field(shown_path(workspace.runs) if workspace.runs else "runs", "Folder", is_path=True),
        Field(last.get("Template", ""), "Template", "a folder of your inputs and job script", True),
        *([] if workspace.dataset.structure else [Field(KINDS[0], "Surface", ", ".join(KINDS))]),
        Field(last.get("Size", ""), "Size", "3x3x4 for an impurity, else 1x1x4"),
        Field(last.get("Vacuum", ""), "Vacuum", "15 Å"),
        Field(last.get("Lattice", ""), "Lattice", "such as Cu=3.63; else your runs', or measured"),
    ]
    return Question(
        "Prepare DFT runs", answer, fields, hint="No job is started, and no run is replaced."
    )


def collect(ui: Context) -> Question | Task:
    if (runs := ui.workspace.runs) and is_folder(Path(runs)):
        return _collecting(ui, Path(shown_path(runs)))
    return Question(
        "Collect from",
        lambda reply: _collecting(ui, path_in(reply.text, "the folder")),
        [Field("runs", is_path=True)],
        hint=f"{runs} is gone." if runs else "A folder of VASP or Quantum ESPRESSO runs.",
    )


def show_source(ui: Context) -> Task | None:
    workspace, cell = ui.workspace, ui.cell
    original, measurement = workspace.original.get(cell), workspace.measurement(cell)
    if original and isinstance(source := original.source, RunSource):

        def work() -> Curve | InputError:
            from dband_tui.dft.bands import band_of

            try:
                return band_of(source, workspace.dataset.window)
            except InputError as error:
                return error

        return Task(
            "Reading the run",
            work,
            lambda band: Page(partial(pages.run, ui.view, cell, source, band)),
        )
    if measurement is None:
        is_pending = ui.view.states[cell] == State.PENDING
        ui.say(f"{pair_name(cell)} has no value{': its run is pending' if is_pending else ''}.")
    elif measurement.source is Plain.TYPED:
        ui.say(f"{pair_name(cell)} was typed in.")
    else:
        entry, files = manifest_entry(workspace.table), workspace.dataset.files
        origin = (
            entry.citation if entry else shown_path(files[0]) if files else workspace.dataset.name
        )
        ui.say(f"{pair_name(cell)} is from {origin}.")
    return None


def _collecting(ui: Context, folder: Path) -> Task:
    window, back = ui.workspace.dataset.window, ui.later()

    def work() -> list[RunRow]:
        from dband_tui.dft import collect

        return collect.collect(folder, window)

    def merge(found: list[RunRow], chosen: dict[str, Any] | None = None) -> Question | Page | None:
        from dband_tui.dft.folder import merged_into, tally
        from dband_tui.dft.merge import centers_choice

        workspace, chosen = back(), chosen or {}
        try:
            if "value" not in chosen and (choice := centers_choice(workspace)):
                raise choice
            kind, value = chosen.get("structure"), chosen.get("value")
            merged, rows = merged_into(workspace, found, folder, kind, window, value)
        except ChoiceNeeded as choice:
            return ask(choice, str(folder), lambda more: merge(found, chosen | more))
        ui.change(merged.workspace)
        ui.display.tab = TabName.GRID
        done = f"{tally(rows)}; {counted(merged.entered, 'new value')}"
        ui.say(sentence(done))
        skipped = [f"{row.path}: {row.note}" for row in rows if row.status == Status.SKIPPED]
        return _page_of(ui, done, merged.notes + skipped)

    return Task("Collecting", work, merge)


def _page_of(ui: Context, title: str, notes: list[str]) -> Page | None:
    """Unless the user has read all these notes in an earlier round."""
    if ui.notes_read.issuperset(notes):
        return None
    ui.notes_read.update(notes)
    return Page(partial(pages.notes, title, notes))
