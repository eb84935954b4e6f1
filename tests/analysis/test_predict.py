import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

import dband_tui
from dband_tui import InputError
from dband_tui.models import boosting
from dband_tui.models.registry import MODELS
from tests.places import EXAMPLE
from tests.strategies import tables


def test_each_state_has_the_fields_that_apply():
    cells = dband_tui.predict("overlayer", mask="Pt:Ni").set_index(["host", "guest"])
    assert list(cells) == ["state", "value", "predicted", "error", "low", "high", "suspect"]
    assert cells.state.value_counts().to_dict() == {"known": 119, "masked": 1, "unknown": 1}
    masked = cells.loc["Pt", "Ni"]
    assert masked.error == masked.predicted - masked.value
    assert masked.low < masked.predicted < masked.high
    assert cells.loc["Ni", "Fe"].isna().tolist() == [False, True, False, True, False, False, False]
    assert cells.loc["Fe", "Fe"].isna().tolist() == [False, False, True, True, True, True, False]


def test_nothing_is_masked_unless_asked():
    cells = dband_tui.predict("impurity")
    assert set(cells.state) == {"known"}
    assert cells.predicted.dtype == float


@pytest.mark.parametrize("model", MODELS)
def test_the_order_of_rows_and_columns_makes_no_difference(grid, model):
    results = [
        dband_tui.predict(table, mask_fraction=0.3, model=model).set_index(["host", "guest"])
        for table in (grid, grid.iloc[::-1, ::-1])
    ]
    pd.testing.assert_frame_equal(*(each.sort_index() for each in results), check_exact=True)


def test_gbrs_intervals_cover_about_nine_cells_in_ten():
    cells = pd.concat(dband_tui.predict("impurity", mask_fraction=0.5, seed=s) for s in range(10))
    cells = cells.dropna(subset="low")
    assert 0.85 <= cells.value.between(cells.low, cells.high).mean() <= 0.95


def test_gbr_copes_with_joules(grid):
    cells = dband_tui.predict(grid * 1.6e-19, model="gbr", mask_fraction=0.25, intervals=False)
    assert cells.error.abs().mean() < 0.2 * 1.6e-19


def test_the_users_own_regressor_is_used_and_left_unfitted():
    forest = RandomForestRegressor(10, random_state=0)
    assert dband_tui.predict("impurity", mask="Fe:Co", model=forest).error.abs().max() < 1
    assert not hasattr(forest, "estimators_")


def test_too_few_cells_and_unknown_options_are_refused():
    with pytest.raises(InputError, match="too few known cells"):
        dband_tui.predict("impurity", mask="*:*")
    with pytest.raises(TypeError, match="modle"):
        dband_tui.predict("impurity", modle="ols")


def test_importances_sum_to_one_over_the_chosen_descriptors():
    ranking = dband_tui.importance("paper-impurity", descriptors="top4")
    assert (ranking.descriptor[0], len(ranking)) == ("host_G", 4)
    assert ranking.importance.is_monotonic_decreasing
    assert ranking.importance.sum() == pytest.approx(1)


@settings(max_examples=100)
@given(tables(), st.sampled_from(list(MODELS)), st.sampled_from([None, "top4", "host_P"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_small_table_gets_finite_predictions_or_a_clear_error(table, model, descriptors):
    if len(table.values) < MODELS[model].fewest_cells:
        with pytest.raises(InputError, match="too few"):
            dband_tui.predict(table, model=model)
    else:
        cells = dband_tui.predict(table, model=model, descriptors=descriptors)
        assert np.isfinite(cells.predicted[cells.state == "unknown"]).all()


def test_the_papers_tables_open_with_gbr_and_every_other_with_pair_gp(grid):
    def model(table, **options):
        return dband_tui.predict(table, **options).attrs["model"]

    assert model("overlayer") == model(dband_tui.load_table("impurity")) == "gbr"
    assert model(grid) == model("segregation") == "pair-gp"
    assert model("impurity", prior="none") == "gbr"
    assert dband_tui.importance(grid).attrs["model"] == "gbr"


def test_tuning_implies_gbr_and_gives_the_same_on_any_number_of_cores(grid, monkeypatch):
    monkeypatch.setattr(boosting, "TREE_COUNTS", (3, 6))
    results = [dband_tui.predict(grid, mask_fraction=0.25, tune=True, jobs=jobs) for jobs in (1, 2)]
    pd.testing.assert_frame_equal(*results, check_exact=True)
    assert "max_depth=" in results[0].attrs["model_settings"]


@pytest.mark.parametrize("model", ["pair-gp", "gbr"])
def test_the_examples_typo_is_marked_and_by_default_not_trained_on(model):
    cells = dband_tui.predict(EXAMPLE, model=None if model == "pair-gp" else model).set_index(
        ["host", "guest"]
    )
    assert cells.index[cells.suspect].tolist() == [("Rh", "Pt")]
    assert (abs(cells.predicted["Au", "Pt"] + 1.82) < 0.15) == (model == "pair-gp")


@pytest.mark.parametrize("model", MODELS)
def test_an_empty_row_moves_no_other_prediction(grid, model):
    results = [
        dband_tui.predict(table, mask_fraction=0.3, model=model).set_index(["host", "guest"])
        for table in (grid, grid.reindex([*grid.index, "Zn"]))
    ]
    pd.testing.assert_frame_equal(results[0], results[1].drop("Zn", level=0), atol=1e-7)
