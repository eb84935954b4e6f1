"""A user's pw.x input with another structure in it. All else stays as they wrote it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from dband_tui.tables.files import real_path

_CARDS = (
    "ATOMIC_SPECIES|ATOMIC_POSITIONS|K_POINTS|ADDITIONAL_K_POINTS|CELL_PARAMETERS|CONSTRAINTS"
    "|OCCUPATIONS|ATOMIC_VELOCITIES|ATOMIC_FORCES|SOLVENTS|HUBBARD"
)
_CARD = re.compile(rf"^[ \t]*({_CARDS})\b(?![ \t]*=)", re.IGNORECASE | re.MULTILINE)
_OURS = ("ATOMIC_SPECIES", "ATOMIC_POSITIONS", "CELL_PARAMETERS")
_SYSTEM = re.compile(r"(^[ \t]*&system\b)(.*?)(?=^[ \t]*/|/[ \t]*$)", re.I | re.M | re.DOTALL)
_OF_THE_CELL = re.compile(
    r"(?<![\w%])(ibrav|nat|ntyp|celldm\s*\(\s*\d\s*\)|[abc]|cos[abc]{2})\s*=\s*[^\s,/]+[ \t]*,?",
    re.I,
)


def setting(text: str, name: str) -> str | None:
    bare = re.sub(r"^[ \t]*[!#].*", "", text, flags=re.MULTILINE)
    match = re.search(rf"""\b{name}\s*=\s*(?:'([^']*)'|"([^"]*)"|([^\s,/]+))""", bare, re.I)
    return next(filter(None, match.groups()), "") if match else None


def with_structure(text: str, slab: Any, template: Path, notes: list[str]) -> str:
    """`template` is the folder that the input's relative paths start from."""
    from ase.data import atomic_masses, atomic_numbers

    species = list(dict.fromkeys(slab.get_chemical_symbols()))
    namelists, *parts = _CARD.split(text)
    cards = list(zip(parts[::2], parts[1::2], strict=True))
    listed = "".join(body for name, body in cards if name.upper() == _OURS[0])
    pseudo_dir = template / Path(setting(namelists, "pseudo_dir") or ".").expanduser()
    files = {element: _pseudopotential(element, listed, pseudo_dir, notes) for element in species}

    def new_system(match: re.Match[str]) -> str:
        rest = re.sub(r"\n[ \t]*(?=\n)", "", _OF_THE_CELL.sub("", match[2]))
        return f"{match[1]}\n   ibrav = 0, nat = {len(slab)}, ntyp = {len(species)}{rest}"

    namelists = _with_lasting_pseudo_dir(_SYSTEM.sub(new_system, namelists, 1), pseudo_dir)
    fixed = set(slab.constraints[0].index)
    lines = [
        namelists.rstrip(),
        "ATOMIC_SPECIES",
        *(f"{e} {atomic_masses[atomic_numbers[e]]:.3f} {files[e]}" for e in species),
        "CELL_PARAMETERS angstrom",
        *(_vector(vector) for vector in slab.cell),
        "ATOMIC_POSITIONS angstrom",
        *(f"{a.symbol:<2} {_vector(a.position)}{' 0 0 0' * (a.index in fixed)}" for a in slab),
        *((name + body).rstrip() for name, body in cards if name.upper() not in _OURS),
    ]
    return "\n".join(lines) + "\n"


def _pseudopotential(element: str, listed: str, folder: Path, notes: list[str]) -> str:
    """The file that the template names for this element, or else the one in its pseudo_dir."""
    if match := re.search(rf"^\s*{element}\s+\S+\s+(\S+)", listed, re.MULTILINE):
        return match[1]
    names = []
    with suppress(OSError):
        pattern = re.compile(rf"{element}([._-].*)?\.upf", re.IGNORECASE)
        names = sorted(path.name for path in folder.iterdir() if pattern.fullmatch(path.name))
    chosen = names[0] if names else f"{element}.UPF"
    if len(names) != 1:
        found = "several pseudopotentials" if names else "no pseudopotential"
        notes.append(
            f"pseudo_dir has {found} for {element}, so the inputs name {chosen}: "
            "list the right one under the template's ATOMIC_SPECIES"
        )
    return chosen


def _with_lasting_pseudo_dir(namelists: str, pseudo_dir: Path) -> str:
    """A path such as ../pseudo would lead elsewhere from a run's folder."""
    given = setting(namelists, "pseudo_dir") or ""
    if not (given.startswith("..") and pseudo_dir.is_dir()):
        return namelists
    pattern = rf"""(pseudo_dir\s*=\s*['"]){re.escape(given)}"""
    return re.sub(pattern, lambda m: f"{m[1]}{real_path(pseudo_dir)}", namelists, flags=re.I)


def _vector(numbers: Any) -> str:
    return " ".join(f"{number:z14.8f}" for number in numbers)
