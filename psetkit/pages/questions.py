"""The assignment's questions: their names, and the cells that ask and answer each."""

from dataclasses import dataclass

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, fold
from psetkit.gradebook.layout import Question
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, Role, carries_points, grade_id, role


@dataclass(frozen=True)
class Asked:
    """One question as staff see it.

    `name` is the cell's id, with its notebook's name first where two notebooks share the id.
    """

    key: Question
    name: str
    label: str
    max_score: float
    manual: bool


def asked_questions(standings: list[Standing]) -> list[Asked]:
    """The questions, in the notebooks' order. An empty class has none."""
    marks = standings[0].marks if standings else {}
    labels: dict[Question, str] = {}
    for standing in standings:
        labels = {key: cell.label for key, cell in standing.judged.items()} | labels
        if not standing.stale and labels.keys() >= marks.keys():
            break
    ids, several = [cell for _, cell in marks], len({notebook for notebook, _ in marks}) > 1
    return [
        Asked(
            key,
            f"{mark.notebook}.{mark.cell}" if ids.count(mark.cell) > 1 else mark.cell,
            (f"{mark.notebook}: " if several else "") + labels.get(key, mark.cell),
            mark.max_score,
            mark.manual,
        )
        for key, mark in marks.items()
    ]


def find_question(questions: list[Asked], typed: str) -> Asked:
    """The question with this id or, where that is unambiguous, this label however typed."""
    exact = [question for question in questions if question.name == typed]
    alike = exact or [q for q in questions if fold(typed) in (fold(q.name), fold(q.label))]
    if len(alike) > 1:
        alike = [question for question in alike if question.manual] or alike
    if len(alike) == 1:
        return alike[0]
    hint = did_you_mean(typed, [question.name for question in alike or questions])
    raise PsetError(f"The assignment has no one question called {typed!r}. {hint}")


def prompt_and_answer(cells: list[Cell], cell_id: str) -> tuple[list[Cell], list[Cell]] | None:
    """A written question's prompt and the student's work on it, if the graded notebook has them."""
    place = next((n for n, cell in enumerate(cells) if grade_id(cell) == cell_id), None)
    if place is None:
        return None
    # A task is its own prompt, and is answered in the cells below it.
    is_task = role(cells[place]) is not Role.ANSWER
    work = [] if is_task else [cells[place]]
    for cell in cells[place + 1 :]:
        if carries_points(cell) or (not is_task and role(cell) not in (Role.RUBRIC, Role.ADDED)):
            break
        if role(cell) in (Role.ADDED, Role.OPEN, Role.ANSWER):
            work.append(cell)
    prompts = [cell for cell in cells[:place] if role(cell) is Role.PROMPT]
    return [cells[place]] if is_task else prompts[-1:], work
