"""What a student's page says. Nothing reaches the template that a student may not read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from psetkit.gradebook.marks import Mark
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, Role, grade_id, notes, released_source, role
from psetkit.model.result import CellResult, Finding
from psetkit.pages.cells import CellRenderer
from psetkit.pages.page import render_page
from psetkit.safehtml.markdown import render_markdown

FOR_THE_TA = (Role.RUBRIC, Role.NOTICE)
TITLE = re.compile(r"\s*# +(.+)")


@dataclass
class Scored:
    """One question on the page."""

    anchor: str
    judged: CellResult
    mark: Mark
    comments: list[Markup] = field(default_factory=list)

    @property
    def score(self) -> float:
        return self.mark.score or 0

    @property
    def state(self) -> str:
        if self.mark.needs_mark:
            return "waiting"
        if self.score >= self.mark.max_score - 1e-6:
            return "full"
        return "part" if self.score > 0 else "none"

    @property
    def lost(self) -> dict[str, list[Finding]]:
        return _by_message(f for f in self.judged.findings if f.earned < f.points)

    @property
    def passed(self) -> dict[str, list[Finding]]:
        return _by_message(f for f in self.judged.findings if f.earned >= f.points)

    @property
    def overruled(self) -> bool:
        mark = self.mark
        scores = (mark.auto_score, mark.manual_score)
        return not mark.manual and None not in scores and mark.auto_score != mark.manual_score


@dataclass
class Shown:
    """One cell of the work. `starts` is the anchor of the question whose answer begins here."""

    html: Markup
    role: Role
    question: Scored | None
    starts: str = ""
    comment: Markup | None = None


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
    for graded in standing.result.notebooks:
        questions = {
            cell.id: Scored(f"q{len(work)}-{place}", cell, standing.marks[graded.name, cell.id])
            for place, cell in enumerate(graded.cells)
            if (graded.name, cell.id) in standing.marks
        }
        work += _show(graded.name, notebooks[graded.name], questions, standing, render)
        for heading, group in groupby(questions.values(), lambda q: q.judged.section):
            names = (graded.name if len(notebooks) > 1 else "", heading)
            sections.append((": ".join(filter(None, names)), list(group)))
    return render_page(
        "feedback",
        course=course_name,
        title=_title(notebooks) or assignment,
        standing=standing,
        waiting=[mark for mark in standing.marks.values() if mark.needs_mark],
        repairs=[repair for graded in standing.result.notebooks for repair in graded.repairs],
        sections=sections,
        work=work,
    )


def _show(
    notebook: str,
    cells: list[Cell],
    questions: dict[str, Scored],
    standing: Standing,
    render: CellRenderer,
) -> list[Shown]:
    """The work as its student may see it. Each comment also goes to the next question."""
    work: list[Shown] = []
    answers: list[Shown] = []
    for cell in cells:
        if role(cell) in FOR_THE_TA:
            continue
        question = questions.get(grade_id(cell))
        shown = Shown(render(_as_released(cell)), role(cell), question)
        work.append(shown)
        comment = standing.comments.get((notebook, grade_id(cell)))
        if comment:
            shown.comment = Markup(render_markdown(comment))
        if question or shown.role is Role.ANSWER:
            answers.append(shown)
        if question:
            answers[0].starts = question.anchor
            question.comments = [answer.comment for answer in answers if answer.comment]
            answers = []
    return work


def _by_message(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """One slip often shows in several tests, in the same words."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.message, []).append(finding)
    return grouped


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
