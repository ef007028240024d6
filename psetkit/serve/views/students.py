"""The list of students, one student's page, and decisions about them."""

from pathlib import Path

from flask import Blueprint, Response, abort, g, request, send_file

from psetkit.adjust import read_extension
from psetkit.base.text import fold
from psetkit.course.digests import submitted_files
from psetkit.course.timestamp import SECRET
from psetkit.feedback import preview_feedback
from psetkit.gradebook.deciding import decide
from psetkit.gradebook.decisions import (
    EVERYONE,
    NO_QUESTION,
    Action,
    Excuse,
    SetBonus,
    SetMark,
    read_log,
)
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.pages.questions import asked_questions
from psetkit.serve.batches import batches, tokens
from psetkit.serve.card import work_html
from psetkit.serve.pile import alias, last_graded_cells
from psetkit.serve.views.common import (
    IN_ROOM,
    Change,
    Paged,
    Reason,
    body,
    book,
    offline_page,
    page,
    question_named,
    room,
)

routes = Blueprint("students", __name__)


class Adjustment(Change, tag_field="kind", tag=str.lower):
    """A decision about one student."""

    reason: Reason


class Score(Adjustment):
    """A new score for the answer that has this digest."""

    question: str
    amount: float
    digest: str | None = None


class Bonus(Adjustment):
    """Points on the total."""

    amount: float


class Extension(Adjustment):
    """A number of days, or a date."""

    amount: str


class Exemption(Adjustment):
    """The student is excused the assignment."""


@routes.get(f"{IN_ROOM}/students")
def everyone() -> str:
    """The class, which a search can narrow by name, id, team or status."""
    standings = room().snapshot(whole=True).standings.values()
    words = [fold(word) for word in request.args.get("find", "").split()]
    found = [
        standing
        for standing in standings
        if all(word in fold(_searched(standing)) for word in words)
    ]
    return page("students", students=Paged(found))


@routes.get(f"{IN_ROOM}/students/<student>")
def one(student: str) -> str:
    """One student's scores and answers, and what has been decided about them."""
    standing = _standing(student)
    cells = last_graded_cells(room().course, g.assignment, standing)
    work = {asked: work_html(room(), cells, asked) for asked in asked_questions([standing])}
    with book() as opened:
        about = [student, standing.author, EVERYONE]
        log = batches(read_log(opened.connection, g.assignment, about))
    return page(
        "student",
        standing=standing,
        work=work,
        files=list(_handed_in(standing)),
        alias=alias(standing.author),
        log=[batch for batch in log if batch.students or batch.can_be_undone],
        snapshot=room().snapshot(),
    )


@routes.post(f"{IN_ROOM}/students/<student>")
def adjust(student: str) -> dict[str, str]:
    """Record a score, a bonus, an extension or an excuse."""
    asked: Adjustment = body(Score | Bonus | Extension | Exemption)
    standing, question, digest = _standing(student), NO_QUESTION, None
    action: Action = Excuse()
    if isinstance(asked, Score):
        action, digest = SetMark(asked.amount, knowing=True), asked.digest
        question = question_named(room().snapshot(), asked.question).key
    elif isinstance(asked, Bonus):
        action = SetBonus(asked.amount)
    elif isinstance(asked, Extension):
        action = read_extension(room().course, asked.amount)
    by, token = asked.by(asked.reason), next(tokens(asked.request))
    with book() as opened:
        decide(opened, action, by, standing.student, question, digest, token)
    return {"note": "Saved."}


@routes.get(f"{IN_ROOM}/students/<student>/files/<path:name>")
def file(student: str, name: str) -> Response:
    """A file as it was handed in. It is only ever saved, so that nothing in it runs here."""
    if not (path := _handed_in(_standing(student)).get(name)):
        abort(404, f"{student} handed in no file called {name}.")
    return send_file(path, "application/octet-stream", as_attachment=True)


# The report links to feedback by its path on disk, so the same path leads here.
@routes.get("/feedback/<student>/<assignment>/<name>")
def feedback(student: str, name: str) -> Response:
    """A student's feedback as it now stands. Every notebook's name gives the whole page."""
    return offline_page(preview_feedback(room().course, g.assignment, _standing(student).student))


def _handed_in(standing: Standing) -> dict[str, Path]:
    files = submitted_files(room().course, g.assignment, standing.author)
    # A name with control characters fits in no address or header.
    return {name: path for name, path in files.items() if name.isprintable() and name != SECRET}


def _searched(standing: Standing) -> str:
    return f"{standing.name} {standing.student} {standing.email} {standing.team} {standing.status}"


def _standing(student: str) -> Standing:
    for standing in load_standings(room().course, g.assignment, [student]):
        return standing
    abort(404, f"There is no student called {student}.")
