"""Each command that makes a fit or two, from the shell and from Python."""

from functools import partial
from pathlib import Path

import dband_tui
from benchmarks.common import (
    COMMAND,
    duration,
    heading,
    import_seconds,
    made_up_file,
    process_seconds,
    ratio,
    row,
    seconds,
    stock_fit_seconds,
)

_CALLS = {
    "predict --model pair-gp": {"model": "pair-gp"},
    "predict --model gbr": {"model": "gbr"},
    "predict --model gbr --no-intervals": {"model": "gbr", "intervals": False},
    "importance": {},
    "suggest": {},
    "screen --target -2": {"target": -2},
    "screen --target -2 --require segregation<0": {"target": -2, "require": "segregation<0"},
    "check": {},
}


def run(folder: Path) -> None:
    importing, fitting = import_seconds(), stock_fit_seconds()
    tables = "impurity", str(made_up_file(folder))
    heading(
        f"Commands (÷ import, {duration(importing)}) and Python (÷ stock fit, {duration(fitting)})",
        "With 25% masked",
        *(f"{way}, {grid}" for way in ("Shell", "Python") for grid in ("11×11", "36×36")),
    )
    row("`--help`", ratio(process_seconds([*COMMAND, "--help"], 5), importing), "", "", "")
    for words, options in _CALLS.items():
        name, *flags = words.split()
        shell, python = [], []
        for table in tables:
            command = [*COMMAND, name, table, "--mask-fraction", "0.25", *flags]
            shell.append(ratio(process_seconds(command, 3), importing))
            call = partial(getattr(dband_tui, name), table, mask_fraction=0.25, **options)
            seeds = iter(range(5))  # a new mask each time, so that nothing is remembered
            python.append(ratio(seconds(lambda c=call, s=seeds: c(seed=next(s)), 5), fitting))
        row(f"`{words}`", *shell, *python)
