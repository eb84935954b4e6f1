import gzip
import shutil
from pathlib import Path

import pytest

import dband_tui
from tests.places import QE_RUNS

GUEST = "run/s.pdos_atm#3(Pt)_wfc#2(d)"


@pytest.fixture(autouse=True)
def run(state_home):
    shutil.copytree(QE_RUNS / "overlayer", "run")


def collected():
    return dband_tui.collect("run", jobs=1).iloc[0]


def edit(path, old, new, to=None):
    text = Path(path).read_text()
    assert old in text
    Path(to or path).write_text(text.replace(old, new))


def test_real_runs_give_their_cells_and_moments():
    rows = dband_tui.collect(QE_RUNS, jobs=2)
    assert rows[["host", "guest", "structure"]].to_numpy().tolist() == [
        ["Cu", "Cu", "clean"],
        ["Cu", "Pt", "impurity"],
        ["Cu", "Pt", "overlayer"],
    ]
    expected = [-2.371, 1.144, 0.970, -2.742, 2.001, 0.917, -2.707, 2.605, 0.900]
    assert rows[["center", "width", "filling"]].to_numpy().ravel() == pytest.approx(
        expected, abs=0.001
    )


def test_file_names_do_not_matter_and_one_log_may_hold_both_programs():
    log = "loading modules\n" + Path("run/pw.out").read_text() + Path("run/proj.out").read_text()
    for path in list(Path("run").iterdir()):
        if "pdos" in path.name:
            path.with_name(f"x{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    Path("run/slurm-7").write_text(log)
    assert collected().center == pytest.approx(-2.707, abs=0.001)


def another_step(name, time):
    edit("run/pw.out", "15:53:20", time, name)
    edit(name, "7.7209", "7.8209")
    edit(name, "End of self-consistent calculation", "Band Structure Calculation")


def test_the_fermi_level_is_that_of_the_run_that_fed_projwfc():
    another_step("run/a-later-one.out", "15:59:00")
    assert collected().center == pytest.approx(-2.707, abs=0.001)
    another_step("run/nscf.out", "15:53:41")
    assert collected().center == pytest.approx(-2.807, abs=0.01)


def test_the_xml_stands_in_for_a_missing_output():
    Path("run/pw.out").unlink()
    assert "no output or XML" in collected().note
    atoms = "".join(
        f'<atom name="{name}">0 0 {z}</atom>' for name, z in (("Cu", 8), ("Cu1", 12), ("Pt", 16))
    )
    Path("run/out/s.save").mkdir(parents=True)
    Path("run/out/s.save/data-file-schema.xml").write_text(
        '<qes:espresso xmlns:qes="qes"><general_info><created DATE=" 2Jan2027" TIME="15:53:40"/>'
        "</general_info><input><control_variables><calculation>scf</calculation>"
        f"</control_variables></input><output><atomic_structure><atomic_positions>{atoms}"
        "</atomic_positions><cell><a1>4.85 0 0</a1><a2>2.42 4.2 0</a2><a3>0 0 24</a3></cell>"
        "</atomic_structure><band_structure><fermi_energy>0.283738</fermi_energy></band_structure>"
        "</output></qes:espresso>"
    )
    assert (collected().guest, round(collected().center, 2)) == ("Pt", -2.71)


def test_spins_and_shells_are_summed():
    before = dband_tui.dos("run", atoms=[3]).iloc[0]
    rows = [line.split() for line in Path(GUEST).read_text().splitlines()[1:]]
    both = "".join(f"{energy} {value} {value} 9 9\n" for energy, value in rows)
    Path(GUEST.replace("#2(d)", "#7(d_j2.5)")).write_text(
        f"# E ldosup(E) ldosdw(E) pdosup pdosdw\n{both}"
    )
    after = dband_tui.dos("run", atoms=[3]).iloc[0]
    assert (after.center, after.states) == pytest.approx((before.center, 3 * before.states))


def remove(pattern):
    for path in Path("run").glob(pattern):
        path.unlink()


def thinned():
    for path in Path("run").glob("*pdos*"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[::6]))


FAULTS = {
    "unfinished": ("pending", lambda: edit("run/pw.out", "JOB DONE", "")),
    "wait for the job": ("pending", lambda: edit("run/proj.out", "JOB DONE", "")),
    "now run projwfc.x": ("pending", lambda: (remove("*pdos*"), remove("proj.out"))),
    "not started": ("pending", lambda: (remove("*pdos*"), remove("*.out"))),
    "has run again": ("pending", lambda: edit("run/pw.out", "15:53:20", "16:00:00")),
    "did not converge": (
        "skipped",
        lambda: edit("run/pw.out", "has been achieved", "NOT achieved"),
    ),
    "no single Fermi level": ("skipped", lambda: edit("run/pw.out", "Fermi energy is", "")),
    "is cut off": ("skipped", lambda: Path(GUEST).write_text(Path(GUEST).read_text()[:3000])),
    "atom 3 has no pdos_atm": ("skipped", lambda: Path(GUEST).unlink()),
    "of another structure": ("skipped", lambda: Path(GUEST).rename(GUEST.replace("Pt", "Pd"))),
    "too coarse": ("skipped", thinned),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_run_with_a_fault_tells_its_cell_and_what_to_do(reason):
    status, spoil = FAULTS[reason]
    spoil()
    row = collected()
    assert (row.status, row.host, row.guest) == (status, "Cu", "Pt")
    assert reason in row.note and row[["center", "width", "filling"]].isna().all()
