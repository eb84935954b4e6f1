"""Predict the missing cells of a host/guest grid of d-band centers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dband_tui.version import __version__ as __version__

if TYPE_CHECKING:
    from dband_tui.api.campaign import screen, suggest
    from dband_tui.api.modelling import check, evaluate, importance, predict, reproduce
    from dband_tui.api.opening import load_table
    from dband_tui.api.running import figure
    from dband_tui.api.runs import collect, dos, new, prepare
    from dband_tui.errors import InputError
    from dband_tui.tables.table import Table

__all__ = [
    "InputError",
    "Table",
    "check",
    "collect",
    "dos",
    "evaluate",
    "figure",
    "importance",
    "load_table",
    "new",
    "predict",
    "prepare",
    "reproduce",
    "screen",
    "suggest",
]
_MODULES = {
    "errors": ("InputError",),
    "tables.table": ("Table",),
    "api.opening": ("load_table",),
    "api.running": ("figure",),
    "api.modelling": ("check", "evaluate", "importance", "predict", "reproduce"),
    "api.campaign": ("screen", "suggest"),
    "api.runs": ("collect", "dos", "new", "prepare"),
}


def __getattr__(name: str) -> Any:
    # On demand, so that --help and the first paint never wait for scikit-learn.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"dband_tui.{module}"), name)
    raise AttributeError(f"module 'dband_tui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
