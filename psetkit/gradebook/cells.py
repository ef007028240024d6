"""A release's cells in the gradebook. They can be added and dropped after work is in."""

import json
from typing import Any

from nbgrader import api
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from psetkit.base.errors import PsetError
from psetkit.base.tables import write_table
from psetkit.course import Course
from psetkit.course.releases import require_release
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import connect
from psetkit.gradebook.layout import COMMENTS, GRADES, Layout
from psetkit.model.notebook import Notebook, grade_id, grading, points_by_cell


def record_release(course: Course, assignment: str, masters: dict[str, Notebook]) -> list[str]:
    """Make the gradebook's cells those of the notebooks. Returns notices for the instructor."""
    with connect(course) as connection:
        session = Session(connection)
        row = session.scalar(select(api.Assignment).filter_by(name=assignment))
        if row:
            Book(connection, course, assignment).load()  # Edits join the log before rows go.
        else:
            session.merge(api.Course(id=course.course_id))
            row = api.Assignment(assignment, course_id=course.course_id)
        session.add(row)
        known = {notebook.name for notebook in row.notebooks}
        row.notebooks += [api.Notebook(name=name) for name in masters if name not in known]
        dropped = []
        for notebook in list(row.notebooks):
            dropped += _update_cells(session, notebook, masters.get(notebook.name))
        session.flush()
        Book(connection, course, assignment).show_log()
        if not dropped:
            return []
        folder = course.exports(assignment)
        path = folder / f"dropped-marks-{len(list(folder.glob('dropped-marks-*'))) + 1}.csv"
        write_table(path, ["student", "cell", "mark", "comment"], dropped)
        return [f"Marks and comments on the cells that were dropped are kept in {path}."]


def read_masters(course: Course, assignment: str) -> dict[str, dict[str, str]]:
    """By notebook and grade id, each released cell's source with its hidden tests."""
    with connect(course) as connection:
        layout, released = Layout.read(connection, assignment), require_release(course, assignment)
        if points_by_cell(released) != layout.points or released.keys() != layout.notebooks.keys():
            raise PsetError(
                f"The release does not match the gradebook. Run `psetkit release {assignment}`."
            )
        return {name: layout.masters(connection, name) for name in released}


def _wanted(master: Notebook) -> dict[tuple[Any, str], dict[str, Any]]:
    """By table and name, the columns of each row that nbgrader keeps for a notebook."""
    wanted: dict[tuple[Any, str], dict[str, Any]] = {}
    for cell in master["cells"]:
        flags, name, kind = grading(cell), grade_id(cell), {"cell_type": cell["cell_type"]}
        for flag, table in (("grade", api.GradeCell), ("task", api.TaskCell)):
            if flags.get(flag):
                wanted[table, name] = kind | {"max_score": float(flags["points"])}
        if flags.get("solution"):
            wanted[api.SolutionCell, name] = {}
        if any(flags.get(flag) for flag in ("grade", "task", "solution", "locked")):
            locked = not flags.get("solution") and bool(flags.get("grade") or flags.get("locked"))
            text = {"source": cell["source"], "checksum": flags.get("checksum")}
            wanted[api.SourceCell, name] = kind | text | {"locked": locked}
    return wanted


def _update_cells(session: Session, notebook: Any, master: Notebook | None) -> list[list[Any]]:
    wanted = _wanted(master) if master else {}
    cells = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]
    existing = {(type(cell), cell.name): cell for cell in [*cells, *notebook.source_cells]}
    dropped = []
    for (table, name), cell in existing.items():
        if (table, name) in wanted:
            continue
        for grade in session.scalars(select(api.Grade).filter_by(cell_id=cell.id)):
            if grade.manual_score is not None:
                dropped.append([grade.student.id, name, grade.manual_score, ""])
        for comment in session.scalars(select(api.Comment).filter_by(cell_id=cell.id)):
            if comment.manual_comment:
                dropped.append([comment.student.id, name, "", comment.manual_comment])
        for rows in (GRADES, COMMENTS):
            session.execute(delete(rows).where(rows.c.cell_id == cell.id))
        session.delete(cell)
    for (table, name), columns in wanted.items():
        cell = existing.get((table, name)) or table(name=name, notebook=notebook)
        session.add(cell)
        for column, value in columns.items():
            setattr(cell, column, value)
    if master:
        notebook.kernelspec = json.dumps(master["metadata"].get("kernelspec", {}))
    else:
        for row in (*notebook.submissions, notebook):
            session.delete(row)
    return dropped
