"""Answering a hidden test from the student's names: a value, or the results of calls."""

from collections.abc import Iterator
from typing import Any

from psetkit.sandbox.wire import pack, unpack


class Unanswered(Exception):
    """The name is missing, or still holds its stub."""


class CannotCross(Exception):
    """A value cannot be sent to the judge. That is the grader's limit, and no student's mistake."""


def answer(names: dict[str, Any], request: list[Any]) -> Iterator[Any]:
    """Each result of the request, packed. The kernel reports whatever this raises."""
    name, cases = request
    if (value := names.get(name, ...)) is ...:
        raise Unanswered(name)
    if cases is None:
        yield pack(value)
        return
    for args in unpack(cases):
        yield pack(value(*args))
