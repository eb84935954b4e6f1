"""Each option of the command line, once. Nothing heavy is imported, so --help is instant."""

import argparse
from dataclasses import dataclass, field
from typing import Any

from dband_tui.errors import InputError, quoted
from dband_tui.models.registry import MODELS
from dband_tui.tables.bundled import BUNDLED
from dband_tui.tables.measurement import KINDS
from dband_tui.tables.numbers import parse_number


@dataclass(frozen=True)
class Option:
    name: str
    metavar: str | tuple[str, ...] | None
    """None for a flag."""
    help: str
    more: dict[str, Any] = field(default_factory=dict)
    """For argparse."""

    def add_to(self, parser: argparse._ActionsContainer) -> None:
        how = {"action": "store_true"} if self.metavar is None else {"metavar": self.metavar}
        parser.add_argument(self.name, **{"help": self.help, **how, **self.more})


class _Named(argparse.Action):
    """Repeated NAME=VALUE options, gathered in a dict."""

    def __call__(self, parser: Any, found: Any, text: Any, option: str | None = None) -> None:
        name, equals, value = text.partition("=")
        if not (name and equals):
            parser.error(f"{option} takes {self.metavar}, not {quoted(text)}")
        given = vars(found).setdefault(self.dest, {})
        if given.setdefault(name.strip(), value.strip()) != value.strip():
            parser.error(f"{option} gives {quoted(name)} twice")


class _Joined(argparse.Action):
    """A list that may be given in several parts, gathered in one text."""

    def __call__(self, parser: Any, found: Any, words: Any, option: str | None = None) -> None:
        words = [words] if isinstance(words, str) else words
        setattr(found, self.dest, " ".join([getattr(found, self.dest, ""), *words]).strip())


def _number(text: str) -> float:
    try:
        return parse_number(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _share(text: str) -> float:
    return _number(text[:-1]) / 100 if text.endswith("%") else _number(text)


_WHOLE, _NUMBER, _LIST = {"type": int}, {"type": _number}, {"action": _Joined}

TABLE = Option(
    "table",
    "TABLE",
    f"a file (- for stdin), a workspace, a folder of runs, or {', '.join(BUNDLED)}",
)
KIND = Option("--structure", "KIND", f"the kind of surface: {', '.join(KINDS)}")
WINDOW = Option(
    "--window",
    ("LOW", "HIGH"),
    "in eV from the Fermi level (default: -10 5)",
    _NUMBER | {"nargs": 2},
)
JOBS = Option("--jobs", "N", "use at most N cores (default: the job's own)", _WHOLE)
TITLE = Option("--title", "TEXT", "of a figure or a table")
LABEL = Option("--label", "TEXT", "of the quantity, with its unit, as in 'E_CO (eV)'")
TUNE = Option("--tune", None, "run the paper's grid search for GBR")
SEED = Option("--seed", "N", "for masks and splits (default: 0)", _WHOLE)
FORCE = Option("--force", None, "replace files that exist")
FORMAT = Option("--format", "table|csv|json", "of stdout", {"choices": ("table", "csv", "json")})

READING = (
    Option("--value", "NAME", "which column, or which quantity"),
    Option("--where", "NAME=VALUE", "which rows; may be repeated", {"action": _Named}),
    Option("--structure", "NAME", "which structure, sheet or kind of runs"),
    Option("--swap", None, "read the hosts as guests, and the guests as hosts"),
    Option("--symmetric", None, "whether A:B is B:A", {"action": argparse.BooleanOptionalAction}),
    Option("--shifts", None, "pairs are shifts from the guest's clean value"),
)
INTEREST = (
    Option("--hosts", "LIST", "the hosts of interest, as in Cu,Ag,Au", _LIST),
    Option("--guests", "LIST", "the guests of interest", _LIST),
)
MASKS = (
    Option("--mask", "PAIRS", "hide cells, as in 'Fe:Co,Pt:*,*:Au'", {"action": "append"}),
    Option("--mask-fraction", "F", "hide this share of the cells", {"type": _share}),
)
MODEL = (
    Option("--model", "NAME", ", ".join(MODELS)),
    Option("--descriptors", "LIST", "all, top6, top4, or a list such as host_G,guest_R"),
    Option("--prior", "auto|none|TABLE", "what pair-gp learns from (default: auto, the library)"),
    Option("--prior-structure", "NAME", "which structure or sheet of the prior"),
    TUNE,
    SEED,
)
GOAL = (
    Option("--target", "X", "the value wanted", _NUMBER),
    Option("--tolerance", "X", "how near counts (0.1 for d-band centers)", _NUMBER),
    Option("--relative-to", "PAIR", "the target is a shift from this cell, such as Pt:Pt"),
    Option("--require", "RULE", "such as 'segregation<0'; may be repeated", {"action": "append"}),
    Option("--with", "NAME=TABLE", "a table for the rules", {"action": _Named, "dest": "with_"}),
)
SPLITS = (
    Option("--repeats", "N", "the number of splits (default: 100)", _WHOLE),
    Option("--scheduler", "ADDRESS", "run the splits on this Dask cluster"),
)
SHARES = (
    Option(
        "--test-fraction",
        "F",
        "the share held out (default: 0.25 0.5 0.75)",
        {"type": _share, "action": "extend", "nargs": "+"},
    ),
    Option("--split", "random|host|guest", "or hold out each metal in turn"),
)
SLAB = (
    Option("--cells", "PAIRS", "these cells, and not those suggested", {"action": "append"}),
    Option("--template", "DIR", "your inputs and job script, with {host} and {guest} in them"),
    Option(
        "--size",
        "AxBxLAYERS",
        "(default: 3x3x4 for an impurity, else 1x1x4)",
        _LIST | {"nargs": "+"},
    ),
    Option("--vacuum", "X", "between a slab and its image, in Å (default: 15)", _NUMBER),
    Option(
        "--lattice-constant", "HOST=X", "in Å (default: that of your runs, or else measured)", _LIST
    ),
)


def count_option(default: str) -> Option:
    return Option("-n", "N", f"how many cells (default: {default})", _WHOLE)


def output_options(figures: bool) -> tuple[Option, ...]:
    endings = ".csv, .json, .xlsx, .tex, .md, .txt" + (", .png, .svg, .pdf" if figures else "")
    return FORMAT, Option("--output", "FILE", f"write to {endings}"), FORCE, JOBS
