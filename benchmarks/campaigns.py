"""What a campaign can expect from few cells, for the accuracy benchmark."""

import random
from functools import partial

import dband_tui
from benchmarks.common import each, heading, row, slashed
from dband_tui.tables.metals import Cell

DRAWS = range(100)
Tables = dict[str, dband_tui.Table]


def all_but(table: dband_tui.Table, known: list[Cell]) -> set[Cell]:
    return table.values.keys() - table.with_mirrors(known)


def drawn(table: dband_tui.Table, count: int, seed: int) -> list[Cell]:
    return random.Random(f"{count}/{seed}").sample(table.distinct(table.values), count)


def rmse_given(table: dband_tui.Table, known: list[Cell], prior: str = "auto") -> float:
    cells = dband_tui.predict(table, mask=all_but(table, known), model="pair-gp", prior=prior)
    return (cells.error[cells.state == "masked"] ** 2).mean() ** 0.5


def mean_rmse(table: dband_tui.Table, count: int, prior: str = "auto") -> float:
    return each(lambda seed: rmse_given(table, drawn(table, count, seed), prior), DRAWS).mean()


def from_few_cells(tables: Tables) -> None:
    title = "Mean RMSE of `pair-gp` from 5 / 10 / 20 / 40 random cells, over 100 draws"
    heading(title, "Table", "No prior", "The library")
    for name, table in tables.items():
        counts = [count for count in (5, 10, 20, 40) if count < len(table.values)]
        row(name, *(slashed(mean_rmse(table, n, p) for n in counts) for p in ("none", "auto")))


def expected_errors(tables: Tables) -> None:
    def expected_and_true(table: dband_tui.Table, count: int, seed: int) -> tuple[float, float]:
        """`expected_error` is for when the suggested cell is known too."""
        known = drawn(table, count - 1, seed)
        best = dband_tui.suggest(table, mask=all_but(table, known), n=1).iloc[0]
        return best.expected_error, rmse_given(table, [*known, (best.host, best.guest)])

    def ratio(table: dband_tui.Table, count: int) -> float:
        expected, true = each(partial(expected_and_true, table, count), DRAWS).mean(axis=0)
        return expected / true

    heading("Mean `expected_error` over mean true RMSE", "Table", "10 / 20 / 40 / 80 cells")
    for name, table in tables.items():
        counts = [count for count in (10, 20, 40, 80) if count < len(table.values)]
        row(name, slashed((ratio(table, count) for count in counts), ".2f"))


def following_suggest() -> None:
    heading("RMSE after `suggest` from nothing, in fives", "Table", "5 / 10 / 20 / 40 cells")
    for name in ("impurity", "overlayer"):
        table, known, errors = dband_tui.load_table(name), [], {}
        while len(known) < 40:
            batch = dband_tui.suggest(table, mask=all_but(table, known))
            known += zip(batch.host, batch.guest, strict=True)
            errors[len(known)] = rmse_given(table, known)
        row(f"`{name}`", slashed(errors[count] for count in (5, 10, 20, 40)))


def slips() -> None:
    table = dband_tui.load_table("impurity")

    def is_found(index: int) -> bool:
        grid, cell = table.to_frame(), table.cells[index]
        grid.loc[cell] += 0.5 * (-1) ** index
        flagged = dband_tui.check(grid)
        return cell in zip(flagged.host, flagged.guest, strict=True)

    heading("`check` on `impurity`", "What", "Flagged")
    row("A slip of 0.5 eV, in each cell in turn", f"{each(is_found, range(121)).sum():.0f} of 121")
    row("The table as it is", len(dband_tui.check(table)))
