import os
import re
from pathlib import Path

import numpy as np
import pytest

import dband_tui
from dband_tui.dft import streams
from tests.made_up_runs import WIDTH, MadeUp

XML, TEXT = ("vasprun.xml",), ("DOSCAR", "CONTCAR", "OUTCAR")


def collected(folder="run", **options):
    return dband_tui.collect(folder, jobs=1, **options).iloc[0]


def edit(path, change):
    Path(path).write_text(change(Path(path).read_text()))


@pytest.mark.parametrize("files", [XML, TEXT])
@pytest.mark.parametrize("sets", [1, 2, 4])
@pytest.mark.parametrize("orbitals", [3, 4, 9, 16])
def test_every_layout_of_columns_gives_the_known_band(files, sets, orbitals):
    MadeUp(orbitals=orbitals, sets=sets, points=121).write("run", files, zipped=orbitals == 4)
    row = collected()
    assert (row.status, row.host, row.guest, row.structure, row.note) == (
        "ok",
        "Cu",
        "Pt",
        "overlayer",
        "",
    )
    assert (row.center, row.width, row.filling) == pytest.approx((-2.5, WIDTH, 0.999), abs=0.002)
    atoms = dband_tui.dos("run", atoms="4,1")
    assert atoms.element.tolist() == ["Pt", "Cu"]
    assert atoms.center.tolist() == pytest.approx([-2.5, -1.5], abs=0.002)
    assert atoms.states.tolist() == pytest.approx([10, 10], abs=0.01)


def test_markers_are_found_across_the_ends_of_chunks(monkeypatch):
    monkeypatch.setattr(streams, "_CHUNK", 7)
    MadeUp(points=61, orbitals=3).write("run")
    assert collected().center == pytest.approx(-2.5, abs=0.002)


def test_the_window_sets_what_is_integrated():
    MadeUp().write("run")
    assert collected(window=(-10, -2.5)).center == pytest.approx(-2.5 - 0.8 * WIDTH, abs=0.04)


def wrapped(text):
    return re.sub(
        r"(?m)^(.{71})(.+)$", lambda m: m[0] if "00000000" in m[0] else f"{m[1]}\n{m[2]}", text
    )


HARMLESS = {
    "wrapped rows": wrapped,
    "an exponent with no E": lambda text: re.sub(
        r" \d\.\d{4}E-(\d\d)", r" 0.1234-1\1", text, count=5
    ),
    "a spike at the first energy": lambda text: re.sub(
        r"(?m)^( +-12.000) .*", lambda m: m[1] + "  9.0000E+09" * (len(m[0].split()) - 1), text
    ),
    "asterisks outside the window": lambda text: re.sub(
        r"(?m)^( +10.000) .*", lambda m: m[1] + "*" * 12 * (len(m[0].split()) - 1), text
    ),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("oddity", HARMLESS)
def test_oddities_of_a_doscar_change_nothing(oddity):
    before = MadeUp().write("run", TEXT).joinpath("DOSCAR").read_bytes()
    edit("run/DOSCAR", HARMLESS[oddity])
    assert Path("run/DOSCAR").read_bytes() != before
    assert collected(window=(-20, 5)).center == pytest.approx(-2.5, abs=0.002)


@pytest.mark.parametrize(
    ("old", "new"),
    [("     0.3000     0.3000", "     0.3000***********"), ("\n", " "), ("\n", "\r\n")],
    ids=["s and p run together", "no line ends", "windows line ends"],
)
def test_oddities_of_a_vasprun_change_nothing(old, new):
    MadeUp(orbitals=16).write("run")
    edit("run/vasprun.xml", lambda text: text.replace(old, new))
    assert collected().center == pytest.approx(-2.5, abs=0.002)


@pytest.mark.parametrize("files", [XML, TEXT])
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"electronic_steps": 60}, "did not converge in NELM"),
        ({"settings": {"NSW": 3, "IBRION": 2}, "ionic_steps": 3}, "relaxation did not converge"),
        ({"settings": {"NSW": 3, "IBRION": 0}}, "molecular dynamics"),
        ({"center": -13}, "not in the window"),
    ],
)
def test_a_number_that_cannot_be_trusted_is_never_given(files, options, reason):
    MadeUp(**options).write("run", files)
    row = collected()
    assert (row.status, row.guest) == ("skipped", "Pt")
    assert np.isnan(row.center) and reason in row.note
    assert dband_tui.dos("run", atoms=[4]).center.isna().all()


@pytest.mark.parametrize(
    ("name", "change", "status", "reason"),
    [
        ("vasprun.xml", lambda text: text[:-20], "pending", "unfinished"),
        ("vasprun.xml", lambda text: text[:300], "pending", "unfinished"),
        ("vasprun.xml", lambda text: "", "pending", "unfinished"),
        ("vasprun.xml", lambda text: "\0\1\2" * 99, "skipped", "vasprun.xml is damaged"),
        (
            "vasprun.xml",
            lambda t: re.sub("(?s)<partial>.*</partial>", "", t),
            "skipped",
            "LORBIT = 11",
        ),
        ("vasprun.xml", lambda t: t.replace(" 2.0000 ", " 0.5000 "), "skipped", "too coarse"),
        ("OUTCAR", lambda text: text[:-70], "pending", "unfinished"),
        ("OUTCAR", lambda text: text.replace("1.5000", "2.1000"), "skipped", "different runs"),
        ("OUTCAR", lambda text: text.replace("Pt", "Pd"), "skipped", "mend the POTCAR"),
        ("DOSCAR", lambda text: text[:-5000], "skipped", "DOSCAR is cut off"),
        ("DOSCAR", lambda text: text[:-30], "skipped", "DOSCAR is cut off"),
        ("DOSCAR", lambda text: "\0" * 99, "skipped", "DOSCAR is damaged"),
        ("DOSCAR", lambda text: text.replace("4   1   0", "4   0   0"), "skipped", "LORBIT = 11"),
        ("DOSCAR", lambda text: re.sub(r"\d\.\d{4}E-01", "*" * 10, text), "skipped", "asterisks"),
        ("CONTCAR", lambda text: text[:200], "skipped", "CONTCAR is"),
    ],
)
def test_a_damaged_run_gets_a_reason_and_does_not_stop_the_rest(name, change, status, reason):
    MadeUp().write("runs/bad", XML if name in XML else TEXT)
    MadeUp().write("runs/good")
    edit(f"runs/bad/{name}", change)
    bad, good = dband_tui.collect("runs", jobs=1).itertuples()
    assert (bad.status, good.status) == (status, "ok")
    assert reason in bad.note and np.isnan(bad.center)


def test_a_gzip_that_is_cut_off_is_named():
    path = MadeUp().write("run", TEXT, zipped=True) / "DOSCAR.gz"
    os.truncate(path, path.stat().st_size // 2)
    assert "DOSCAR.gz is cut off" in collected().note


def test_a_doscar_alone_gives_a_value_with_a_note():
    MadeUp().write("run", ("DOSCAR", "POSCAR"))
    row = collected()
    assert row.status == "ok" and "nothing shows that it converged" in row.note


def test_17_columns_need_the_runs_settings():
    MadeUp(orbitals=4, sets=4).write("run", ("DOSCAR", "POSCAR"))
    assert "17 columns" in collected().note
    Path("run/INCAR").write_text("lsorbit = .true. ! on\n")
    assert collected().center == pytest.approx(-2.5, abs=0.002)


def test_a_vasp_4_poscar_takes_its_elements_from_other_files_and_never_from_its_comment():
    MadeUp().write("run", ("DOSCAR", "POSCAR"))
    lines = Path("run/POSCAR").read_text().splitlines(keepends=True)
    Path("run/POSCAR").write_text("".join(["Ag Au\n", *lines[1:5], *lines[6:]]))
    assert "names no elements" in collected().note
    MadeUp().write("run", ("OUTCAR",))
    assert (collected().host, collected().guest) == ("Cu", "Pt")


def test_a_doscar_of_another_run_is_not_mixed_with_the_xml():
    MadeUp().write("run")
    MadeUp(center=-4).write("run", ("DOSCAR",))
    edit("run/DOSCAR", lambda text: text.replace(" 1.50000000", " 2.50000000"))
    row = collected()
    assert row.center == pytest.approx(-2.5, abs=0.002) and "another run" in row.note


def test_bands_that_end_inside_the_window_give_a_value_with_a_note():
    MadeUp().write("run")
    row = collected(window=(-10, 12))
    assert row.status == "ok" and "bands end at +8.5 eV" in row.note
