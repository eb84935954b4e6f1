"""Settings in a template that would make its runs useless to `collect`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from dband_tui.dft.espresso.pw_input import setting
from dband_tui.dft.espresso.reader import is_pw_input
from dband_tui.dft.template import Template
from dband_tui.dft.vasp import settings as vasp
from dband_tui.errors import InputError
from dband_tui.tables.numbers import parse_number


def pitfalls(template: Template) -> Iterator[str]:
    texts = {file.name: file.text for file in template.files}
    incars = {name: vasp.in_text(text) for name, text in texts.items() if "INCAR" in name}
    pw_inputs = {name: text for name, text in texts.items() if is_pw_input(text)}
    if incars:
        # Of a relaxation's INCAR and a static run's, only the one that gives the DOS matters.
        name = max(incars, key=lambda each: vasp.whole_number(incars[each], "LORBIT", 0))
        yield from (f"{name} {fault}" for fault in _of_incar(incars[name]))
    for name, text in pw_inputs.items():
        yield from (f"{name} {fault}" for fault in _of_pw_input(text))
    if pw_inputs:
        yield from _of_projwfc("\n".join(texts.values()))
    if not (incars or pw_inputs):
        yield "the template has neither an INCAR nor a pw.x input"


def _of_incar(settings: vasp.Settings) -> Iterator[str]:
    if vasp.whole_number(settings, "LORBIT", 0) < 10 and "RWIGS" not in settings:
        yield "gives no projected DOS: set LORBIT = 11"
    points = vasp.whole_number(settings, "NEDOS", 301)
    low, high = _number(settings.get("EMIN")), _number(settings.get("EMAX"))
    step = ((high - low) if low is not None and high is not None else 30) / max(points, 1)
    smearing = _number(settings.get("SIGMA")) or 0.2
    if vasp.whole_number(settings, "ISMEAR", 1) > -4 and step > 2 * smearing:
        yield f"has NEDOS = {points}, too coarse for SIGMA = {smearing:g}: raise NEDOS"
    if low is not None and high is not None and high - low < 15:
        yield "has EMIN and EMAX closer than the window's 15 eV: widen them"
    if vasp.whole_number(settings, "NSW", 0) > 1 and vasp.whole_number(settings, "IBRION", 0) == 0:
        yield "asks for molecular dynamics: set IBRION = 2 to relax, or NSW = 0"
    if "MAGMOM" in settings:
        yield "has MAGMOM, which needs a number for each atom of these slabs, the host's first"


def _of_pw_input(text: str) -> Iterator[str]:
    if (setting(text, "occupations") or "fixed").lower() in ("fixed", "from_input"):
        yield "gives a metal no Fermi level: set occupations = 'smearing'"
    if setting(text, "tot_magnetization") is not None:
        yield "gives two Fermi levels: take out tot_magnetization"
    if (setting(text, "disk_io") or "").lower() in ("none", "nowf", "minimal"):
        yield "keeps no wavefunctions for projwfc.x: take out disk_io"
    where = f"{setting(text, 'outdir') or '.'}/{setting(text, 'prefix')}"
    if where.startswith(("/", "..", "~")) and not ("{host}" in where and "{guest}" in where):
        yield "has an outdir that all the runs would share: make it ./out"


def _of_projwfc(texts: str) -> Iterator[str]:
    if not (match := re.search(r"&projwfc\b.*", texts, re.IGNORECASE | re.DOTALL)):
        yield "the template has no projwfc.x input, and without one a run has no projected DOS"
        return
    if (_number(setting(match[0], "DeltaE")) or 0) > 0.25:
        yield "projwfc.x's DeltaE is too coarse: make it 0.25 or less"
    if "t" in (setting(match[0], "kresolveddos") or "").lower():
        yield "projwfc.x's kresolveddos gives files that collect does not read: take it out"


def _number(text: str | None) -> float | None:
    with suppress(InputError):
        return parse_number(text or "")
    return None
