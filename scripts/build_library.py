"""Write data/library.npz: `python -m scripts.build_library FOLDER`, with the published tables."""

import sys
from pathlib import Path

import numpy as np

from dband_tui.models.features import Features
from dband_tui.models.related import fitted_reference
from dband_tui.tables.metals import METALS
from scripts.published import published_tables

TARGET = Path(__file__).parent.parent / "data" / "library.npz"

# More references made chance matches likelier and helped no table, Mamun's included.
REFERENCES = (
    "TinNet overlayer (111)",
    "TinNet overlayer (100)",
    "TinNet 1/2 monolayer (111)",
    "TinNet 1/4 monolayer (111)",
    "TinNet 1/4 monolayer (100)",
    "TinNet subsurface (111)",
    "TinNet overlayer (111) widths",
    "Ruban segregation",
)
# Smooths over 3% of a table's spread: the library is to hold trends, and not the published numbers.
_LEAST_NOISE = 1e-3


def main(folder: Path) -> None:
    by_name = {table.name: table for table in published_tables(folder)}
    sources = {by_name[name].source for name in REFERENCES}
    siblings = [
        n for n, table in by_name.items() if table.source in sources and n not in REFERENCES
    ]
    names = [*REFERENCES, *siblings]
    values = np.array([by_name[name].grid.reindex(METALS, columns=METALS) for name in names])
    fitted = [
        fitted_reference(name, Features(METALS, METALS), grid, least_noise=_LEAST_NOISE)
        for name, grid in zip(names, values, strict=True)
    ]
    fits = np.concatenate([each.means for each in fitted]).astype(np.float16)
    doubts = {
        part: np.concatenate([getattr(each, part) for each in fitted[: len(REFERENCES)]])
        for part in ("host_doubt", "guest_doubt", "cell_doubt")
    }
    np.savez_compressed(
        TARGET,
        names=names,
        sources=[by_name[name].source for name in names],
        fits=fits,
        published=~np.isnan(values),
        misfits=np.nanmedian(np.abs(fits - values), axis=(1, 2)),
        **{part: doubt.astype(np.float32) for part, doubt in doubts.items()},
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
