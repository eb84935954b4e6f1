"""The nine properties that describe a metal, and the named sets of them."""

from functools import cache

from dband_tui.errors import InputError, quoted
from dband_tui.tables.bundled import read_data
from dband_tui.tables.table import Table

PROPERTIES = {
    "G": "group",
    "R": "Wigner-Seitz radius",
    "AN": "atomic number",
    "AM": "atomic mass",
    "P": "period",
    "EN": "electronegativity",
    "IE": "ionization energy",
    "Hfus": "enthalpy of fusion",
    "rho": "density",
}
ALL = tuple(f"{side}_{name}" for side in ("host", "guest") for name in PROPERTIES)

# The paper's rankings, most important first.
_IMPURITY = ("host_G", "host_rho", "guest_Hfus", "guest_IE", "host_Hfus", "host_IE")
_OVERLAYER = ("host_G", "host_R", "guest_Hfus", "host_rho", "guest_IE", "guest_rho")


def paper_properties() -> dict[str, dict[str, float]]:
    return read_data("table3-descriptors.csv")


@cache
def properties() -> dict[str, dict[str, float]]:
    """For all 36 metals, with the values of the paper's Table 3 for its 11."""
    return read_data("descriptors-mendeleev.csv") | paper_properties()


def descriptor_names(choice: str, table: Table) -> tuple[str, ...]:
    """The descriptors meant by `all`, `top6`, `top4` or a list."""
    ranking = _OVERLAYER if table.bundled and table.structure == "overlayer" else _IMPURITY
    named = {"all": ALL, "top6": ranking, "top4": ranking[:4]}
    named.update({name.lower(): (name,) for name in ALL})
    chosen: list[str] = []
    for word in choice.replace(",", " ").split() or [choice]:
        if word.lower() not in named:
            raise InputError(
                f"unknown descriptor {quoted(word)}: use all, top6, top4, or host_ or guest_ "
                f"with one of {', '.join(PROPERTIES)}"
            )
        chosen += named[word.lower()]
    return tuple(dict.fromkeys(chosen))
