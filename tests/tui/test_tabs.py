import re
from functools import partial
from pathlib import Path

import pytest

import dband_tui
from dband_tui.analysis import evaluate
from dband_tui.models import boosting
from tests.places import EXAMPLE
from tests.tui.driving import running


async def test_the_models_tab_fills_in_with_evaluates_numbers():
    expected = dband_tui.evaluate("impurity", model="all", test_fraction=0.25)
    async with running() as app:
        await app.settle("3")
        for record in expected.itertuples():
            assert f"{record.test_rmse:.3f} ± {record.test_rmse_sd:.2f}" in app.text


async def test_long_work_gives_way_to_the_grid_and_can_be_cancelled():
    async with running() as app:
        await app.press("5", "1", "H")
        await app.until(lambda: app.app.main.view.fit)
        app.assert_shows_what_predict_gives("impurity")
        assert "Cross-validating" in app.text
        await app.settle("escape")
        assert "Cancelled" in app.text and "Cross-validating" not in app.text


async def test_the_learning_tab_follows_the_model():
    expected = dband_tui.evaluate("impurity", model="ols", test_fraction=0.5).test_rmse[0]
    async with running(model="ols") as app:
        await app.settle("5")
        assert f"61  {expected:.3f}" in app.text


async def test_the_descriptors_tab_follows_the_mask():
    async with running() as app:
        await app.settle("4", "r")
        ranking = dband_tui.importance("impurity", mask=app.workspace.mask).descriptor
        assert ", ".join(ranking[:6]) in app.text


async def test_choosing_the_model_the_descriptors_and_a_prior():
    async with running() as app:
        await app.settle("m", "down", "enter", "d", *"host_G,guest_R", "enter")
        app.assert_shows_what_predict_gives("impurity", model="ols", descriptors="host_G,guest_R")
        await app.press("d", "backspace", "enter", "p", "down", "down", "enter")
        await app.until(lambda: "same table" in app.text)
        await app.settle("down", "enter")
        app.assert_shows_what_predict_gives("impurity", prior="overlayer")
        assert "(GBR 0." in app.text


async def test_tuning_shows_progress_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(boosting, "DEPTHS", (4,) * 1000)  # so that it cannot finish first
    async with running() as app:
        await app.press("T")
        await app.until(lambda: "Tuning" in app.text)
        await app.settle("escape")
        app.assert_shows_what_predict_gives("impurity")


async def test_a_tuning_does_not_outlive_the_cells_it_saw(monkeypatch):
    monkeypatch.setattr(boosting, "TREE_COUNTS", (3, 6))
    async with running() as app:
        await app.settle("T")
        app.assert_shows_what_predict_gives("impurity", tune=True)
        await app.settle("H")
        app.assert_shows_what_predict_gives("impurity")


@pytest.mark.parametrize("options", [{}, {"target": -2, "tolerance": 0.2}])
async def test_n_walks_through_the_suggested_cells(options):
    async with running() as app:
        await app.settle(*(["w", *"-2 0,2", "enter"] if options else ["6"]))
        best = dband_tui.suggest("impurity", mask=app.workspace.mask, **options)
        assert f"{'Compute next ' if options else '1'} {best.host[0]}:{best.guest[0]}" in app.text
        for cell in zip(best.host[:2], best.guest, strict=False):
            await app.settle("n")
            assert app.app.main.view.display.cursor.cell(app.workspace.table) == cell


async def test_the_grid_marks_a_cell_that_the_rest_contradict():
    async with running(table="paper-overlayer", mask=[]) as app:
        await app.settle("down", "down")
        assert "-0.33#" in app.text and "suspect: the rest say" in app.text


async def test_an_edit_during_long_work_gets_its_marks_and_ends_that_work():
    async with running() as app:
        await app.press("c", "3", "1", "enter", "9", "enter")
        await app.settle()
        assert "9.00#" in app.text and "Cross-validating" not in app.text


async def test_the_descriptors_tab_starts_no_search_behind_pair_gp(monkeypatch):
    monkeypatch.setattr(boosting.TunedBoosting, "choose", None)
    async with running(model="pair-gp", tune=True) as app:
        await app.settle("4")
        assert "Top: " in app.text


async def test_with_nothing_masked_the_screen_tells_the_error_to_expect_and_leaves_cells_out():
    async with running(table=str(EXAMPLE)) as app:
        batch = dband_tui.suggest(EXAMPLE, n=10)
        assert re.search(r"expect RMSE 0\.\d\d eV over 21 open cells", app.text)
        assert "learning from TinNet overlayer" in app.text
        await app.settle("6")
        assert f"{batch.expected_error[9]:.2f} eV after 10 more" in app.text
        await app.settle("2")
        worst = dband_tui.check(EXAMPLE, n=99).sort_values("error", key=abs).iloc[-2]
        assert re.search(
            rf"{worst.host}:{worst.guest} +{worst.value:.2f} +\{worst.error:+.2f}", app.text
        )


async def test_a_point_of_the_parity_plot_lies_where_its_numbers_say():
    async with running(mask=["Fe:Fe"], model="pair-gp") as app:
        await app.settle("enter", *"-3", "enter", "space", "down", "2")
        lines = app.text.splitlines()
        (row,) = (y for y, line in enumerate(lines[4:17], 4) if "●" in line[:50])
        assert lines[row].startswith(" -1 ┤")
        assert abs(lines[row].index("●") - lines[17].index("-3") - 1) <= 1


@pytest.mark.parametrize(
    ("tab", "name"), list(enumerate(["parity", "models", "importance", "learning", "next"], 2))
)
async def test_every_tab_that_plots_can_be_exported(monkeypatch, tab, name):
    monkeypatch.setattr(evaluate, "plan", partial(evaluate.plan, repeats=2))
    async with running(model="ols") as app:
        await app.settle(str(tab))
        await app.enter("e", "enter")
        assert Path(f"impurity-{name}.png").read_bytes().startswith(b"\x89PNG")
