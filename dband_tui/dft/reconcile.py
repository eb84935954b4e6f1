"""Runs beside each other: two for one cell, and methods that differ."""

from collections import Counter, defaultdict
from dataclasses import asdict, replace

from dband_tui.dft.records import RunRow, Status, joined
from dband_tui.errors import listed
from dband_tui.tables.measurement import CLEAN, Method

SAME_CENTER = 0.02  # eV
_SAME_HEIGHT = 0.25  # Å


def reconciled(rows: list[RunRow]) -> list[RunRow]:
    """At most one run of a cell and kind stays `ok`. Values are never averaged."""
    by_cell: dict[object, list[RunRow]] = defaultdict(list)
    for row in rows:
        if row.status == Status.OK:
            by_cell[row.cell, row.structure].append(row)
    settled = {row.path: row for rivals in by_cell.values() for row in _settled(rivals)}
    return _with_method_notes([settled.get(row.path, row) for row in rows])


def differences(method: Method, others: list[Method]) -> str:
    """The parts in which this is not what most are. A part that is not known differs from none."""
    found = []
    for part, ours in asdict(method).items():
        counts = Counter(filter(None, (getattr(other, part) for other in others)))
        usual = [value for value in counts if value != ours and counts[value] >= counts[ours]]
        if ours and usual:
            found.append(f"{part} ({ours}, not {max(usual, key=counts.__getitem__)})")
    return f"differs from other runs in {' and '.join(found)}" if found else ""


def skipped(row: RunRow, reason: str) -> RunRow:
    return replace(row, status=Status.SKIPPED, center=None, width=None, filling=None, note=reason)


def _settled(rivals: list[RunRow]) -> list[RunRow]:
    if len(rivals) == 1:
        return rivals
    statics = [row for row in rivals if not row.is_relaxation]
    settled, left = [], []
    for row in rivals:
        followers = (each for each in statics if row.is_relaxation and _follows(each, row))
        if static := next(followers, None):
            settled.append(skipped(row, f"the static run {static.path} is used for this cell"))
        else:
            left.append(row)
    centers = [row.center or 0 for row in left]
    if max(centers) - min(centers) <= SAME_CENTER:
        first, *rest = left
        return [*settled, first, *(skipped(row, f"it agrees with {first.path}") for row in rest)]
    values = listed((f"{row.path} gives {row.center:.2f}" for row in left), 4)
    methods = [row.source.method for row in left if row.source]
    for row, method in zip(left, methods, strict=True):
        reason = f"runs of this cell disagree ({values}): move away all but one"
        settled.append(skipped(row, joined(reason, differences(method, methods[:4]))))
    return settled


def _follows(static: RunRow, relaxation: RunRow) -> bool:
    """Whether it has the geometry that the relaxation ended with, either way up."""
    if len(static.heights) != len(relaxation.heights):
        return False
    flipped = [-height for height in reversed(static.heights)]
    return any(
        all(abs(a - b) < _SAME_HEIGHT for a, b in zip(heights, relaxation.heights, strict=True))
        for heights in (static.heights, flipped)
    )


def _with_method_notes(rows: list[RunRow]) -> list[RunRow]:
    """Each kind is a table of its own, which the clean metals belong to."""
    good = [
        (row.structure, row.source.method) for row in rows if row.status == Status.OK and row.source
    ]
    notes = {}
    for kind, method in set(good):
        peers = [other for its_kind, other in good if CLEAN in (kind, its_kind) or its_kind == kind]
        notes[kind, method] = differences(method, peers)
    noted = []
    for row in rows:
        if row.status == Status.OK and row.source:
            note = joined(notes[row.structure, row.source.method], row.note)
            row = replace(row, note=note, source=replace(row.source, note=note))
        noted.append(row)
    return noted
