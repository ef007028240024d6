"""What the views share: links, the request's room and body, and recording decisions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urlencode

import msgspec
from flask import Response, abort, g, render_template, request, url_for

from psetkit.base.errors import PsetError
from psetkit.base.files import MB
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import By, read_log
from psetkit.pages.questions import Asked
from psetkit.serve.batches import tokens
from psetkit.serve.guard import OFFLINE_PAGE_POLICY
from psetkit.serve.room import Room
from psetkit.serve.snapshot import Snapshot

T = TypeVar("T")
IN_ROOM = "/sets/<assignment>"
SOURCE = "the staff pages"
MAX_NAME = 60
MAX_REASON = 1000
MAX_JSON_BYTES = MB
ROWS_A_PAGE = 100

Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME, pattern=r"\S")]
Reason = Annotated[str, msgspec.Meta(max_length=MAX_REASON, pattern=r"\S")]
RandomId = Annotated[str, msgspec.Meta(max_length=64, pattern=r"^[\w-]+\Z")]


class Change(msgspec.Struct, kw_only=True):
    """A request that changes the gradebook. Its decisions form one batch in the log."""

    who: Name
    request: RandomId

    def by(self, reason: str = "") -> By:
        """Its author, for the log."""
        return By(" ".join(self.who.split()), SOURCE, reason.strip())


def room() -> Room:
    """The room of the assignment that the request names."""
    found: Room = g.site.room(g.assignment)
    return found


@contextmanager
def book() -> Iterator[Book]:
    """One transaction on that assignment."""
    with open_book(room().course, g.assignment) as opened:
        yield opened


def is_recorded(change: Change) -> bool:
    """Whether this is a retry of a request that got through."""
    with book() as opened:
        return bool(read_log(opened.connection, g.assignment, token=next(tokens(change.request))))


def body(kind: type[T] | UnionType) -> T:
    """The request's JSON. A form's numbers may come as text."""
    request.max_content_length = MAX_JSON_BYTES
    try:
        decoded: T = msgspec.json.decode(request.get_data(), type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise PsetError(f"That could not be read: {error}.") from None
    return decoded


def question_named(snapshot: Snapshot, name: str, manual: bool | None = None) -> Asked:
    """The question with this name, which may have to be written or automatic."""
    for question in snapshot.questions:
        if question.name == name and manual in (None, question.manual):
            return question
    abort(404, f"{g.assignment} has no graded answers to such a question as {name}.")


def link(endpoint: str, **values: Any) -> str:
    """A relative address, which holds behind any tunnel or prefix and keeps the secret."""
    up = "../" * (request.path.count("/") - 1) or "./"
    return up + url_for(endpoint, **values).removeprefix("/")


def page(template: str, **values: object) -> str:
    """One of the staff pages."""
    return render_template(f"{template}.html.j2", **values)


def offline_page(html: bytes) -> Response:
    """A page that is made to be opened from disk, such as the report. It may run no script."""
    headers = {"Content-Security-Policy": OFFLINE_PAGE_POLICY}
    return Response(html, headers=headers, mimetype="text/html")


@dataclass
class Paged(Generic[T]):
    """The part of a long list that the request's `page` asks for."""

    everything: Sequence[T]

    @property
    def pages(self) -> int:
        """How many pages the list fills."""
        return max(1, -(-len(self.everything) // ROWS_A_PAGE))

    @property
    def number(self) -> int:
        """This page's number, from 1."""
        return min(max(request.args.get("page", 1, int), 1), self.pages)

    @property
    def rows(self) -> Sequence[T]:
        """This page's rows."""
        return self.everything[(self.number - 1) * ROWS_A_PAGE :][:ROWS_A_PAGE]

    def address(self, step: int) -> str:
        """The address of a neighbouring page."""
        return "?" + urlencode(request.args.to_dict() | {"page": self.number + step})
