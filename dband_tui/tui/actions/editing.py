"""Changing values, and the grid's metals."""

from dband_tui.errors import InputError
from dband_tui.tables.metals import pair_name, parse_metals
from dband_tui.tables.numbers import parse_number
from dband_tui.tui.actions.context import Context
from dband_tui.tui.dialogs.question import Choice, Field, Question, Reply
from dband_tui.tui.display import TabName


def edit(ui: Context) -> Question:
    ui.display.tab, cell, table = TabName.GRID, ui.cell, ui.workspace.table
    value = table.values.get(cell)
    return Question(
        f"{pair_name(cell)} (host:guest): {table.quantity.caption}",
        lambda reply: ui.change(ui.workspace.with_edits({cell: parse_number(reply.text)})),
        [Field("" if value is None else repr(value))],
    )


def delete(ui: Context) -> None:
    ui.change(ui.workspace.with_edits(dict.fromkeys(ui.block)))


def restore(ui: Context) -> None:
    ui.change(ui.workspace.with_restored(ui.block))


def add_metal(ui: Context) -> Question:
    def answer(reply: Reply) -> None:
        metals, (host, guest) = parse_metals(reply.text), ui.cell
        hosts, guests = (metals if side in reply.chosen else () for side in ("host", "guest"))
        workspace = ui.workspace.with_metals(hosts, guests)
        if workspace == ui.workspace:
            raise InputError(f"{metals[0]} is already a {' and a '.join(reply.chosen)}")
        ui.change(workspace)
        ui.display.tab = TabName.GRID
        ui.display.cursor.go_to(workspace.table, ((host, *hosts)[-1], (guest, *guests)[-1]))

    choices = [
        Choice(("host",), "as a host", "a new row"),
        Choice(("guest",), "as a guest", "a new column"),
        Choice(("host", "guest"), "as both"),
    ]
    hint = "Type symbols or names, such as Mo or zinc."
    return Question("Add a metal", answer, [Field()], choices, hint=hint)


def swap(ui: Context) -> None:
    if ui.workspace.dataset.symmetric:
        ui.say("This table is symmetric: there is nothing to swap.")
    else:
        ui.change(ui.workspace.swapped())
        ui.say("Swapped: the hosts are now the guests, and the guests the hosts.")
