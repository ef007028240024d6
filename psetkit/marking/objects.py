"""Handles on objects that stay in the student's process."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NoReturn

import numpy as np

from psetkit.marking.verdict import Halted, Missing, Unanswered, Wrong
from psetkit.marking.wording import call_text
from psetkit.sandbox.host.session import Session, Stopped, StudentError
from psetkit.sandbox.wire import Opaque, Packer, Unpacker

MAX_ITEMS = 10_000
_scopes = count(1)


def cannot_cross(message: str) -> NoReturn:
    """Fail the test in such a way that the judge leaves the points for a person to decide."""
    try:
        raise StudentError("CannotCross", message, 0)
    except StudentError:
        raise Wrong(message) from None


class Handle(Opaque):
    """A student's object. Use it like the object: attributes, calls, items and loops reach it.

    It lasts for the tests of one check cell, and it equals only itself.
    """

    _link: "Link"
    _number: int
    _name: str  # the student's name that it came from
    _label: str  # what feedback calls it
    _generation: int
    type_name: str

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __getattr__(self, attribute: str) -> Any:
        # NumPy, pandas and pytest probe for special names, which must not reach the student.
        if attribute.startswith("__") or attribute == "_typ":
            raise AttributeError(attribute)
        return self._link.ask(self, ["read"], attribute=attribute)[0]

    def __setattr__(self, attribute: str, value: Any) -> None:
        self._link.call(self, [(attribute, value)], attribute="__setattr__")

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        """Call the object."""
        return self._link.call(self, [args], keywords)[0]

    def __getitem__(self, key: Any) -> Any:
        return self._link.call(self, [(key,)], attribute="__getitem__")[0]

    def __iter__(self) -> Iterator[Any]:
        (iterator,) = self._link.ask(self, ["iterate"], expect=Handle)
        for _ in range(MAX_ITEMS + 1):
            (items,) = self._link.ask(iterator, ["next"], expect=list)
            if not items:
                return
            yield items[0]
        raise Wrong(f"`{self._label}` gives more than {MAX_ITEMS:,} items.")

    def __len__(self) -> int:
        try:
            (length,) = self._link.call(self, [()], attribute="__len__")
        except Missing:
            length = None
        if not isinstance(length, int) or not 0 <= length < 2**63:
            raise _NoLength(f"`{self._label}` has no length.")
        return length

    def __array__(self, *args: Any, **options: Any) -> Any:
        # To NumPy it is one opaque item, and no sequence to fetch.
        return np.fromiter([self], object).reshape(())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


class HandleExpired(RuntimeError):
    """A test used a handle that the tests of another check cell made."""


class _NoLength(Wrong, TypeError):
    """`list(handle)` asks for a length first, and carries on after a `TypeError`."""


class Link:
    """Puts requests to the student's process, and turns what goes wrong there into a verdict.

    `note` is told each of the student's names before it is used. Names that their code turns
    out to lack are added to `missed`.
    """

    def __init__(self, session: Session, note: Callable[[str], None], missed: set[str]) -> None:
        self.pack = Packer(self._number_of)
        self._missed = missed
        self._session = session
        self._note = note
        self._scope = next(_scopes)

    def call(
        self,
        target: str | Handle,
        cases: Sequence[Sequence[object]],
        keywords: Mapping[str, object] = {},
        attribute: str = "",
    ) -> list[Any]:
        """One result for each tuple of arguments, in a single exchange."""
        action = ["call", [self.pack(list(args)) for args in cases], self.pack(dict(keywords))]
        return self.ask(target, action, attribute, cases, keywords)

    def ask(
        self,
        target: str | Handle,
        action: list[Any],
        attribute: str = "",
        cases: Sequence[Sequence[object]] | None = None,
        keywords: Mapping[str, object] = {},
        expect: type = object,
    ) -> list[Any]:
        """The results of an action of `values.answer`. `cases` say what feedback calls each."""
        path = [attribute] if attribute else []
        if isinstance(target, Handle):
            name, label = target._name, ".".join([target._label, *path])
            address: Any = [self._number_of(target), *path]
        else:
            name = label = address = target
        self._note(name)
        try:
            request = [self._scope, address, *action]
            packed = self._session.request(name.partition(".")[0], request)
            return self._unpacked(packed, name, label, 1 if cases is None else len(cases), expect)
        except StudentError as error:
            doing = f"Reading `{label}`"
            if cases:
                doing = call_text(label, cases[error.case % len(cases)], keywords)
            raise self._verdict(error, label, doing, is_attribute=bool(attribute)) from None
        except Stopped as stopped:
            raise Halted(f"`{label}` {stopped}.") from None

    def _unpacked(
        self, packed: list[Any], name: str, label: str, number: int, expect: type
    ) -> list[Any]:
        origin = {"_link": self, "_name": name, "_generation": self._session.generation}
        unpack = Unpacker(
            lambda number, kind: Handle(_number=number, _label=label, type_name=kind, **origin)
        )
        try:
            results = [unpack(result) for result, _ in zip(packed, range(number), strict=True)]
        except Exception as error:
            raise StudentError("CannotCross", f"the result is not plain data: {error}", 0) from None
        if not all(isinstance(result, expect) for result in results):
            raise StudentError("CannotCross", "the result is not of the kind requested", 0)
        return results

    def _verdict(self, error: StudentError, label: str, doing: str, is_attribute: bool) -> Wrong:
        if error.kind in ("Unanswered", "NotImplementedError"):
            return Unanswered(f"`{label}` is not answered.")
        if error.kind == "CannotCross":
            return Wrong(f"{doing} gave something that the grader cannot read: {error.text}.")
        message = f"{doing} raised {error.kind}: {error.text}"
        if error.kind == "NameError":
            self._missed.update(re.findall(r"'(\w+)'", error.text))
            return Unanswered(message)
        return (Missing if is_attribute and error.kind == "AttributeError" else Wrong)(message)

    def _number_of(self, handle: object) -> int:
        if not isinstance(handle, Handle):
            raise TypeError(
                f"A {type(handle).__name__} is not plain data, so it cannot be sent to a student. "
                "Make it in their process with `student.make`."
            )
        if handle._link is not self:
            raise HandleExpired("A handle lasts only for the tests of one check cell.")
        if handle._generation != self._session.generation:
            raise Halted(f"`{handle._label}` was lost when your code had to be stopped.")
        return handle._number
