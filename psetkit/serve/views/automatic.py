"""Automatic scores by group, overruling a group, and full marks for a faulty question."""

from flask import Blueprint
from markupsafe import Markup

from psetkit.base.errors import PsetError
from psetkit.base.text import count
from psetkit.gradebook.deciding import decide
from psetkit.gradebook.decisions import EVERYONE, Decision, GiveFullMarks, SetMark, latest
from psetkit.pages.questions import Asked
from psetkit.serve.batches import request_of, tokens
from psetkit.serve.card import answer_html
from psetkit.serve.losses import Loss, losses
from psetkit.serve.views.common import (
    IN_ROOM,
    Change,
    Paged,
    Reason,
    body,
    book,
    is_recorded,
    page,
    question_named,
    room,
)

routes = Blueprint("automatic", __name__, url_prefix=IN_ROOM)
EXAMPLES = 3  # different answers shown for each group


class Ruling(Change):
    """A decision on a whole question."""

    reason: Reason


class Overruling(Ruling):
    """A new score for the group with this key."""

    group: str
    points: float


@routes.get("/automatic")
def questions() -> str:
    """Every automatic question, with its ways of losing points."""
    snapshot = room().snapshot()
    work = snapshot.work
    found = {asked: losses(work, asked) for asked in snapshot.questions if not asked.manual}
    return page("automatic", losses=found, graded=len(work))


@routes.get("/automatic/<question>")
def groups(question: str) -> str:
    """One question's groups, each with some of its answers."""
    snapshot = room().snapshot()
    asked = question_named(snapshot, question, manual=False)
    return page(
        "groups",
        question=asked,
        graded=len(snapshot.authors),
        losses=Paged(losses(snapshot.work, asked)),
        examples_of=_examples,
        request_of=request_of,
        full_marks=full_marks_decision(asked),
    )


@routes.post("/automatic/<question>")
def overrule(question: str) -> dict[str, str]:
    """Give everyone in one group the same score."""
    ruling = body(Overruling)
    if is_recorded(ruling):
        return {}
    snapshot = room().snapshot()
    asked = question_named(snapshot, question, manual=False)
    loss = next((loss for loss in losses(snapshot.work, asked) if loss.key == ruling.group), None)
    if not loss:
        raise PsetError("This group has changed since the page was shown. Reload, and look again.")
    action, by = SetMark(ruling.points, knowing=True), ruling.by(ruling.reason)
    with book() as opened:
        opened.load([standing.author for standing in loss.students])
        for standing, token in zip(loss.students, tokens(ruling.request), strict=False):
            digest = standing.marks[asked.key].digest
            decide(opened, action, by, standing.author, asked.key, digest, token)
    return {"note": f"Changed {count(len(loss.students), 'score')}."}


@routes.post("/full-marks/<question>")
def full_marks(question: str) -> dict[str, str]:
    """Give everyone full marks on a question."""
    ruling, asked = body(Ruling), question_named(room().snapshot(), question)
    by, token = ruling.by(ruling.reason), next(tokens(ruling.request))
    with book() as opened:
        decide(opened, GiveFullMarks(), by, question=asked.key, token=token)
    return {"note": f"Everyone has full marks on {asked.label}."}


def full_marks_decision(question: Asked) -> Decision | None:
    """The decision, if one stands, that gives everyone full marks on a question."""
    with book() as opened:
        decisions = opened.decisions(EVERYONE)
    return latest((d for d in decisions if d.question == question.key), GiveFullMarks)


def _examples(loss: Loss) -> tuple[list[Markup], int]:
    """A few of the group's different answers, and how many it has."""
    different = {standing.marks[loss.question.key].digest: standing for standing in loss.students}
    shown = list(different.values())[:EXAMPLES]
    return [answer_html(room(), standing, loss.question) for standing in shown], len(different)
