"""The goal, the cells to compute next, and those that are under way."""

import asyncio
import re
from contextlib import suppress

from dband_tui.analysis.inputs import Aims, apply_aims, with_goal
from dband_tui.analysis.search import Search
from dband_tui.errors import InputError, counted, quoted
from dband_tui.export.summaries import plan_summary
from dband_tui.tables.goal import BATCH, Goal, plain
from dband_tui.tables.metals import pair_name, parse_metals
from dband_tui.tables.numbers import parse_number
from dband_tui.tui.actions.context import Context
from dband_tui.tui.dialogs.question import Field, Question, Reply
from dband_tui.tui.display import TabName
from dband_tui.tui.tasks import Task
from dband_tui.tui.widgets.text import sentence

# A short wait keeps a value that is typed ahead out of the wrong cell; a long one would block keys.
_WAIT_SECONDS = 0.3


async def go_to_next(ui: Context) -> None:
    ui.awaited = ui.view.suggestion
    ui.say("Finding the best cell…")
    with suppress(TimeoutError):
        await asyncio.wait_for(ui.agenda.finish(ui.awaited), _WAIT_SECONDS)


def arrive(ui: Context) -> None:
    """Once the awaited batch is there, go to its best cell or, key by key, through the rest."""
    scheduler, table = ui.agenda.scheduler, ui.workspace.table
    if (job := ui.awaited) is None or scheduler.progress(job) < 1:
        return
    ui.awaited, plan = None, scheduler.result(job)
    if plan is None or not plan.rows:
        ui.say(sentence(plan_summary(plan, job.search) if plan else scheduler.failure(job)))
        return
    cells = [row.cell for row in plan.rows[:BATCH]]
    rank = (cells.index(ui.cell) + 1) % len(cells) if ui.visited == (job, ui.cell) else 0
    ui.visited, ui.display.tab = (job, cells[rank]), TabName.GRID
    ui.display.cursor.go_to(table, cells[rank])
    ui.say(f"Number {rank + 1} of {len(cells)} to compute next. enter takes its value; n goes on.")


def toggle_pending(ui: Context) -> None:
    known, pending = ui.workspace.known, set(ui.workspace.pending)
    cells = ui.workspace.table.with_mirrors(c for c in ui.block if c not in known or c in pending)
    if not cells:
        ui.say("Only a cell with no value, or a masked one, can be pending.")
    elif cells <= pending:
        ui.change(ui.workspace.with_pending(pending - cells))
    else:
        ui.change(ui.workspace.with_pending(pending | cells))
        ui.say(f"{counted(len(cells), 'cell')} marked as pending, and not to be suggested.")


def set_goal(ui: Context) -> Question:
    workspace, goal, back = ui.workspace, ui.workspace.goal, ui.later()
    tables = " ".join(f"{name}={table.name}" for name, table in goal.tables)

    def answer(reply: Reply) -> Task:
        target, reference, rules, others, hosts, guests = reply.texts
        added = " ".join(word for word in others.split() if word not in tables.split())
        aims = _aims(target, reference, rules, added)
        start = Goal(
            tables=goal.tables if others else (),
            hosts=parse_metals(hosts) if hosts else (),
            guests=parse_metals(guests) if guests else (),
        )

        def work() -> Goal:
            aimed = apply_aims(with_goal(workspace, start), aims)
            Search.of(aimed)  # refuses a rule that names nothing
            return aimed.goal

        return Task("Reading the rules' tables", work, adopt, needs_numerics=False)

    def adopt(new: Goal) -> None:
        ui.change(with_goal(back(), new))
        ui.display.tab = TabName.NEXT

    numbers = (number for number in (goal.target, goal.tolerance) if number is not None)
    fields = [
        Field(" ".join(map(plain, numbers)), "Target", "a value, then a tolerance: -0.3 0.2"),
        Field(
            pair_name(goal.relative_to) if goal.relative_to else "", "Relative to", "a cell: Pt:Pt"
        ),
        Field("; ".join(map(str, goal.rules)), "Rules", "such as segregation<0"),
        Field(tables, "With", "tables for the rules: co=co.csv"),
        Field(" ".join(goal.hosts), "Hosts", "all"),
        Field(" ".join(goal.guests), "Guests", "all"),
    ]
    hint = "Any line may be empty. With no target and no rule, the aim is less error everywhere."
    return Question(f"Goal for {workspace.table.quantity.caption}", answer, fields, hint=hint)


def _aims(target: str, reference: str, rules: str, tables: str) -> Aims:
    numbers = [parse_number(word) for word in re.sub(r", |±|\+-", " ", target).split()]
    if len(numbers) > 2 or min(numbers[1:], default=1) <= 0:
        raise InputError("give a value, and then a tolerance above zero")
    if reference and not numbers:
        raise InputError("a reference cell needs a target: the shift from it")
    if odd := [word for word in tables.split() if "=" not in word]:
        raise InputError(f"a table for the rules is given as NAME=TABLE, not {quoted(odd[0])}")
    # A rule ends with its number, so a space after that separates rules too.
    separated = re.sub(r"([<>]\s*[^\s;]*[^\s;,]),?\s+", r"\1;", rules)
    return Aims(
        target=numbers[0] if numbers else None,
        tolerance=numbers[1] if len(numbers) > 1 else None,
        relative_to=reference or None,
        require=[rule for rule in separated.split(";") if rule.strip()] or None,
        with_={name: file for name, _, file in (word.partition("=") for word in tables.split())},
    )
