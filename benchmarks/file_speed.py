"""Opening a long list with many columns, through Python, the shell and the app."""

import random
from functools import partial
from itertools import count, islice, product
from pathlib import Path

import dband_tui
from benchmarks.app_speed import cursor_keys
from benchmarks.common import COMMAND, duration, heading, process_seconds, row, seconds
from dband_tui.tables.metals import METALS
from tests.pty_app import PtyApp

_HEADER = "id,host,guest,facet,ligand,d-band center (eV),width (eV),E_H (eV),E_CO (eV),charge"


def run(folder: Path) -> None:
    ways = "`load_table`", "`predict`, whole process", "The app", "A cursor key meanwhile"
    heading("A list of 10 columns, opened with `--where`", "Rows", *ways)
    for rows in (1000, 10_000, 100_000):
        (path := folder / f"list-{rows}.csv").write_text(_list_of(rows))
        options = "--where", "ligand=L0", "--where", "facet=111"
        where = {"ligand": "L0", "facet": "111"}
        python = seconds(partial(dband_tui.load_table, path, where=where), 3)
        shell = process_seconds([*COMMAND, "predict", str(path), *options], 3)
        with PtyApp(path, *options, command=COMMAND) as app:
            in_app = app.wait_for("hosts × ")
        with PtyApp(path, *options, command=COMMAND) as app:
            app.wait_for("guest →")
            key = duration(cursor_keys(app, 1)) if "Reading" in app.text else ""
        row(f"{rows:,}", duration(python), duration(shell), duration(in_app), key)


def _list_of(rows: int) -> str:
    number = random.Random(0).gauss
    metals = METALS[:22]
    labels = (
        (host, guest, facet, f"L{ligand}")
        for ligand in count()
        for facet, host, guest in product(("111", "100"), metals, metals)
    )
    lines = (
        ",".join([str(index), *label, *(f"{number(-2, 1):.4f}" for _ in range(5))])
        for index, label in enumerate(islice(labels, rows))
    )
    return "\n".join([_HEADER, *lines])
