"""Answering a hidden test from the student's names: values, calls, objects and plots."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from psetkit.sandbox.wire import Packer, Unpacker
from psetkit.selfcheck.names import look_up


class Unanswered(Exception):
    """The name is missing, or still holds its stub."""


class CannotCross(Exception):
    """A value cannot be sent to the judge. That is the grader's limit, and no student's mistake."""


class _Held:
    """The objects behind handles. They are let go when another check cell's tests begin."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self.scope = 0

    def enter(self, scope: int) -> None:
        if scope != self.scope:
            self.objects, self.scope = {}, scope

    def number(self, value: Any) -> int:
        self.objects[id(value)] = value
        return id(value)


_held = _Held()
_packer = Packer(_held.number)


def _unpack(packed: Any) -> Any:
    return Unpacker(lambda number, type_name: _held.objects[number])(packed)


def answer(names: dict[str, Any], request: list[Any]) -> Iterator[Any]:
    """Each result of the request, packed. The kernel reports whatever this raises.

    The request is about a dotted name, or about a handle's number and the attributes after it.
    """
    scope, target, *action = request
    _held.enter(scope)
    if isinstance(target, str):
        if (value := look_up(names, target)) is ...:
            raise Unanswered(target)
    else:
        value = reduce(getattr, target[1:], _held.objects[target[0]])
    match action:
        case ["read"]:
            yield _pack(value)
        case ["hold"]:
            yield _packer.handle(value)
        case ["call", cases, keywords]:
            for args in cases:
                result = value(*_unpack(args), **_unpack(keywords))
                # `fit` returns its own object, which stays one even if it is a kind of dict.
                is_own = result is getattr(value, "__self__", ...) and id(result) in _held.objects
                yield _packer.handle(result) if is_own else _pack(result)
        case ["make", args, keywords]:
            yield _packer.handle(value(*_unpack(args), **_unpack(keywords)))
        case ["iterate"]:
            yield _packer.handle(iter(value))
        case ["next"]:
            yield _pack([item for _, item in zip([0], value, strict=False)])
        case ["is a", kind]:
            yield isinstance(value, look_up({} if "." in kind else names, kind))
        case ["plots", args, keywords]:
            from psetkit.sandbox.student.figures import axes_of, describe_axes

            drawn = axes_of(value, _unpack(args), _unpack(keywords))
            yield _pack(drawn, lambda panels: [describe_axes(axes) for axes in panels])


def _pack(value: Any, convert: Callable[[Any], Any] = lambda value: value) -> Any:
    try:
        return _packer(convert(value))
    except MemoryError:
        raise
    except Exception as error:
        raise CannotCross(f"a {type(value).__name__} could not be sent: {error}") from None
