"""Recomputing every number that the paper states, on its tables as printed."""

from collections.abc import Iterator

import numpy as np

from dband_tui.analysis import paper
from dband_tui.analysis.evaluate import evaluate, plan
from dband_tui.analysis.importance import importance
from dband_tui.analysis.problem import Problem
from dband_tui.analysis.results import Importance, Reproduced
from dband_tui.analysis.training import train
from dband_tui.tables.bundled import bundled_table
from dband_tui.tables.descriptors import ALL, descriptor_names
from dband_tui.tables.masks import share_of
from dband_tui.tables.workspace import Workspace
from dband_tui.work.parallel import Workers
from dband_tui.work.progress import unreported


def workspace_for(experiment: paper.Experiment, tune: bool) -> Workspace:
    return Workspace.of(bundled_table(experiment.table)).with_settings(
        model=experiment.model, descriptors=experiment.descriptors, tune=tune
    )


def paper_importance(table: str, tune: bool) -> list[Importance]:
    with unreported():
        return importance(train(Problem.of(workspace_for(paper.Experiment(table, "gbr"), tune))))


def agrees(printed: str, ours: float) -> bool:
    """Within two units of the paper's last decimal. Counts and ranks have none: they are equal."""
    decimals = len(printed.partition(".")[2])
    return abs(ours - float(printed)) <= (2 * 10.0**-decimals if decimals else 0)


def reproduce(tune: bool, repeats: int, seed: int, workers: Workers) -> list[Reproduced]:
    rows = [*_errors(tune, repeats, seed, workers), *_descriptors(tune), *_counts()]
    return [
        Reproduced(
            source,
            table,
            quantity,
            float(printed) if "." in printed else int(printed),
            ours if isinstance(ours, int) else float(ours),
            agrees(printed, float(ours)),
            "tuned" if tune else "untuned",
        )
        for source, table, quantity, printed, ours in sorted(rows, key=lambda row: row[0])
    ]


Row = tuple[str, str, str, str, float]


def _errors(tune: bool, repeats: int, seed: int, workers: Workers) -> Iterator[Row]:
    trials = {
        each: plan(Problem.of(workspace_for(each, tune)), each.fraction, repeats, seed=seed)
        for each in dict.fromkeys(experiment for _, experiment, _, _ in paper.ERRORS)
    }
    results = dict(zip(trials, evaluate(list(trials.values()), workers), strict=True))
    for source, each, field, printed in paper.ERRORS:
        detail = "" if source == "Table 7" else f" {each.descriptors} {each.fraction:.0%}"
        ours = getattr(results[each], field)
        yield source, each.table, f"{each.model}{detail} {field}", printed, ours


def _descriptors(tune: bool) -> Iterator[Row]:
    for table in paper.TABLES:
        ranked = {row.descriptor: row for row in paper_importance(table, tune)}
        for name, printed in zip(ALL, paper.DESCRIPTOR_CORRELATIONS[table].split(), strict=True):
            yield "Table 5", table, f"correlation {name}", printed, ranked[name].correlation or 0.0
        for rank, name in enumerate(descriptor_names("top6", bundled_table(table)), 1):
            ours = list(ranked).index(name) + 1
            yield paper.IMPORTANCE_FIGURES[table], table, f"rank of {name}", str(rank), ours


def _counts() -> Iterator[Row]:
    first, second = (list(bundled_table(name).values.values()) for name in paper.TABLES)
    correlation = np.corrcoef(first, second)[0, 1]
    yield "Methods", "both", "correlation of the tables", paper.TABLE_CORRELATION, correlation
    for fraction, printed in paper.TEST_CELLS.items():
        ours = share_of(len(first), fraction)
        yield "Fig. 4", paper.TABLES[0], f"test cells at {fraction:.0%}", printed, ours
