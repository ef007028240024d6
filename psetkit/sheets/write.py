"""One question's sheet, and a page on which to read the answers with their maths and plots."""

import shutil
from dataclasses import dataclass
from itertools import count as numbers
from os.path import relpath
from pathlib import Path

from markupsafe import Markup

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.base.tables import Value, write_table
from psetkit.base.text import count
from psetkit.course import Course
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.sheet_rows import SHEET_ROWS, SheetRow
from psetkit.gradebook.standing import Standing, load_standings, one_per_team
from psetkit.model.notebook import Cell, notes
from psetkit.model.rubric import read_rubrics
from psetkit.pages.cells import CellRenderer, NeedsGrading, grade_again, graded_cells
from psetkit.pages.page import render_page
from psetkit.pages.questions import Asked, asked_questions, find_question, prompt_and_answer
from psetkit.safehtml.markdown import render_markdown
from psetkit.safehtml.sanitise import IMAGE_URL
from psetkit.sheets.keys import add_row, row_for, sheet_folder
from psetkit.sheets.read import has_unread_edits

MAX_CELL = 30_000  # characters; Excel spills a cell of over 32,767 into the next row


@dataclass
class Answer:
    """One answer, as the sheet and its page show it."""

    row: SheetRow
    who: str
    text: str
    html: Markup
    note: str
    blank: bool
    key: str = ""


def write_sheet(
    course: Course, assignment: str, typed: str, anonymous: bool, encoding: str | None = None
) -> tuple[Path, int]:
    """Write a sheet, and return it with its number of answers.

    Work that must be graded again is left out, and named in an error once the rest is written.
    """
    with course.lock(assignment):
        standings = one_per_team(load_standings(course, assignment))
        if not standings:
            raise PsetError(f"No work for {assignment} has been graded, so there is none to mark.")
        question = find_question(asked_questions(standings), typed)
        if not question.manual:
            raise PsetError(f"{typed} is graded automatically. `psetkit adjust` changes a score.")
        render, answers, refused = CellRenderer(course.release(assignment)), [], {}
        for standing in standings:
            try:
                prompt, work = _parts(course, assignment, standing, question)
                answers.append(_answer(standing, question, work, render))
            except NeedsGrading as reason:
                refused[standing.student] = str(reason)
        if not answers:
            raise PsetError(f"No sheet was written.\n{grade_again(assignment, refused)}")

        path = sheet_folder(course, assignment) / f"{question.name}.csv"
        with open_book(course, assignment) as book:
            _protect(book, path, encoding)
            rows = SHEET_ROWS.load(book.connection, assignment)
            for answer in answers:
                answer.key = add_row(rows, assignment, answer.row)
            SHEET_ROWS.save(book.connection, assignment, {a.key: a.row for a in answers})
        # Keys are hashes, so their order says nothing of who is who.
        answers.sort(
            key=lambda a: (a.blank, a.row.printed.mark is not None, a.key if anonymous else "")
        )
        rubric = read_rubrics(course.tests(assignment)).get(question.key[1], "")
        _replace_sheet(path, *_table(question, _text(prompt), rubric, answers, anonymous))
        page = render_page(
            "answers",
            assignment=assignment,
            question=question,
            sheet=path.name,
            prompt=[render(cell) for cell in prompt],
            rubric=Markup(render_markdown(rubric, line_breaks=True)),
            answers=answers,
            anonymous=anonymous,
        )
        write_whole(path.with_suffix(".html"), page)
    if refused:
        raise PsetError(f"{relpath(path)} was written without:\n{grade_again(assignment, refused)}")
    return path, len(answers)


def _protect(book: Book, path: Path, encoding: str | None) -> None:
    try:
        unread = path.exists() and has_unread_edits(book, path, encoding)
    except PsetError as error:
        raise PsetError(
            f"{path.name} may hold unread marks, so it was kept. Put it right or move it.\n{error}"
        ) from error
    if unread:
        raise PsetError(
            f"{path.name} has marks or comments that have not been read, so it was kept. "
            f"Run `psetkit mark {book.assignment} --read` first, or delete it."
        )


def _replace_sheet(path: Path, title: list[str], rows: list[list[Value]]) -> None:
    """The old sheet moves to `earlier/`, since a TA may have kept notes in columns of their own."""
    new = path.with_name(f".{path.name}")
    write_table(new, title, rows)
    if path.exists() and path.read_bytes() != new.read_bytes():
        copies = (path.parent / "earlier" / f"{path.stem}-{n}.csv" for n in numbers(1))
        copy = next(copy for copy in copies if not copy.exists())
        copy.parent.mkdir(exist_ok=True)
        shutil.copy2(path, copy)
    new.replace(path)


def _parts(
    course: Course, assignment: str, standing: Standing, question: Asked
) -> tuple[list[Cell], list[Cell]]:
    notebook, cell_id = question.key
    parts = prompt_and_answer(graded_cells(course, assignment, standing).get(notebook, []), cell_id)
    if parts is None or question.key not in standing.judged:
        raise NeedsGrading("it was graded before the question was added")
    return parts


def _answer(standing: Standing, question: Asked, work: list[Cell], render: CellRenderer) -> Answer:
    mark, blank = standing.marks[question.key], standing.judged[question.key].blank
    flagged = "The submission is flagged." if standing.status == "flagged" else ""
    who = standing.name + (f" ({standing.student})" if standing.name != standing.student else "")
    return Answer(
        row_for(standing.author, mark),
        who=f"{who}, team {standing.team}" if standing.team else who,
        text="" if blank else _text(work),
        html=Markup().join(map(render, work)),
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
    rows += [[a.key, a.text, *a.row.printed, a.note, a.who] for a in answers]
    body = [row[:-1] for row in rows] if anonymous else rows
    return title, [["Prompt", prompt], ["Rubric", rubric], [], *body]
