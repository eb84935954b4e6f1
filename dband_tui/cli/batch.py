"""Running a command without the screen: results to stdout, and everything else to stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from inspect import unwrap
from pathlib import Path
from typing import Any

import dband_tui
from dband_tui.api.running import logger, run
from dband_tui.cli.progress import Progress
from dband_tui.errors import InputError, printable
from dband_tui.export import exact, readable
from dband_tui.export.write import TABLES
from dband_tui.work.progress import watched_by

_FORMATS = {"table": readable.as_text, "csv": exact.as_csv, "json": exact.as_json}
_SUFFIXES = {"table": ".txt", "csv": ".csv", "json": ".json"}


def run_command(name: str, options: dict[str, Any]) -> None:
    style, output = options.pop("format", None), options.get("output")
    if output is None and (options.get("content", TABLES[0]) not in TABLES or "against" in options):
        raise InputError("a figure needs a file: add --output with a .png, .svg or .pdf name")
    if output is not None and style and Path(output).suffix.lower() != _SUFFIXES[style]:
        raise InputError(
            f"--format {style} does not go with {output}: a file's name sets its format"
        )
    with on_stderr(name):
        report = run(unwrap(getattr(dband_tui, name)), **options)
    if output is None:
        sys.stdout.write(_FORMATS[style or "table"](report, options.get("content") == "grid"))
        sys.stdout.flush()
    written = [path for path in (options.get("out"), output) if path is not None]
    for line in [*report.summary.splitlines(), *(f"wrote {path}" for path in written)]:
        print(printable(line), file=sys.stderr)


@contextmanager
def on_stderr(label: str) -> Iterator[None]:
    """Progress, and the messages that go to the logger."""
    with closing(Progress(label)) as progress, watched_by(progress):

        def clear_the_bar(_: logging.LogRecord) -> bool:
            progress.close()
            return True

        handler = logging.StreamHandler(sys.stderr)
        handler.addFilter(clear_the_bar)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
