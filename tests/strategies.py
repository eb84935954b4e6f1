from hypothesis import strategies as st

from dband_tui.tables.metals import METALS
from dband_tui.tables.table import Table
from dband_tui.tables.workspace import Workspace

metals = st.lists(st.sampled_from(METALS), min_size=1, max_size=5, unique=True)
values = st.none() | st.floats(-1e6, 1e6) | st.floats(-9, 9).map(lambda value: round(value, 3))


@st.composite
def tables(draw):
    hosts, guests = draw(metals), draw(metals)
    cells = {(host, guest): draw(values) for host in hosts for guest in guests}
    return Table.of(hosts, guests, cells, name=draw(st.text()), title=draw(st.text()))


@st.composite
def workspaces(draw):
    table = draw(tables())
    cells = st.sampled_from(table.cells)
    workspace = Workspace.of(table).with_edits(draw(st.dictionaries(cells, values)))
    workspace = workspace.with_pending(draw(st.sets(cells)))
    workspace = workspace.with_random_mask(draw(st.floats(0, 1)), draw(st.integers(0, 999)))
    return workspace.with_settings(
        model=draw(st.sampled_from(["gbr", "pair-gp"])),
        descriptors=draw(st.sampled_from([None, "top4", "host_G,guest_R"])),
        tune=draw(st.booleans()),
        prior=draw(st.sampled_from(["auto", "none"]) | tables()),
    )
