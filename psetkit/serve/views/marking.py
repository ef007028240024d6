"""Marking a written question: handing out its answers, and saving marks and rubric items."""

from collections import Counter
from typing import Annotated

import msgspec
from flask import Blueprint, abort, g, get_template_attribute
from markupsafe import Markup

from psetkit.base.errors import PsetError
from psetkit.gradebook.book import Book
from psetkit.gradebook.deciding import MAX_COMMENT, AnswerChanged, decide, set_item
from psetkit.gradebook.decisions import Action, Refer, SetComment, SetMark
from psetkit.gradebook.marks import Mark
from psetkit.model.rubric import Item
from psetkit.pages.questions import Asked, prompt_and_answer
from psetkit.serve import card
from psetkit.serve.batches import tokens
from psetkit.serve.pile import Answer, alias, decision_id
from psetkit.serve.snapshot import Snapshot
from psetkit.serve.views.common import (
    IN_ROOM,
    Change,
    Name,
    RandomId,
    Reason,
    body,
    book,
    is_recorded,
    page,
    question_named,
    room,
)

routes = Blueprint("marking", __name__, url_prefix=f"{IN_ROOM}/mark/<question>")
MOST_COMMENTS = 200
Json = dict[str, object]
Text = Annotated[str, msgspec.Meta(max_length=MAX_COMMENT)]


class Tab(msgspec.Struct):
    """One open marking page."""

    tab: RandomId


class Hand(Tab):
    """The answers that a page has, and those that it does not want, by key."""

    who: Name
    shown: str = ""
    ahead: str = ""
    after: str = ""
    saving: list[str] = []
    skipped: list[str] = []


class Save(Change):
    """A mark and a comment, or a question for the lead, with what the page showed at the time."""

    key: str
    items: tuple[str, ...] | None = None
    mark: float | None = None
    comment: Text = ""
    passed: Reason | None = None
    seen: int = 0  # the id of the latest mark
    seen_comment: str = ""
    unmarked: bool = True


class ItemEdit(Change):
    """A new rubric item, or a change to the one with this id."""

    points: float
    note: Text
    words: Text = ""
    id: str = ""


@routes.get("")
def mark(question: str) -> str:
    """The marking page. Its script fetches the answers."""
    snapshot, asked, answers = _open(question)
    if not answers:
        raise PsetError(f"No answer can be shown. See the flags, or grade {g.assignment} again.")
    _, cells = card.answer_cells(room(), next(iter(answers.values())), asked)
    prompt, _ = prompt_and_answer(cells, asked.key[1]) or ([], [])
    place = snapshot.questions.index(asked)
    following = (
        other
        for other in (*snapshot.questions[place + 1 :], *snapshot.questions[:place])
        if other.manual and snapshot.progress(other).waiting
    )
    return page(
        "mark",
        question=asked,
        prompt=Markup().join(map(room().render, prompt)),
        model=card.model_answer(room(), asked),
        following=next(following, None),
    )


@routes.get("/answers/<key>")
def show(question: str, key: str) -> Json:
    """One answer, by its own key or by the alias of a student who gave it."""
    _, asked, answers = _open(question)
    theirs = (a for a in answers.values() if any(alias(s.student) == key for s in a.students))
    if not (answer := answers.get(key) or next(theirs, None)):
        abort(404, "That answer has been replaced by a newer one.")
    standing, cells = card.answer_cells(room(), answer, asked)
    parts = card.related_parts(room(), standing, cells, asked)
    return card.answer_json(answer) | {
        "html": card.work_html(room(), {asked.key[0]: cells}, asked),
        "related": get_template_attribute("parts.html.j2", "related")(parts, len(answer.students)),
    }


@routes.post("/hand")
def hand(question: str) -> Json:
    """Renew a page's hold on its answers, give it the next one, and tell it the news."""
    held = body(Hand)
    desk = room().pile(_open_question(question)[1]).desk
    # Marks are read under the lock, or an answer could be saved and let go in between.
    with desk.lock:
        snapshot, asked, answers = _open(question)
        waiting = {key for key, answer in answers.items() if answer.needs_mark}
        passed = {key for key in waiting if answers[key].passed}
        wanted = waiting - passed - {held.shown, *held.saving, *held.skipped}
        kept = {held.ahead} & wanted
        taken = desk.hold(held.tab, held.who, {held.shown, *held.saving, *kept} & answers.keys())
        ahead = next(iter(kept - taken.keys()), None)
        ahead = ahead or desk.take(held.tab, list(answers), wanted, held.after)
        others = desk.holders(but=held.tab)

    marks = [mark for answer in answers.values() for mark in answer.marks]
    progress = snapshot.progress(asked)
    comments = Counter(text for a in answers.values() if (text := a.latest.manual_comment))
    remaining = {
        "Being marked by others": len((waiting - passed) & others.keys()),
        "Passed to the lead": len(passed),
        "Not readable, so see Flags": progress.waiting - sum(m.needs_mark for m in marks),
    }
    return {
        "ahead": ahead,
        "warning": _warning(held, answers, taken),
        "marked": progress.marked,
        "total": progress.marked + progress.waiting,
        "remaining": " ".join(f"{why}: {n}." for why, n in remaining.items() if n),
        "markers": sorted({*others.values()} - {held.who}),
        "rubric": card.rubric_json(room(), snapshot, asked),
        "comments": [text for text, _ in comments.most_common(MOST_COMMENTS)],
    }


@routes.post("/release")
def release(question: str) -> Json:
    """Free the answers of a page that is closing."""
    room().pile(_open_question(question)[1]).desk.hold(body(Tab).tab, "", ())
    return {}


@routes.post("/save")
def save(question: str) -> Json:
    """Record one save for all who gave the answer."""
    saved = body(Save)
    if is_recorded(saved):
        return {}
    if saved.items is None and saved.mark is None and not saved.passed:
        raise PsetError("It has no rubric items and no mark.")
    _, asked, answers = _open(question)
    if saved.key not in answers:
        raise AnswerChanged("The student has handed in another answer since this one was shown.")
    with book() as opened:
        _record(opened, saved, asked, answers[saved.key])
    return {}


@routes.post("/items")
def items(question: str) -> Json:
    """Add or change a rubric item."""
    edit, (_, asked) = body(ItemEdit), _open_question(question)
    with book() as opened:
        set_item(opened, asked.key, Item(edit.points, edit.note, edit.words, edit.id), edit.by())
    return {}


def _open_question(name: str) -> tuple[Snapshot, Asked]:
    snapshot = room().snapshot()
    return snapshot, question_named(snapshot, name, manual=True)


def _open(name: str) -> tuple[Snapshot, Asked, dict[str, Answer]]:
    snapshot, question = _open_question(name)
    return snapshot, question, room().answers(snapshot, question)


def _warning(held: Hand, answers: dict[str, Answer], taken: dict[str, str]) -> str:
    if held.shown and held.shown not in answers:
        return "The student has handed in another answer. Skip this one."
    if taken.get(held.shown, held.who) != held.who:
        return f"{taken[held.shown]} has this answer too. If you both save, the later mark stands."
    return ""


def _record(opened: Book, saved: Save, question: Asked, answer: Answer) -> None:
    by, numbered = saved.by(saved.passed or ""), tokens(saved.request)
    works = opened.load([standing.author for standing in answer.students])
    targets = [
        (standing.author, shown.digest, works[standing.author].marks[question.key])
        for standing, shown in zip(answer.students, answer.marks, strict=True)
    ]
    # A late copy of an answer is marked without touching those that had their marks already.
    late = [(s, d, mark) for s, d, mark in targets if mark.needs_mark or _is_unseen(saved, mark)]
    for student, digest, mark in late if saved.unmarked and late else targets:
        for action in _actions(saved, mark):
            decide(opened, action, by, student, question.key, digest, next(numbered))


def _is_unseen(saved: Save, mark: Mark) -> bool:
    return decision_id(mark) > saved.seen


def _actions(saved: Save, mark: Mark) -> list[Action]:
    """What a save changes for one of the students who gave the answer."""
    if saved.passed:
        return [Refer()]
    actions: list[Action] = [SetMark(saved.mark, saved.items, knowing=not _is_unseen(saved, mark))]
    comment = saved.comment.strip()
    # A comment that this marker did not touch never replaces another's.
    touched = comment != saved.seen_comment.strip()
    if comment != mark.manual_comment and (touched or not mark.manual_comment):
        actions.append(SetComment(comment))
    return actions
