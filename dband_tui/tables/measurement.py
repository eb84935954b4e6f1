"""A number, and where it came from."""

from dataclasses import dataclass
from enum import Enum

from dband_tui.errors import InputError, quoted

KINDS = ("impurity", "overlayer", "subsurface")
"""Of surface. A clean metal is the diagonal of each."""
CLEAN = "clean"


def parse_kind(text: str) -> str:
    if (kind := text.strip().lower()) not in KINDS:
        raise InputError(f"unknown structure {quoted(text)}: choose from {', '.join(KINDS)}")
    return kind


@dataclass(frozen=True)
class Method:
    """What makes two runs' numbers comparable. A part that the files do not tell is empty."""

    code: str = ""
    functional: str = ""
    cutoff: str = ""
    facet: str = ""
    coverage: str = ""


@dataclass(frozen=True)
class RunSource:
    path: str
    method: Method
    atoms: tuple[int, ...]
    """Those whose d band was averaged, counted from 1."""
    lattice_constant: float | None = None
    """The host's, in Å."""
    note: str = ""


class Plain(Enum):
    FILE = "file"
    """The dataset's own."""
    TYPED = "typed"


@dataclass(frozen=True, slots=True)
class Measurement:
    value: float
    source: Plain | RunSource = Plain.FILE
