"""One question's sheet, and a page on which to read the answers with their maths and plots."""

from dataclasses import dataclass
from os.path import relpath
from pathlib import Path

from markupsafe import Markup

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.base.tables import Value, write_table
from psetkit.base.text import count, did_you_mean, fold
from psetkit.course import Course
from psetkit.gradebook.marks import Given
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.model.notebook import Cell, Role, carries_points, grade_id, notes, role
from psetkit.pages.cells import CellRenderer, NeedsGrading, grade_again, graded_cells
from psetkit.pages.page import render_page
from psetkit.pages.questions import Asked, asked_questions, judged_cells
from psetkit.safehtml.sanitise import IMAGE_URL
from psetkit.sheets.ledger import Entry, Ledger, sheet_folder
from psetkit.sheets.read import has_unread_marks

MAX_CELL = 30_000  # characters; Excel spills a cell of over 32,767 into the next row


@dataclass
class Answer:
    key: str
    who: str
    text: str
    html: Markup
    given: Given
    note: str
    blank: bool


def write_sheet(course: Course, assignment: str, typed: str, anonymous: bool) -> tuple[Path, int]:
    """The sheet and its number of answers. Work left out is named once the rest is written."""
    with course.lock(assignment):
        standings = [s for s in load_standings(course, assignment) if s.status != "missing"]
        if not standings:
            raise PsetError(f"No work for {assignment} has been graded, so there is none to mark.")
        question = _find(asked_questions(standings), typed)
        path = sheet_folder(course, assignment) / f"{question.name}.csv"
        ledger = Ledger(course, assignment)
        _protect(path, ledger, assignment)

        render, answers, refused = CellRenderer(course.release(assignment)), [], {}
        for standing in standings:
            try:
                prompt, work, rubric = _parts(course, assignment, standing, question)
            except NeedsGrading as reason:
                refused[standing.student] = str(reason)
                continue
            answer = _answer(standing, question, work, render)
            digest = judged_cells(standing)[question.key].answer_digest
            given, place = answer.given, str(path.resolve())
            answer.key = ledger.add(
                Entry(standing.student, question.key, digest, given, given, place)
            )
            answers.append(answer)
        if not answers:
            raise PsetError(f"No sheet was written.\n{grade_again(assignment, refused)}")
        # Keys are random, so their order says nothing of who is who.
        answers.sort(key=lambda a: (a.blank, a.given.mark is not None, a.key if anonymous else ""))

        ledger.save()
        write_table(path, *_table(question, _text(prompt), _text(rubric), answers, anonymous))
        page = render_page(
            "answers",
            assignment=assignment,
            question=question,
            sheet=path.name,
            prompt=[render(cell) for cell in prompt],
            rubric=[render(cell) for cell in rubric],
            answers=answers,
            anonymous=anonymous,
        )
        write_whole(path.with_suffix(".html"), page)
    if refused:
        raise PsetError(f"{relpath(path)} was written without:\n{grade_again(assignment, refused)}")
    return path, len(answers)


def _find(questions: list[Asked], typed: str) -> Asked:
    """By its id or, where that is unambiguous, by its label however typed."""
    written = {question.name: question for question in questions if question.manual}
    if typed in written:
        return written[typed]
    alike = [q for q in questions if fold(typed) in (fold(q.name), fold(q.label))]
    if len(manual := [question for question in alike if question.manual]) == 1:
        return manual[0]
    if alike and not manual:
        raise PsetError(f"{typed} is graded automatically. Change its score in the Formgrader.")
    hint = did_you_mean(typed, [question.name for question in manual] or written)
    raise PsetError(f"The assignment has no written question called {typed!r}. {hint}")


def _protect(path: Path, ledger: Ledger, assignment: str) -> None:
    try:
        unread = path.exists() and has_unread_marks(path, ledger)
    except PsetError as error:
        raise PsetError(
            f"{path.name} may hold unread marks, so it was kept. Put it right or move it.\n{error}"
        ) from error
    if unread:
        raise PsetError(
            f"{path.name} has marks or comments that have not been read, so it was kept. "
            f"Run `psetkit mark {assignment} --read` first, or delete it."
        )


def _parts(
    course: Course, assignment: str, standing: Standing, question: Asked
) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The prompt, the student's work and the rubric."""
    notebook, cell_id = question.key
    cells = graded_cells(course, assignment, standing).get(notebook, [])
    place = next((n for n, cell in enumerate(cells) if grade_id(cell) == cell_id), None)
    if place is None or question.key not in judged_cells(standing):
        raise NeedsGrading("it was graded before the question was added")
    rubric = [c for c in cells if role(c) is Role.RUBRIC and notes(c)["for"] == cell_id]
    # A task is its own prompt, and is answered in the cells below it.
    is_task = role(cells[place]) is not Role.ANSWER
    work = [] if is_task else [cells[place]]
    for cell in cells[place + 1 :]:
        if carries_points(cell) or (not is_task and role(cell) not in (Role.RUBRIC, Role.ADDED)):
            break
        if role(cell) in (Role.ADDED, Role.OPEN, Role.ANSWER):
            work.append(cell)
    prompts = [cell for cell in cells[:place] if role(cell) is Role.PROMPT]
    return [cells[place]] if is_task else prompts[-1:], work, rubric


def _answer(standing: Standing, question: Asked, work: list[Cell], render: CellRenderer) -> Answer:
    mark, blank = standing.marks[question.key], judged_cells(standing)[question.key].blank
    flagged = "The submission is flagged." if standing.status == "flagged" else ""
    return Answer(
        key="",
        who=standing.name + (f" ({standing.student})" if standing.name != standing.student else ""),
        text="" if blank else _text(work),
        html=Markup().join(map(render, work)),
        given=Given.of(mark.auto_score, mark.manual_score, mark.needs_mark, mark.manual_comment),
        note=f"{mark.auto_comment} {flagged}".strip(),
        blank=blank,
    )


def _text(cells: list[Cell]) -> str:
    typed = "\n\n".join(str(notes(cell).get("typed", cell["source"])) for cell in cells)
    text = IMAGE_URL.sub("image", typed).strip()
    return text if len(text) <= MAX_CELL else f"{text[:MAX_CELL]}\n[The rest is on the page.]"


def _table(
    question: Asked, prompt: str, rubric: str, answers: list[Answer], anonymous: bool
) -> tuple[list[str], list[list[Value]]]:
    """The empty row keeps the rubric in place when a spreadsheet sorts the answers."""
    title = ["Question", f"{question.label}, out of {count(question.max_score, 'point')}"]
    rows: list[list[Value]] = [["Key", "Answer", "Mark", "Comment", "Note", "Student"]]
    rows += [[a.key, a.text, *a.given, a.note, a.who] for a in answers]
    body = [row[:-1] for row in rows] if anonymous else rows
    return title, [["Prompt", prompt], ["Rubric", rubric], [], *body]
