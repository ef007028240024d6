"""The log of staff decisions. It only grows: to take a decision back is another decision."""

import getpass
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, insert, select

from psetkit.base.text import count, points
from psetkit.gradebook.layout import Question
from psetkit.gradebook.schema import LOG
from psetkit.model.rubric import Item

EVERYONE = ""  # in place of a student's id
NO_QUESTION: Question = ("", "")


class _Action(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class SetMark(_Action, frozen=True):
    """A score, or the ids of the rubric items that apply, or a score in place of their sum.

    With neither, the mark is taken away.
    """

    points: float | None = None
    items: tuple[str, ...] | None = None
    out_of: float | None = None  # the question's maximum at the time
    knowing: bool = False  # The marker had seen the mark that this one replaces.


class SetComment(_Action, frozen=True):
    """A comment for the student. An empty one removes it."""

    text: str


class SetBonus(_Action, frozen=True):
    """Extra points: on an answer, or with no question on one student's total."""

    points: float


class Refer(_Action, frozen=True):
    """Pass an answer to the lead marker, until it is next marked."""


class GiveFullMarks(_Action, frozen=True):
    """Give everyone full marks on a question, whatever they answered."""


class SetRubric(_Action, frozen=True):
    """A question's rubric items, as `rubrics.md` now has them."""

    items: tuple[Item, ...]


class RaiseFlag(_Action, frozen=True):
    """Hold a score back."""


class SettleFlag(_Action, frozen=True):
    """Accept the score despite one flag, whose key is the decision's digest."""


class Extend(_Action, frozen=True):
    """Move a student's deadline: by so many days, or to a moment."""

    days: float | None = None
    until: datetime | None = None


class Excuse(_Action, frozen=True):
    """Leave the assignment out of a student's grades."""


class Undo(_Action, frozen=True):
    """Take back the decision with this id."""

    decision: int


Action = (
    SetMark
    | SetComment
    | SetBonus
    | Refer
    | GiveFullMarks
    | SetRubric
    | RaiseFlag
    | SettleFlag
    | Extend
    | Excuse
    | Undo
)
_decode_action = msgspec.json.Decoder(Action).decode


class By(NamedTuple):
    """Who decides, through what (such as a sheet's name), and why."""

    who: str
    source: str
    reason: str = ""


def login_name() -> str:
    """The name of whoever runs this command, for a decision that gives no other."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "someone"


class Decision(msgspec.Struct, frozen=True):
    """One entry of the log.

    `digest` names the answer that was decided on. An `overtaken` decision came from a page that
    was out of date: it is kept, and has no effect. A repeated `token` is the same decision again.
    """

    action: Action
    by: By
    student: str = EVERYONE
    question: Question = NO_QUESTION
    digest: str = ""
    overtaken: bool = False
    token: str | None = None
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    id: int = 0


def append(connection: Connection, assignment: str, decision: Decision) -> Decision:
    """Add a decision to the log, and return it with its id."""
    row = {
        "assignment": assignment,
        "student": decision.student,
        "notebook": decision.question[0],
        "cell": decision.question[1],
        "digest": decision.digest,
        "action": msgspec.json.encode(decision.action).decode(),
        "time": decision.time.replace(tzinfo=None),
        "overtaken": decision.overtaken,
        "token": decision.token,
        **decision.by._asdict(),
    }
    key = connection.execute(insert(LOG), row).inserted_primary_key
    assert key
    return msgspec.structs.replace(decision, id=key[0])


def read_log(
    connection: Connection,
    assignment: str,
    students: Collection[str] | None = None,
    after: int = 0,
    **columns: object,
) -> list[Decision]:
    """An assignment's decisions, oldest first: all, or those about these students."""
    query = select(LOG).filter_by(assignment=assignment, **columns).order_by(LOG.c.id)
    if after:
        query = query.where(LOG.c.id > after)
    if students is not None:
        query = query.where(LOG.c.student.in_(students))
    return [
        Decision(
            _decode_action(row.action),
            By(row.who, row.source, row.reason),
            row.student,
            (row.notebook, row.cell),
            row.digest,
            row.overtaken,
            row.token,
            row.time.replace(tzinfo=UTC),
            row.id,
        )
        for row in connection.execute(query)
    ]


def not_undone(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that have not been taken back, oldest first. An undo can itself be undone."""
    undone, kept = set(), []
    for decision in sorted(decisions, key=lambda decision: -decision.id):
        if decision.id in undone:
            continue
        if isinstance(decision.action, Undo):
            undone.add(decision.action.decision)
        else:
            kept.append(decision)
    return kept[::-1]


def latest(decisions: Iterable[Decision], *kinds: type) -> Decision | None:
    """The last of the decisions that is of one of these kinds and has effect."""
    found = [d for d in decisions if isinstance(d.action, kinds) and not d.overtaken]
    return found[-1] if found else None


def describe(action: Action) -> str:
    """What was decided, in a few words for staff."""
    match action:
        case SetMark(None, tuple(items)):
            return f"marked by rubric, with {count(len(items), 'item')}"
        case SetMark(points=None):
            return "took the mark away"
        case SetMark(points=score):
            return f"marked {points(score or 0)}"
        case SetComment(text):
            return f"commented: {text}" if text else "removed the comment"
        case SetBonus(bonus):
            return f"gave a bonus of {count(bonus, 'point')}"
        case SetRubric(items):
            return f"set the rubric's items to {', '.join(points(i.points) for i in items)}"
        case Extend(until=datetime() as until):
            return f"extended the deadline to {until:%Y-%m-%d %H:%M %Z}"
        case Extend(days):
            return f"extended the deadline by {count(days or 0, 'day')}"
        case Undo(decision):
            return f"undid decision {decision}"
    return _PLAIN_WORDS[type(action)]


_PLAIN_WORDS: dict[type, str] = {
    Refer: "passed it to the lead marker",
    GiveFullMarks: "gave everyone full marks",
    RaiseFlag: "raised a flag",
    SettleFlag: "settled a flag",
    Excuse: "excused the work",
}
