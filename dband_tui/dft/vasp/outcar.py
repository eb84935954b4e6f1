"""OUTCAR: the settings at its start, and how the run ended."""

import re
from dataclasses import dataclass
from pathlib import Path

from dband_tui.dft.run import reading
from dband_tui.dft.streams import Scanner, head, locate, open_file
from dband_tui.dft.vasp.settings import Settings, in_text

_SETTINGS_WITHIN = 4 << 20
_ITERATION, _FERMI = b"- Iteration", b"E-fermi"
_FINISHED, _AT_REST = b"General timing and accounting", b"reached required accuracy"


@dataclass(frozen=True)
class Outcar:
    settings: Settings
    titles: list[tuple[str, str]]
    finished: bool
    electronic_steps: int
    ions_at_rest: bool
    fermi: float | None


def potcar_titles(text: str) -> list[tuple[str, str]]:
    """The family and the element of each potential, in a POTCAR or in an OUTCAR."""
    return re.findall(r"TITEL\s*=\s*(\S+)\s+([A-Z][a-z]?)", text)


def read_outcar(path: Path) -> Outcar:
    with reading(path):
        start = head(path, _SETTINGS_WITHIN).partition(_ITERATION.decode())[0]
        if "\0" in start:
            raise ValueError("binary")
        with open_file(path) as file:
            found = locate(file, _ITERATION, _FERMI, _FINISHED, _AT_REST)
            scanner, lines = Scanner(file), {_ITERATION: b"", _FERMI: b""}
            last = sorted((found[marker][-1], marker) for marker in lines if found[marker])
            for offset, marker in last if found[_FINISHED] else ():
                scanner.go_to(offset)
                lines[marker] = scanner.read_to(b"\n")
    steps = re.search(rb"\(\s*(\d+)\)", lines[_ITERATION])
    fermi = re.search(rb"-?\d+\.\d+", lines[_FERMI])
    # Each potential has an ENMAX of its own, which is not the run's cutoff.
    settings = {name: value for name, value in in_text(start).items() if name != "ENMAX"}
    return Outcar(
        settings,
        potcar_titles(start),
        bool(found[_FINISHED]),
        int(steps[1]) if steps else 0,
        bool(found[_AT_REST]),
        float(fermi[0]) if fermi else None,
    )
