from pathlib import Path

import pytest

import dband_tui
from dband_tui import InputError, Table, load_table
from dband_tui.tables.masks import parse_cells, random_cells, share_of
from dband_tui.tables.numbers import parse_number
from dband_tui.tables.scale import Scale

CELL = ("Fe", "Co")


def test_a_share_is_rounded_down():
    assert [share_of(121, fraction) for fraction in (0.25, 0.5, 0.75)] == [30, 60, 90]
    assert share_of(100, 0.29) == 29


def test_a_random_mask_depends_on_the_seed_and_not_on_the_order(masked):
    cells = list(masked.table.values)
    assert random_cells(cells, 0.25, 1) == random_cells(cells[::-1], 0.25, 1)
    assert random_cells(cells, 0.25, 1) != random_cells(cells, 0.25, 2)


def test_masks_take_pairs_rows_and_columns(masked):
    assert len(parse_cells("Fe:Co, pt:*,*:gold", masked.table)) == 1 + 11 + 11 - 1
    assert parse_cells([CELL, "Ni:Cu"], masked.table) == [CELL, ("Ni", "Cu")]


@pytest.mark.parametrize("mask", ["Fe", "Fe:Xx", "Zn:Fe"])
def test_a_bad_mask_is_named(masked, mask):
    with pytest.raises(InputError, match=r"'Fe'|Xx|Zn"):
        parse_cells(mask, masked.table)


def test_an_edit_unmasks_and_masking_hides_the_edit(masked):
    edited = masked.with_mask([CELL]).with_edits({CELL: -9.0})
    assert (edited.states()[CELL], edited.known[CELL]) == ("edited", -9.0)
    hidden = edited.with_toggled([CELL])
    assert hidden.states()[CELL] == "masked"
    assert CELL not in hidden.known
    assert hidden.with_toggled([CELL]).with_restored([CELL]) == masked.with_mask([])


def test_a_gap_cannot_be_masked(masked):
    assert masked.with_edits({CELL: None}).with_toggled([CELL]).states()[CELL] == "unknown"


@pytest.mark.parametrize("text", ["-1.5", "−1.5", "-1,5", " – 1.50 eV", "-15e-1", "-0.15D+01"])
def test_numbers_as_people_type_them(text):
    assert parse_number(text) == -1.5


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "1.2.3", "abc", "--1"])
def test_what_is_not_a_finite_number_is_refused(text):
    with pytest.raises(InputError):
        parse_number(text)


def scale_of(grid):
    return Scale.of(load_table(grid))


def test_error_bands_follow_the_unit(grid):
    assert scale_of(grid) == Scale(0.1, 2)
    assert scale_of(1000 * grid) == Scale(100, 0)
    assert [Scale().band(error) for error in (0.09, -0.1, 0.25)] == [0, 1, 2]


@pytest.mark.parametrize("mask", [None, "Rh:Pt"])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_one_wild_value_changes_neither_decimals_nor_bands(grid, mask, unit):
    def first_row(table):
        dband_tui.predict(table, mask=mask, model="ols", output="t.txt", content="grid", force=True)
        return Path("t.txt").read_text().splitlines()[1].split()

    clean, spoilt = unit * grid, unit * grid
    spoilt.loc["Rh", "Pt"] *= 100
    assert scale_of(spoilt) == scale_of(clean)
    assert first_row(spoilt) == first_row(clean)


@pytest.mark.parametrize(
    ("hosts", "rows", "message"),
    [
        (("Fe",), ((float("nan"),),), "Fe:Co is nan"),
        (("Fe",), (("1",),), "finite number"),
        (("Mg",), ((1.0,),), "'Mg' is not"),
        (("Fe", "Fe"), ((1.0,), (2.0,)), "named once"),
        (("Fe", "Ni"), ((1.0,),), "a row for each host"),
    ],
)
def test_a_table_that_is_built_wrongly_says_how(hosts, rows, message):
    with pytest.raises(InputError, match=message):
        Table(hosts, ("Co",), rows)


def test_a_pending_cell_stays_so_until_it_has_a_value(masked):
    waiting = masked.with_edits({CELL: None}).with_pending([CELL])
    assert waiting.states()[CELL] == "pending"
    assert not waiting.with_edits({CELL: -1.0}).pending
    assert waiting.swapped().pending == {("Co", "Fe")}
