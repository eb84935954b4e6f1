"""What an action can ask: lines to type on, a list to choose from, or both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dband_tui.tui.widgets.text import Line


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str
    about: str = ""


@dataclass(frozen=True)
class Field:
    text: str = ""
    """What the line starts with, selected."""
    label: str = ""
    example: str = ""
    """Shown while the line is empty."""
    is_path: bool = False


@dataclass(frozen=True)
class Reply:
    texts: list[str]
    chosen: Any

    @property
    def text(self) -> str:
        return self.texts[0]


@dataclass(frozen=True)
class Question:
    title: str
    answer: Callable[[Reply], Any]
    """It may return what comes next, as an action does, or raise InputError to be asked again."""
    fields: Sequence[Field] = ()
    choices: Sequence[Choice] = ()
    chosen: Any = None
    hint: str = ""
    filters: bool = False
    """Whether the first line narrows the choices down."""


@dataclass(frozen=True)
class Page:
    """Something to read, over the whole screen."""

    draw: Callable[[int, int], list[Line]]
