"""Questions about files."""

import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.suggester import Suggester

from dband_tui.errors import InputError
from dband_tui.tables.files import is_folder, user_path
from dband_tui.tui.dialogs.question import Choice, Question


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        start = os.path.expanduser(value)  # noqa: PTH111 (a Path would drop a final slash)
        match = min(glob.glob(f"{glob.escape(start)}*"), default="")  # noqa: PTH207
        if not (value and match and match.isprintable()):
            return None
        return value + match[len(start) :] + "/" * is_folder(Path(match))


def path_in(text: str, what: str = "the file") -> Path:
    if not text:
        raise InputError(f"give {what} a name")
    return user_path(text)


def whether_to_replace(
    title: str, replace: Callable[[], Any], again: Callable[[], Any]
) -> Question:
    choices = [Choice(again, "Choose another name"), Choice(replace, "Replace it")]
    return Question(title, lambda reply: reply.chosen(), choices=choices)
