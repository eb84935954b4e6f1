"""Whole screens, as text. `UPDATE_SNAPSHOTS=1 pytest` writes them anew."""

import os
import shutil

import pytest

from tests.places import EXAMPLE, FIXTURES, QE_RUNS
from tests.tui.driving import running

SCREENS = {
    "grid": ((80, 24), {"model": "ols"}, ""),
    "wide-grid": ((130, 30), {"model": "ols"}, ""),
    "parity": ((80, 24), {"model": "ols"}, "2"),
    "learning": ((80, 24), {"model": "ols"}, "5"),
    "next": ((80, 24), {"table": str(EXAMPLE)}, "6"),
    "shortlist": (
        (80, 24),
        {"table": "overlayer", "target": -2.6, "require": ["segregation<0"]},
        "6",
    ),
    "band": ((80, 24), {"table": "runs", "structure": "overlayer"}, "lf"),
    "help": ((80, 23), {"model": "ols"}, "?"),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_is_as_it_was_last_approved(name, tmp_path):
    size, options, keys = SCREENS[name]
    shutil.copytree(QE_RUNS, tmp_path / "runs")
    async with running(size, **options) as app:
        await app.settle(*keys)
        text = "".join(f"{line.rstrip()}\n" for line in app.text.splitlines())
    path = FIXTURES / "screens" / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
