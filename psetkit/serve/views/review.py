"""Reviewing a written question: its markers, their disagreements, and every answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import mean

from flask import Blueprint, request

from psetkit.serve.pile import Answer
from psetkit.serve.views.automatic import full_marks_decision
from psetkit.serve.views.common import IN_ROOM, Paged, page, question_named, room

routes = Blueprint("review", __name__, url_prefix=IN_ROOM)
UNLIKE = 0.25  # of the question's points
MOST_SHOWN = 30


@routes.get("/review/<question>")
def review(question: str) -> str:
    """What the lead should look at, then the answers: all, or one item's or one marker's."""
    snapshot = room().snapshot(whole=True)
    asked = question_named(snapshot, question, manual=True)
    by_key = room().answers(snapshot, asked)
    answers = list(by_key.values())
    marks = [mark for answer in answers for mark in answer.marks]
    by_marker = defaultdict(list)
    for mark in marks:
        if mark.marked_by and mark.manual_score is not None and not mark.needs_mark:
            by_marker[mark.marked_by.by.who].append(mark.manual_score)
    scores = [score for given in by_marker.values() for score in given]
    pairs = [(by_key[a], by_key[b]) for a, b in room().pile(asked).pairs if {a, b} <= by_key.keys()]
    return page(
        "review",
        question=asked,
        rubric=snapshot.rubrics.get(asked.key, ()),
        progress=snapshot.progress(asked),
        blank=sum(not mark.needs_mark and not mark.marked_by for mark in marks),
        mean=mean(scores) if scores else None,
        markers=[(who, len(given), mean(given)) for who, given in sorted(by_marker.items())],
        uses=Counter(item for mark in marks for item in mark.items or ()),
        passed=[answer for answer in answers if answer.passed],
        conflicts=[answer for answer in answers if any(mark.rival for mark in answer.marks)],
        split=[answer for answer in answers if len(answer.scores) > 1],
        unlike=_unlike(pairs, asked.max_score),
        most_shown=MOST_SHOWN,
        answers=Paged([answer for answer in answers if _is_asked_for(answer)]),
        full_marks=full_marks_decision(asked),
    )


def _unlike(pairs: Iterable[tuple[Answer, Answer]], most: float) -> list[tuple[Answer, Answer]]:
    """The like answers whose marks are far apart, furthest first."""

    def gap(pair: tuple[Answer, Answer]) -> float:
        return max((abs(a - b) for a in pair[0].scores for b in pair[1].scores), default=0)

    return sorted((pair for pair in pairs if gap(pair) > UNLIKE * most), key=gap, reverse=True)


def _is_asked_for(answer: Answer) -> bool:
    item, marker = request.args.get("item"), request.args.get("marker")
    if item:
        return any(item in (mark.items or ()) for mark in answer.marks)
    if marker:
        return any(mark.marked_by and mark.marked_by.by.who == marker for mark in answer.marks)
    return True
