"""Making a decision: the checks that the staff pages and the command line share."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from psetkit.base.errors import PsetError
from psetkit.base.text import points
from psetkit.course.late_policy import MAX_EXTENSION_DAYS
from psetkit.gradebook.book import Book
from psetkit.gradebook.decisions import (
    EVERYONE,
    NO_QUESTION,
    Action,
    By,
    Decision,
    Extend,
    GiveFullMarks,
    SetBonus,
    SetComment,
    SetMark,
    SetRubric,
    SettleFlag,
    Undo,
    read_log,
)
from psetkit.gradebook.layout import Question
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.work import RaisedFlag
from psetkit.model.rubric import Item, read_items, read_rubrics, with_item, write_rubric

MAX_COMMENT = 20_000  # characters
MAX_BONUS = 10_000


class AnswerChanged(PsetError):
    """The student has handed in another answer than the one that the marker was looking at."""


def decide(
    book: Book,
    action: Action,
    by: By,
    student: str = EVERYONE,
    question: Question = NO_QUESTION,
    digest: str | None = None,
    token: str | None = None,
) -> Decision:
    """Check a decision and record it. One on a team member's answer is on the team's.

    `digest` is the answer that the marker saw. A `token` that the log has records nothing.
    """
    if token and (same := read_log(book.connection, book.assignment, token=token)):
        return same[0]
    _check_amounts(action)
    answer = ""
    if isinstance(action, GiveFullMarks):
        student = EVERYONE
        if question not in book.layout.points:
            raise PsetError(f"{book.assignment} has no question {question[1]}.")
    elif question != NO_QUESTION:
        work = book.work(student)
        if work is None or question not in work.marks:
            raise PsetError(f"There is no graded answer to {question[1]} from {student}.")
        if digest is not None and digest not in work.digests(question):
            raise AnswerChanged("This answer has changed since it was shown.")
        student, answer = work.student, work.marks[question].digest
        if isinstance(action, SetMark):
            action = _checked_mark(action, work.marks[question], book.rubrics.get(question, ()))
    return book.record([Decision(action, by, student, question, answer, token=token)])[0]


def settle_flags(
    book: Book, flags: Iterable[tuple[str, RaisedFlag]], by: By, token: str | None = None
) -> list[Decision]:
    """Accept these students' scores despite these flags. A `token` goes with a single flag."""
    return book.record(
        Decision(
            SettleFlag(),
            by,
            book.authors.get(student, student),
            (f.notebook, ""),
            f.key,
            token=token,
        )
        for student, f in flags
        if not f.settled_by
    )


def undo(book: Book, decision_id: int, by: By, token: str | None = None) -> Decision:
    """Take a decision back, so that the one before it stands again."""
    decision = book.find(decision_id)
    if isinstance(decision.action, SetRubric):
        raise PsetError("A rubric follows rubrics.md. Change the item again instead.")
    undoing = Decision(
        Undo(decision_id), by, decision.student, decision.question, decision.digest, token=token
    )
    return book.record([undoing])[0]


def set_item(book: Book, question: Question, item: Item, by: By) -> tuple[Item, ...]:
    """Change the rubric item with this id, or add one that has none. Returns the new rubric.

    It is written to `rubrics.md`, and every answer marked by rubric is rescored.
    """
    if not item.note.strip() or not abs(item.points) <= MAX_BONUS:
        raise PsetError("A rubric item needs its points and a note that says when it applies.")
    old = book.rubrics.get(question, ())
    ids = [known.id for known in old]
    if item.id and item.id not in ids:
        raise PsetError("That item is no longer in the rubric.")
    tests, place = book.course.tests(book.assignment), ids.index(item.id) if item.id else len(ids)
    section = read_rubrics(tests).get(question[1], "")
    if not read_items(section):
        for at, known in enumerate(old):
            section = with_item(section, at, known)
    section = with_item(section, place, item)
    write_rubric(tests, question[1], section)
    if item.id:
        # The id is known here, however much the words have changed.
        items = tuple(
            replace(new, id=id_) for new, id_ in zip(read_items(section), ids, strict=True)
        )
        book.record([Decision(SetRubric(items), by, EVERYONE, question)])
    book.follow_rubrics(by)
    return book.rubrics[question]


def _check_amounts(action: Action) -> None:
    match action:
        case SetComment(text) if len(text) > MAX_COMMENT:
            raise PsetError(f"A comment may have {MAX_COMMENT:,} characters, not {len(text):,}.")
        case SetBonus(bonus) if not abs(bonus) <= MAX_BONUS:
            raise PsetError(f"A bonus is between -{MAX_BONUS:,} and {MAX_BONUS:,}, not {bonus:g}.")
        case Extend(days, None) if (
            not 0 <= (math.nan if days is None else days) <= MAX_EXTENSION_DAYS
        ):
            raise PsetError(f"An extension is 0 to {MAX_EXTENSION_DAYS} days, or a date.")


def _checked_mark(action: SetMark, mark: Mark, rubric: Iterable[Item]) -> SetMark:
    if action.points is not None and not 0 <= action.points <= mark.max_score:
        raise PsetError(f"{action.points:g} is not between 0 and {points(mark.max_score)}.")
    if not {*(action.items or ())} <= {item.id for item in rubric}:
        raise PsetError("The rubric has changed, and no longer has one of those items.")
    return replace(action, out_of=mark.max_score)
