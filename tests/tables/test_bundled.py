import math

import numpy as np
import pytest

from dband_tui import InputError, load_table
from dband_tui.tables.bundled import read_data
from dband_tui.tables.descriptors import ALL, descriptor_names, paper_properties, properties
from dband_tui.tables.metals import METALS


@pytest.mark.parametrize("name", ["impurity", "overlayer"])
def test_guest_site_tables_move_each_shift_to_the_guest(name):
    printed, moved = load_table(f"paper-{name}").values, load_table(name).values
    for (host, guest), value in moved.items():
        shift = printed[host, guest] - printed[host, host]
        assert value == pytest.approx(printed[guest, guest] + shift)


def test_the_misprint_is_kept_as_printed_and_unknown_at_the_guest_site():
    printed, moved = load_table("paper-overlayer").values, load_table("overlayer").values
    assert printed["Ni", "Fe"] == -0.33
    assert printed.keys() - moved.keys() == {("Ni", "Fe")}


def test_the_shift_tables_correlate_as_the_paper_says():
    shifts = []
    for name in ("paper-impurity", "paper-overlayer"):
        printed = load_table(name).to_frame().to_numpy()
        clean = np.diag(printed)
        shifts.append((printed - clean[:, None] + np.diag(clean)).ravel())
    assert round(np.corrcoef(*shifts)[0, 1], 3) == 0.948


def test_the_one_descriptor_table_has_the_papers_values_for_its_metals():
    assert properties()["Ru"]["Hfus"] == 381.8
    assert all(properties()[metal] == row for metal, row in paper_properties().items())


def test_segregation_has_24_metals_and_none_segregates_in_itself():
    table = load_table("segregation")
    assert (len(table.values), table.quantity.caption) == (576, "segregation energy (eV)")
    assert (table.values["Rh", "Pt"], table.values["Pt", "Pt"]) == (-0.27, 0)


def test_all_36_metals_are_described_and_radii_are_in_bohr():
    exported = read_data("descriptors-mendeleev.csv")
    assert tuple(exported) == METALS
    assert all(math.isfinite(value) for metal in exported.values() for value in metal.values())
    assert all(abs(exported[m]["R"] - row["R"]) < 0.04 for m, row in paper_properties().items())


def test_the_named_descriptor_sets_depend_on_the_table():
    assert descriptor_names("all", load_table("impurity")) == ALL
    assert descriptor_names("top4", load_table("impurity"))[1] == "host_rho"
    assert descriptor_names("top4", load_table("paper-overlayer"))[1] == "host_R"
    assert descriptor_names("HOST_g, guest_R", load_table("impurity")) == ("host_G", "guest_R")
    with pytest.raises(InputError, match="host_X"):
        descriptor_names("host_X", load_table("impurity"))
