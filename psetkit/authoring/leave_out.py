"""Taking questions out of a notebook, and keeping whatever the other questions need of them."""

import ast
from itertools import takewhile

from psetkit.authoring.names import defined_by, needed_by
from psetkit.authoring.outline import sections, starts_part
from psetkit.authoring.roles import Tag, tags
from psetkit.base.errors import PsetError
from psetkit.model.code import names_bound, names_read, statements
from psetkit.model.notebook import Cell, Notebook, carries_points, grade_id, grading, is_code
from psetkit.model.skeleton import SUMMARY_CALL, headings


def leave_out(notebook: Notebook, questions: list[Cell], *, keep_answers: bool) -> list[Cell]:
    """Remove the questions whose cells with points these are. Returns the cells removed.

    An answer that a later question needs is an error. With `keep_answers` it stays in the
    notebook, though it is returned with the rest.
    """
    cells = notebook["cells"]
    gone = _cells_of(notebook, set(map(id, questions)))
    unavailable = set(map(id, questions))
    if not keep_answers:
        unavailable |= _answers_and_dependants(cells, gone)
    gone |= unavailable
    answers = {id(cell) for cell in cells if id(cell) in gone and _is_answer(cell)}
    needed: set[str] = set()
    for cell in reversed(cells):
        if needed & defined_by(cell) and id(cell) not in unavailable:
            gone.discard(id(cell))
        if id(cell) not in gone:
            needed = needed - defined_by(cell) | needed_by(cell)
    notebook["cells"] = [cell for cell in cells if id(cell) not in gone]
    return [cell for cell in cells if id(cell) in gone | answers]


def _cells_of(notebook: Notebook, questions: set[int]) -> set[int]:
    """Each question's prompt, answer and check, and any section with no question left in it."""
    cells = notebook["cells"]
    found: list[Cell] = []
    for index, cell in enumerate(cells):
        if id(cell) in questions:
            found += _part(cells[: index + 1], cells[index + 1 :], questions)
    for section in sections(notebook):
        if section.graded and all(id(cell) in questions for cell in section.graded):
            # A cell that opens with an outer heading belongs to that one too.
            if headings(section.cells[0])[0] != (section.level, section.title):
                raise PsetError(f"To leave out {section.title!r}, start a cell with its heading.")
            found += [cell for cell in section.cells if SUMMARY_CALL not in cell["source"]]
    return set(map(id, found))


def _part(before: list[Cell], after: list[Cell], questions: set[int]) -> list[Cell]:
    """From a part's prompt down to its cell with points, which is the last of `before`."""
    *above, graded = before
    # A check that shares its answer with the next check goes alone.
    following = takewhile(lambda cell: not (_is_answer(cell) or starts_part(cell)), after)
    if any(carries_points(cell) and id(cell) not in questions for cell in following):
        return [graded]
    part = [graded]
    for cell in reversed(above):
        if carries_points(cell) or headings(cell):
            break
        part.insert(0, cell)
        if starts_part(cell):
            return part
    # With no bold label to mark its start, the part begins at the prompt above its answer.
    answer = next((n for n, cell in enumerate(part) if _is_answer(cell)), len(part) - 1)
    if answer and not is_code(part[answer - 1]):
        return part[answer - 1 :]
    return part[answer:]


def _answers_and_dependants(cells: list[Cell], gone: set[int]) -> set[int]:
    """The answers that are left out, and the cells, such as plots, that cannot run without."""
    missing: set[str] = set()
    available: set[str] = set()
    dependants = set()
    for cell in cells:
        if Tag.CLAIM in tags(cell) and id(cell) not in gone:
            missing |= _trim_claims(cell, missing)
        lacks = needed_by(cell) & missing
        if lacks and id(cell) not in gone and (_is_answer(cell) or carries_points(cell)):
            raise PsetError(
                f"Cell {grade_id(cell)} uses `{min(lacks)}`, which comes from an answer that is "
                "left out. Leave its question out too, or keep both."
            )
        if lacks or (id(cell) in gone and _is_answer(cell)):
            dependants.add(id(cell))
            missing |= defined_by(cell) - available
        else:
            available |= defined_by(cell)
            missing -= defined_by(cell)
    return dependants


def _trim_claims(cell: Cell, missing: set[str]) -> set[str]:
    """Keep the claims that can still be checked. Returns the names that the others defined."""
    kept, lost = [], set[str]()
    for statement in statements(cell["source"]):
        if names_read(statement) & (missing | lost):
            lost |= names_bound(statement)
        else:
            kept.append(ast.unparse(statement))
    cell["source"] = "\n".join(kept)
    return lost


def _is_answer(cell: Cell) -> bool:
    return bool(grading(cell).get("solution"))
