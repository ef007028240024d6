"""What the marking page is sent about one answer, and about its question."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from psetkit.authoring.solved import solved_release
from psetkit.base.errors import PsetError
from psetkit.base.text import count, listed, points
from psetkit.gradebook.decisions import SetMark
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, Role, carries_points, grade_id, is_code, notes, role
from psetkit.model.result import CellResult
from psetkit.model.rubric import guidance, read_rubrics, score_of
from psetkit.pages.questions import Asked, prompt_and_answer
from psetkit.safehtml.markdown import render_markdown
from psetkit.serve.pile import Answer, alias, decision_id, last_graded_cells, read_content
from psetkit.serve.room import Room
from psetkit.serve.snapshot import Snapshot

MOST_RELATED = 8
markdown = lru_cache(maxsize=1024)(render_markdown)


@dataclass
class Part:
    """A stretch of a notebook: one question with its answer, or some output between questions."""

    html: Markup
    judged: CellResult | None = None
    mark: Mark | None = None


def rubric_json(room: Room, snapshot: Snapshot, question: Asked) -> dict[str, object]:
    """The rubric, with the score from which its items count."""
    items = snapshot.rubrics.get(question.key, ())
    text = read_rubrics(room.course.tests(room.assignment)).get(question.key[1], "")
    return {
        "items": [
            {
                "id": item.id,
                "points": item.points,
                "note": item.note,
                "words": item.words,
                "html": markdown(item.note),
            }
            for item in items
        ],
        "guidance": markdown(guidance(text)),
        "start": score_of(items, (), question.max_score),
        "most": question.max_score,
    }


def model_answer(room: Room, question: Asked) -> Markup:
    """The source's answer in the released edition, if the source has one."""
    notebook, cell_id = question.key
    solved = solved_release(room.course, room.assignment)
    for cell in solved[0][notebook]["cells"] if solved else ():
        if grade_id(cell) == cell_id and cell["metadata"]["nbgrader"].get("solution"):
            return room.render(cell)
    return Markup()


def answer_cells(room: Room, answer: Answer, question: Asked) -> tuple[Standing, list[Cell]]:
    """One of the answer's students, and their notebook. Grading may just have replaced some."""
    for standing in answer.students:
        cells = last_graded_cells(room.course, room.assignment, standing)
        content = read_content(standing, cells, question)
        if content and content.key == answer.key:
            return standing, cells[question.key[0]]
    raise PsetError("This answer is being graded again.")


def work_html(room: Room, cells: dict[str, list[Cell]], question: Asked) -> Markup:
    """The cells in which a student answered a question, written or automatic."""
    return Markup().join(map(room.render, _work_on(cells.get(question.key[0], []), question)))


def answer_html(room: Room, standing: Standing, question: Asked) -> Markup:
    """One student's answer to one question, or nothing if it cannot be shown."""
    return work_html(room, last_graded_cells(room.course, room.assignment, standing), question)


def _work_on(cells: list[Cell], question: Asked) -> list[Cell]:
    if question.manual:
        return (prompt_and_answer(cells, question.key[1]) or ([], []))[1]
    work: list[Cell] = []
    for cell in cells:
        if role(cell) is Role.ANSWER or (role(cell) is Role.ADDED and is_code(cell)):
            work.append(cell)
        if grade_id(cell) == question.key[1]:
            return work
        if carries_points(cell):
            work = []
    return []


def related_parts(room: Room, standing: Standing, cells: list[Cell], question: Asked) -> list[Part]:
    """The student's code, scores and outputs that lead up to a written question, nearest first.

    They reach back to the start of its section, or further if that section has none.
    """
    notebook, cell_id = question.key
    judged, parts = standing.judged, list[Part]()
    place = [grade_id(cell) for cell in cells].index(cell_id)
    section = notes(cells[place]).get("section")
    for cell in reversed(cells[:place]):
        key = notebook, grade_id(cell)
        if key in judged and key in standing.marks:
            if judged[key].section != section and any(part.judged for part in parts):
                break
            section = judged[key].section
            if judged[key].kind == "automatic":
                parts.append(Part(Markup(), judged[key], standing.marks[key]))
        elif is_code(cell) and role(cell) is Role.ANSWER and parts:
            parts[-1].html = room.render(cell) + parts[-1].html
        elif is_code(cell) and cell["outputs"]:
            parts.append(Part(room.render(cell | {"source": ""})))
    return parts[:MOST_RELATED]


def answer_json(answer: Answer) -> dict[str, object]:
    """An answer's mark and what a marker should know of it, without its cells."""
    mark = answer.latest
    action = mark.marked_by.action if mark.marked_by else None
    typed = action.points if isinstance(action, SetMark) else mark.manual_score
    in_dispute = len(answer.scores) > 1 or any(other.rival for other in answer.marks)
    return {
        "key": answer.key,
        "student": alias(answer.students[0].student),
        "count": len(answer.students),
        "names": listed([standing.team or standing.name for standing in answer.students]),
        "choice": {"items": mark.items, "mark": typed, "comment": mark.manual_comment},
        "seen": decision_id(mark),
        "unmarked": answer.needs_mark,
        "settled": not answer.needs_mark and not in_dispute,
        "state": _state(answer),
        "notes": list(dict.fromkeys(_notes(answer))),
    }


def _state(answer: Answer) -> str:
    if answer.passed:
        return "Passed to the lead"
    if answer.needs_mark:
        return "Not marked"
    marking = answer.latest.marked_by
    return f"Marked by {marking.by.who}" if marking else "Blank, so 0"


def _notes(answer: Answer) -> Iterator[str]:
    scores, waiting = ", ".join(map(points, answer.scores)), sum(m.needs_mark for m in answer.marks)
    if answer.scores and waiting:
        yield f"The same answer already has {scores}. Saving marks {count(waiting, 'new one')}."
    elif len(answer.scores) > 1:
        yield f"These identical answers have different marks: {scores}. Saving gives all the same."
    for standing, mark in zip(answer.students, answer.marks, strict=True):
        if mark.referred_by:
            yield f"{mark.referred_by.by.who} asks: {mark.referred_by.by.reason}"
        if mark.rival and mark.marked_by:
            yield f"{mark.marked_by.by.who} replaced {mark.rival.by.who}'s mark without seeing it."
        if mark.auto_comment:
            yield mark.auto_comment
        if standing.stale:
            yield "This work awaits grading again. A mark stays if the answer has not changed."
        yield from (f"Flagged: {f.flag.kind}." for f in standing.flags if not f.settled_by)
