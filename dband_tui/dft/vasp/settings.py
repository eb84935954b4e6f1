"""What a run's settings say of its method, and of whether it converged."""

import re

from dband_tui.dft.run import Run, Unusable
from dband_tui.tables.measurement import Method

Settings = dict[str, str]

NO_PROJECTIONS = "it has no projected DOS: set LORBIT = 11 and run it again"

_GGAS = {"PE": "PBE", "RP": "RPBE", "RE": "revPBE", "PS": "PBEsol", "91": "PW91", "CA": "LDA"}
_POTENTIALS = {"PAW_PBE": "PBE", "PAW_RPBE": "RPBE", "PAW_GGA": "PW91", "PAW": "LDA"}
_ADDITIONS = {"LHFCALC": "hybrid", "LDAU": "U", "LUSE_VDW": "vdW-DF", "LSORBIT": "spin-orbit"}
_RELAXING = (1, 2, 3)  # values of IBRION


def in_text(text: str) -> Settings:
    """Of an INCAR or of the start of an OUTCAR."""
    bare = re.sub(r"[#!].*", "", text)
    return {name.upper(): value for name, value in re.findall(r"\b(\w+) *= *([^\s;]+)", bare)}


def is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "").lstrip(".")[:1].upper() == "T"


def whole_number(settings: Settings, name: str, default: int) -> int:
    return int(match[0]) if (match := re.match(r"-?\d+", settings.get(name, ""))) else default


def method_of(settings: Settings, potential: str) -> Method:
    """`potential` is the first word of a POTCAR's title, which sets the default functional."""
    gga, meta = (settings.get(name, "").upper().strip("-") for name in ("GGA", "METAGGA"))
    base = meta if meta not in ("", "F", "NONE", "T") else _GGAS.get(gga, gga)
    base = base or _POTENTIALS.get(potential, "")
    additions = [addition for name, addition in _ADDITIONS.items() if is_on(settings, name)]
    if "LDAUTYPE" in settings and "U" not in additions and "LDAU" not in settings:
        additions.append("U")  # an OUTCAR names only the type
    cutoff = re.match(r"[\d.]+", settings.get("ENCUT") or settings.get("ENMAX", ""))
    functional = " + ".join([base, *sorted(additions)]) if base else ""
    return Method("VASP", functional, f"{float(cutoff[0]):.0f} eV" if cutoff else "")


def is_relaxation(settings: Settings) -> bool:
    return whole_number(settings, "NSW", 0) > 1 and whole_number(settings, "IBRION", 0) in _RELAXING


def judge(run: Run, settings: Settings, electronic_steps: int, ions_at_rest: bool) -> None:
    """Refuse a finished run that did not converge. The steps are those of its last ionic one."""
    most = whole_number(settings, "NELM", 60)
    if electronic_steps >= most > 1:
        raise Unusable(
            f"it did not converge in NELM = {most} steps: raise NELM, or change the mixing"
        )
    if whole_number(settings, "NSW", 0) > 1 and whole_number(settings, "IBRION", -1) == 0:
        raise Unusable("it is molecular dynamics: give a relaxation or a static run")
    if run.is_relaxation and not ions_at_rest:
        raise Unusable("the relaxation did not converge in NSW steps: go on from its CONTCAR")
