"""Checked access to JSON that may be damaged."""

from typing import Any, TypeVar

from dband_tui.errors import InputError, quoted
from dband_tui.tables.numbers import checked

T = TypeVar("T")
Node = dict[str, Any]


def field(parent: Node, key: str, kind: type[T]) -> T:
    if type(parent.get(key)) is not kind:
        raise InputError(f"{quoted(key)} is missing or of the wrong kind")
    return parent[key]


def list_of(parent: Node, key: str, kind: type[T]) -> tuple[T, ...]:
    if any(type(each) is not kind for each in field(parent, key, list)):
        raise InputError(f"{quoted(key)} holds something of the wrong kind")
    return tuple(parent[key])


def number(saved: Any) -> float:
    if type(saved) not in (int, float):
        raise InputError(f"{quoted(saved)} is not a number")
    return checked(saved)


def number_or_gap(saved: Any) -> float | None:
    return None if saved is None else number(saved)
