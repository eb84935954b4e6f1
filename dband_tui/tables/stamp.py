"""What identifies a table and the programs that worked on it."""

import hashlib
from functools import cache, lru_cache

from dband_tui.tables.table import Table
from dband_tui.version import __version__


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import version  # the first paint need not wait for it

    return {"dband-tui": __version__, "scikit-learn": version("scikit-learn")}


@lru_cache(maxsize=2)
def table_hash(table: Table) -> str:
    """Of its values alone, so the same in any file format, order or name."""
    cells = sorted(table.values.items())
    lines = (f"{host},{guest},{value + 0.0!r}\n" for (host, guest), value in cells)
    return hashlib.sha256("".join(lines).encode()).hexdigest()
