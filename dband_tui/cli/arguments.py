"""The commands, and the options that each takes."""

import argparse
import re
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from dband_tui import __version__
from dband_tui.cli import options as each
from dband_tui.cli.options import Option, count_option, output_options
from dband_tui.errors import InputError
from dband_tui.export.write import CONTENTS
from dband_tui.tables.goal import BATCH

Options = tuple[Option, ...]


@dataclass(frozen=True)
class Command:
    summary: str
    own: Options
    table: Options = ()
    """The options of its table, if it takes one."""
    goal: Options = ()


_CELLS = (*each.READING, *each.INTEREST, *each.MASKS)
_FOLDER = Option("folder", "DIR", "the folder of runs")

COMMANDS = {
    "new": Command(
        "start an empty workspace",
        (
            Option("file", "FILE", "the workspace to write, such as campaign.json"),
            *(replace(option, more=option.more | {"required": True}) for option in each.INTEREST),
            each.KIND,
            Option("--symmetric", None, "A:B is B:A"),
            each.TITLE,
            each.LABEL,
        ),
    ),
    "suggest": Command(
        "say which cells to compute next", (count_option(str(BATCH)),), _CELLS, each.GOAL
    ),
    "prepare": Command(
        "write a DFT run's folder for each of those cells",
        (_FOLDER, count_option(str(BATCH)), *each.SLAB),
        _CELLS,
        each.GOAL,
    ),
    "collect": Command(
        "read the runs under a folder",
        (
            _FOLDER,
            Option("--into", "WORKSPACE", "merge them into this, or make it"),
            each.KIND,
            each.WINDOW,
            Option("--value", "NAME", "the workspace's quantity that takes the centers"),
        ),
    ),
    "check": Command(
        "list the known cells that the rest contradict",
        (count_option("those that are contradicted"),),
        _CELLS,
    ),
    "screen": Command(
        "rank the cells by their chance of meeting a goal",
        (count_option("all"),),
        _CELLS,
        each.GOAL,
    ),
    "predict": Command(
        "predict the masked and the unknown cells",
        (
            Option(
                "--content",
                "|".join(CONTENTS["predict"][:4]),
                "what to write",
                {"choices": CONTENTS["predict"]},
            ),
            Option("--against", "NAME", "plot the quantity against this one, or a bundled table"),
            Option(
                "--no-intervals",
                None,
                "leave them out",
                {"dest": "intervals", "action": "store_false"},
            ),
        ),
        _CELLS,
    ),
    "dos": Command(
        "give the d band of each metal atom of a run",
        (
            Option("run", "RUN", "a run's folder"),
            Option("--atoms", "LIST", "these atoms, counted from 1, as in 1,5"),
            each.WINDOW,
            each.TITLE,
        ),
    ),
    "evaluate": Command(
        "cross-validate a model, several with commas, or all",
        (*each.SHARES, *each.SPLITS),
        each.READING,
    ),
    "importance": Command("rank the descriptors", (), _CELLS),
    "reproduce": Command(
        "recompute every number in the paper",
        (
            Option("--out", "DIR", "also write Table 4 and Figs. 1 to 8 here"),
            each.TUNE,
            each.SEED,
            *each.SPLITS,
        ),
    ),
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        # An option that is not given stays out of the result, and its default is set in one place.
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        self._negative_number_matcher = re.compile(r"-[.,]?\d")  # so that -2,1 is no option

    def add_groups(self, own: Options, **groups: Options) -> None:
        for option in own:
            option.add_to(self)
        positionals = (option.metavar for option in own if not option.name.startswith("-"))
        self.usage = " ".join([self.prog, *map(str, positionals), "[options]"])
        for title, options in groups.items():
            group = self.add_argument_group(title)
            for option in options:
                option.add_to(group)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse_arguments(arguments: list[str]) -> tuple[str | None, dict[str, Any]]:
    """The command, or None for the app, and the options that were given."""
    if arguments and arguments[0] in COMMANDS:
        return arguments[0], vars(_command_parser(arguments[0]).parse_args(arguments[1:]))
    return None, vars(_app_parser().parse_args(arguments))


def _app_parser() -> _Parser:
    commands = "".join(f"  {name:<12}{command.summary}\n" for name, command in COMMANDS.items())
    parser = _Parser(
        "dband-tui",
        "Predict the missing d-band centers of a host/guest grid.\nWith no command, opens the app.",
        f"commands, each with its own --help:\n{commands}",
    )
    own = (
        replace(each.TABLE, more={"nargs": "?"}),
        Option("--resume", None, "open the newest autosaved work"),
    )
    parser.add_groups(
        own, table=(*_CELLS, each.TITLE, each.LABEL), model=each.MODEL, goal=each.GOAL
    )
    parser.add_argument("--version", action="version", version=f"dband-tui {__version__}")
    parser.usage = "dband-tui [TABLE] [options]\n       dband-tui COMMAND ..."
    return parser


def _command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    parser = _Parser(f"dband-tui {name}", f"{command.summary[0].upper()}{command.summary[1:]}.")
    output = output_options(figures=name in CONTENTS)
    if command.table:
        own, output = (each.TABLE, *command.own), (*output, each.TITLE, each.LABEL)
        parser.add_groups(
            own, goal=command.goal, table=command.table, model=each.MODEL, output=output
        )
    else:
        parser.add_groups(command.own, output=output)
    return parser
