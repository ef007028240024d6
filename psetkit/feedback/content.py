"""What a student's page says. Nothing reaches the template that a student may not read."""

import re
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from psetkit.feedback.scored import Scored
from psetkit.gradebook.decisions import Excuse, Extend, SetBonus
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, Role, grade_id, notes, released_source, role
from psetkit.pages.cells import CellRenderer
from psetkit.pages.page import render_page
from psetkit.safehtml.comments import render_comment

FOR_THE_TA = (Role.RUBRIC, Role.NOTICE)
TITLE = re.compile(r"\s*# +(.+)")
# The one kind of flag whose text is about the student's own file, and is theirs to read.
UNREADABLE = "Unreadable file"


class Shown(NamedTuple):
    """One cell of the work."""

    html: Markup
    role: Role
    question: Scored | None
    comment: Markup | None


def feedback_page(
    course_name: str,
    assignment: str,
    standing: Standing,
    notebooks: dict[str, list[Cell]],
    render: CellRenderer,
) -> bytes:
    """The whole assignment's page, however many notebooks it has."""
    assert standing.result is not None
    sections: list[tuple[str, list[Scored]]] = []
    work: list[Shown] = []
    anchors: dict[int, str] = {}
    for number, graded in enumerate(standing.result.notebooks):
        questions = {
            cell.id: Scored(f"q{number}-{place}", cell, standing.marks[graded.name, cell.id])
            for place, cell in enumerate(graded.cells)
            if (graded.name, cell.id) in standing.marks
        }
        shown = _show(graded.name, notebooks[graded.name], questions, standing, render)
        starts = _attach_answers(shown)
        # In place of an unreadable file the grader has the blank handout, which is not their work.
        if not graded.unreadable:
            anchors |= {len(work) + place: anchor for place, anchor in starts.items()}
            work += shown
        for heading, group in groupby(questions.values(), lambda q: q.judged.section):
            names = (graded.name if len(notebooks) > 1 else "", heading)
            sections.append((": ".join(filter(None, names)), list(group)))
    unread = [notebook for notebook in standing.result.notebooks if notebook.unreadable]
    reasons = {type(decision.action): decision.by.reason for decision in standing.adjustments}
    settled = [raised.settled_by for raised in standing.flags if raised.settled_by]
    return render_page(
        "feedback",
        course=course_name,
        title=_title(notebooks) or assignment,
        standing=standing,
        waiting=[mark for mark in standing.marks.values() if mark.needs_mark],
        unreadable=bool(unread),
        file_problems=[*{f.text: 0 for n in unread for f in n.flags if f.kind == UNREADABLE}],
        repairs=[repair for graded in standing.result.notebooks for repair in graded.repairs],
        why_excused=reasons.get(Excuse, ""),
        why_extended=reasons.get(Extend, ""),
        why_bonus=reasons.get(SetBonus, ""),
        rulings=[*dict.fromkeys(decision.by.reason for decision in settled if decision.by.reason)],
        sections=sections,
        work=work,
        anchors=anchors,
        linked=set(anchors.values()),
    )


def _show(
    notebook: str,
    cells: list[Cell],
    questions: dict[str, Scored],
    standing: Standing,
    render: CellRenderer,
) -> list[Shown]:
    """The work as its student may see it."""
    work = []
    for cell in cells:
        if role(cell) not in FOR_THE_TA and not _is_closing_check(cell):
            comment = standing.comments.get((notebook, grade_id(cell)))
            html = Markup(render_comment(comment)) if comment else None
            question = questions.get(grade_id(cell))
            work.append(Shown(render(_as_released(cell)), role(cell), question, html))
    return work


def _attach_answers(work: list[Shown]) -> dict[int, str]:
    """Give each question the comments on its answer cells. Returns its anchor by its first cell."""
    starts, answers = {}, []
    for place, shown in enumerate(work):
        if shown.question or shown.role is Role.ANSWER:
            answers.append(place)
        if question := shown.question:
            starts[answers[0]] = question.anchor
            question.comments = [html for at in answers if (html := work[at].comment)]
            answers = []
    return starts


def _is_closing_check(cell: Cell) -> bool:
    """It knows nothing of repairs, carried errors or marks, so it would contradict the page."""
    return not notes(cell).get("own") and "selfcheck.summary(" in cell["source"]


def _as_released(cell: Cell) -> Cell:
    if "released" in notes(cell):
        return cell | {"source": released_source(cell), "outputs": []}
    # A check's output is the judge's findings, which the page sets out for itself.
    return cell | {"outputs": []} if role(cell) is Role.CHECK else cell


def _title(notebooks: dict[str, list[Cell]]) -> str:
    if len(notebooks) != 1:
        return ""
    [cells] = notebooks.values()
    prompts = (released_source(cell) for cell in cells if role(cell) is Role.PROMPT)
    heading = TITLE.match(next(prompts, ""))
    return heading[1] if heading else ""
