"""Bringing the files of earlier releases up to the current format."""

from dband_tui.tables.bundled import BUNDLED
from dband_tui.tables.quantity import Quantity
from dband_tui.tables.saving.fields import Node, field


def from_format_1(old: Node) -> Node:
    dataset, settings = _dataset(field(old, "table", dict)), field(old, "settings", dict)
    (quantity,) = dataset["quantities"]
    prior = "auto" if settings.get("prior") is None else _dataset(field(settings, "prior", dict))
    return old | {
        "dataset": dataset,
        "quantity": quantity,
        "edits": {quantity: field(old, "edits", dict)},
        "pending": [],
        "runs": "",
        "settings": settings | {"prior": prior},
        "goal": {"quantity": "", "rules": [], "with": {}, "hosts": [], "guests": []},
    }


def _dataset(table: Node) -> Node:
    entry = BUNDLED.get(field(table, "name", str)) if field(table, "bundled", bool) else None
    quantity = entry.quantity if entry else Quantity.of(field(table, "quantity", str))
    rows = field(table, "hosts", dict)
    layer = {"label": quantity.label, "unit": quantity.unit, "rows": rows, "runs": {}}
    return table | {
        "structure": entry.structure if entry else "",
        "symmetric": False,
        "window": [-10, 5],
        "files": [],
        "hosts": list(rows),
        "quantities": {quantity.name: layer},
        "runs": {},
    }
