"""Staff decisions from the command line, and the log as lines to read."""

from collections.abc import Iterator, Sequence

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, for_terminal, points
from psetkit.course import Course
from psetkit.gradebook.database import open_book
from psetkit.gradebook.deciding import decide, settle_flags, undo
from psetkit.gradebook.decisions import (
    EVERYONE,
    NO_QUESTION,
    Action,
    By,
    Decision,
    Extend,
    SettleFlag,
    Undo,
    describe,
    not_undone,
)
from psetkit.gradebook.late import record_penalties
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.pages.questions import asked_questions, find_question


def read_extension(course: Course, typed: str) -> Extend:
    """An extension from a number of days, or from a date in the course's time zone."""
    try:
        return Extend(days=float(typed))
    except ValueError:
        pass
    try:
        return Extend(until=course.late_policy.moment(typed))
    except PsetError as error:
        raise PsetError(f"An extension is a number of days, or a date. {error}") from None


def adjust(
    course: Course,
    assignment: str,
    action: Action,
    by: By,
    students: Sequence[str] = (),
    question: str | None = None,
) -> list[str]:
    """Record one decision for each student, or one for everyone. Returns lines for staff."""
    everyone = load_standings(course, assignment)
    chosen = _chosen(everyone, students)
    key = find_question(asked_questions(everyone), question).key if question else NO_QUESTION
    with open_book(course, assignment) as book:
        if isinstance(action, Undo):
            decisions = [undo(book, action.decision, by)]
        elif isinstance(action, SettleFlag):
            flags = ((s.student, flag) for s in chosen for flag in s.flags)
            if not (decisions := settle_flags(book, flags, by)):
                raise PsetError("There is no flag to settle.")
        else:
            about = [standing.student for standing in chosen] or [EVERYONE]
            decisions = [decide(book, action, by, student, key) for student in about]
        record_penalties(book)
    concerned = {*students, *(decision.student for decision in decisions)}
    totals = [
        f"{s.student}: {s.status}, {points(s.total)} of {points(s.max_score)}."
        for s in load_standings(course, assignment, concerned)
    ]
    return [*map(_line, decisions), *totals]


def log_lines(course: Course, assignment: str, students: Sequence[str] = ()) -> Iterator[str]:
    """The log, oldest first: all of it, or what concerns these students."""
    chosen = _chosen(load_standings(course, assignment), students) if students else []
    concerned = {EVERYONE, *(s.student for s in chosen), *(s.author for s in chosen)}
    with open_book(course, assignment) as book:
        log = book.log()
    standing = {decision.id for decision in not_undone(log)}
    for decision in log:
        if students and decision.student not in concerned:
            continue
        note = " (from a page that was out of date, so not counted)" if decision.overtaken else ""
        if decision.id not in standing and not isinstance(decision.action, Undo):
            note = " (undone)"
        when = decision.time.astimezone(course.late_policy.zone)
        yield f"{when:%Y-%m-%d %H:%M}  {_line(decision)}{note}"


def _chosen(everyone: list[Standing], students: Sequence[str]) -> list[Standing]:
    known = {standing.student: standing for standing in everyone}
    for student in students:
        if student not in known:
            raise PsetError(f"There is no student {student!r}. {did_you_mean(student, known)}")
    return [known[student] for student in dict.fromkeys(students)]


def _line(decision: Decision) -> str:
    about = ", ".join(filter(None, (decision.student or "everyone", decision.question[1])))
    reason = f" Reason: {decision.by.reason}" if decision.by.reason else ""
    line = f"{decision.id}. {about}: {decision.by.who} {describe(decision.action)}.{reason}"
    return for_terminal(" ".join(line.split()))
