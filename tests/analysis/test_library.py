from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dband_tui
from dband_tui.models.library import library
from dband_tui.tables.metals import METALS
from tests.places import ROOT


def error(table, known, repeats=30, **options):
    fraction = 1 - (known - 0.5) / len(dband_tui.load_table(table).values)
    options |= {"model": "pair-gp", "test_fraction": fraction, "repeats": repeats, "jobs": 1}
    return dband_tui.evaluate(table, **options).test_rmse[0]


@pytest.mark.parametrize(("known", "limit"), [(6, 0.36), (11, 0.27)])
def test_the_library_halves_the_error_from_a_few_cells_in_any_unit(grid, known, limit):
    with_library = error(grid, known)
    assert with_library < min(limit, 0.6 * error(grid, known, prior="none"))
    assert error(96.485 * grid, known) / 96.485 == pytest.approx(with_library, rel=1e-3)


def test_it_does_no_harm_with_many_cells_or_on_noise(grid):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=grid.shape), grid.index, grid.columns)
    assert error(grid, 60) < error(grid, 60, prior="none")
    assert error(noise, 10) < 1.05 * error(noise, 10, prior="none")


def test_the_references_that_counted_are_named(grid):
    assert "TinNet" in dband_tui.predict(grid, mask_fraction=0.8).attrs["references"]
    assert "references" not in dband_tui.predict(grid, mask_fraction=0.8, prior="none").attrs


def published(index):
    """The library's own fit with noise on it, standing in for the table that it is of."""
    found = library()
    noise = np.random.default_rng(0).normal(0, 1.5 * found.misfits[index], (36, 36))
    values = np.where(found.published[index], found.fits[index] + noise, np.nan)
    return pd.DataFrame(values, METALS, METALS).dropna(how="all").dropna(how="all", axis=1)


@pytest.mark.parametrize("fraction", [0.5, 0.95])
@pytest.mark.parametrize(
    "form", [lambda grid: grid, lambda grid: 23.06 * grid + 4, lambda grid: pd.DataFrame(grid.T)]
)
@pytest.mark.parametrize("index", [0, 5, 12], ids=["a reference", "another", "a sibling"])
def test_a_masked_table_gets_no_help_from_its_own_source(index, form, fraction):
    facts = dband_tui.predict(form(published(index)), mask_fraction=fraction).attrs
    assert "TinNet" not in facts.get("references", "")


def test_with_nothing_masked_its_own_source_may_fill_the_gaps():
    few = published(0).iloc[5:9, 2:7].copy()
    few.iloc[0, 0] = np.nan
    assert dband_tui.predict(few).attrs["references"].startswith("TinNet overlayer (111)")


def test_leaving_a_cell_out_is_a_test_that_its_own_source_may_not_help_in():
    few = published(0).iloc[5:9, 2:7]
    alone = dband_tui.check(few, n=99, prior="none").error.std()
    assert dband_tui.check(few, n=99).error.std() > 0.7 * alone


def test_segregation_is_never_predicted_from_itself():
    as_a_file = 1000 * dband_tui.load_table("segregation").to_frame()
    for table in ("segregation", as_a_file):
        assert "Ruban" not in dband_tui.predict(table, mask_fraction=0.9).attrs.get(
            "references", ""
        )
    assert dband_tui.check(as_a_file.iloc[:6, :6], n=99).error.std() > 50


def test_the_library_is_small_and_smooths_what_was_published():
    assert Path(ROOT / "data" / "library.npz").stat().st_size < 1_000_000
    found, table = library(), dband_tui.load_table("segregation").to_frame()
    fit = pd.DataFrame(
        found.fits[found.references.names.index("Ruban segregation")], METALS, METALS
    )
    assert 0.003 < np.nanmedian((fit - table).abs()) < 0.03
