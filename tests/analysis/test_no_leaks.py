import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.preprocessing import StandardScaler

import dband_tui
from dband_tui.analysis.evaluate import plan, score_split
from dband_tui.analysis.problem import Problem
from dband_tui.models import boosting
from dband_tui.models.features import Features
from dband_tui.models.registry import MODELS

MASK = [("Fe", "Fe"), ("Ni", "Pt"), ("Au", "Co"), *(("Rh", guest) for guest in ("Cu", "Ag", "Ir"))]
OPTIONS = [{"model": name} for name in MODELS]
OPTIONS += [{"tune": True}, {"prior": "overlayer"}, {"prior": "overlayer", "model": "gbr"}]


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(boosting, "TREE_COUNTS", (3, 6))


def spoiled(grid, cells):
    grid = grid.copy()
    for index, cell in enumerate(cells):
        grid.loc[cell] = 100.0 + index
    return grid


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_tables_that_differ_only_in_masked_cells_get_the_same_predictions(grid, options):
    results = [
        dband_tui.predict(table, mask=MASK, **options)[["predicted", "low", "high"]]
        for table in (grid, spoiled(grid, MASK))
    ]
    assert results[0].predicted.count() == len(MASK)
    pd.testing.assert_frame_equal(*results, check_exact=True)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("importance", {}),
        ("suggest", {}),
        ("suggest", {"target": -2}),
        ("screen", {"target": -2}),
        ("screen", {"target": -0.3, "relative_to": "Ni:Pt", "require": ["value<-1"]}),
        ("check", {"n": 200}),
    ],
)
def test_no_command_looks_at_a_masked_value(grid, command, options):
    run = getattr(dband_tui, command)
    results = [run(table, mask=MASK, **options) for table in (grid, spoiled(grid, MASK))]
    assert len(results[0]) > 0
    pd.testing.assert_frame_equal(*results, check_exact=True)


@pytest.mark.parametrize(("model", "tune"), [*((name, False) for name in MODELS), ("gbr", True)])
def test_no_test_cell_reaches_the_scaling_the_tuning_or_the_fit(masked, monkeypatch, model, tune):
    trial = plan(Problem.of(masked.with_mask(()).with_settings(model=model, tune=tune)))
    table = trial.problem.known
    is_test = np.array([cell in trial.test_cells(0) for cell in table.cells])
    estimator, X = trial.problem.model.build(Features(table.hosts, table.guests))
    seen = []
    for kind in (type(estimator), StandardScaler):

        def spy(self, rows, *rest, fit=kind.fit, **more):
            seen.extend(map(tuple, rows))
            return fit(self, rows, *rest, **more)

        monkeypatch.setattr(kind, "fit", spy)
    score_split((trial, 0))
    assert set(seen) == set(map(tuple, X[~is_test]))


def test_a_users_regressor_sees_only_the_known_values(grid):
    cells = dband_tui.predict(spoiled(grid, MASK), mask=MASK, model=DummyRegressor())
    assert cells.predicted.dropna().tolist() == pytest.approx(
        [cells.value[cells.state == "known"].mean()] * len(MASK)
    )


def test_a_masked_clean_metal_is_hidden_in_the_prior_too(grid):
    prior = dband_tui.load_table("overlayer").to_frame()
    results = [
        dband_tui.predict(grid, mask=MASK, prior=each).predicted
        for each in (prior, spoiled(prior, [("Fe", "Fe")]))
    ]
    pd.testing.assert_series_equal(*results, check_exact=True)


def with_two_quantities(first, second):
    columns = {"a": first.stack(), "b": second.stack()}
    return pd.DataFrame(columns).rename_axis(["host", "guest"]).reset_index()


@pytest.mark.parametrize("value", ["a", "b"])
def test_a_masked_pair_changes_nothing_through_another_quantity(grid, value):
    other = dband_tui.load_table("paper-overlayer").to_frame()
    tables = [
        with_two_quantities(grid, other),
        with_two_quantities(spoiled(grid, MASK), spoiled(other, MASK)),
    ]
    options = {"value": value, "mask": MASK, "require": ["a<-1", "b>-3"], "target": -2}
    results = [dband_tui.screen(table, **options) for table in tables]
    pd.testing.assert_frame_equal(*results, check_exact=True)
    assert (results[0].a_state == "masked").sum() == (results[0].b_state == "masked").sum() == 6


@pytest.mark.parametrize("model", MODELS)
def test_a_masked_pair_changes_nothing_through_its_mirror(grid, model):
    both = (grid + grid.T) / 2
    mirrored = [(guest, host) for host, guest in MASK]
    results = [
        dband_tui.predict(table, mask=MASK, symmetric=True, model=model).set_index(
            ["host", "guest"]
        )
        for table in (both, spoiled(spoiled(both, MASK), mirrored))
    ]
    pd.testing.assert_series_equal(results[0].predicted, results[1].predicted, check_exact=True)
    assert results[0].predicted[MASK].tolist() == results[0].predicted[mirrored].tolist()
    assert set(results[0].state[mirrored]) == {"masked"}


def test_a_split_of_a_symmetric_table_holds_out_both_mirrors(grid):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=grid.shape), grid.index, grid.columns)
    scores = dband_tui.evaluate(
        noise + noise.T, symmetric=True, repeats=4, test_fraction=0.25, jobs=1
    )
    assert scores.test_rmse[0] > 1


def test_a_masked_pair_is_missing_in_the_tables_that_rules_read():
    theirs = dband_tui.load_table("segregation").to_frame()
    options = {"mask": "Rh:Pt", "guests": "Pt", "require": ["s<0"]}
    results = [
        dband_tui.screen("overlayer", with_={"s": table}, **options).set_index("host")
        for table in (theirs, spoiled(theirs, [("Rh", "Pt")]))
    ]
    pd.testing.assert_frame_equal(*results, check_exact=True)
    assert results[0].s_state["Rh"] == "masked"
    assert 1e-3 < abs(results[0].s["Rh"] - theirs.loc["Rh", "Pt"]) < 0.3
