"""An assignment's cells in the gradebook, and the rows that each submission needs for them."""

from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Table, func, insert, select

from psetkit.gradebook.database import assignment_id

Question = tuple[str, str]  # a notebook's name and a cell's id

NOTEBOOKS: Table = api.Notebook.__table__
CELLS: Table = api.BaseCell.__table__
SOURCES: Table = api.SourceCell.__table__
SUBMISSIONS: Table = api.SubmittedAssignment.__table__
SUBMITTED_NOTEBOOKS: Table = api.SubmittedNotebook.__table__
GRADES: Table = api.Grade.__table__
COMMENTS: Table = api.Comment.__table__


@dataclass(frozen=True)
class Layout:
    """The gradebook's keys. A task cell has both a grade and a comment."""

    assignment: str
    notebooks: dict[str, str]
    graded: dict[Question, str]
    commented: dict[Question, str]
    points: dict[Question, float]
    checksums: list[str]

    @classmethod
    def read(cls, connection: Connection, assignment: str) -> "Layout":
        key = assignment_id(connection, assignment)
        ours = NOTEBOOKS.c.assignment_id == key
        grades, tasks = api.GradeCell.__table__, api.TaskCell.__table__
        rows = connection.execute(
            select(NOTEBOOKS.c.name, CELLS.c.name, CELLS.c.id, CELLS.c.type)
            .add_columns(func.coalesce(grades.c.max_score, tasks.c.max_score))
            .select_from(NOTEBOOKS.join(CELLS).outerjoin(grades).outerjoin(tasks))
            .where(ours)
        ).all()
        notebooks = connection.execute(select(NOTEBOOKS.c.name, NOTEBOOKS.c.id).where(ours))
        checksums = select(SOURCES.c.checksum).join_from(SOURCES, NOTEBOOKS).where(ours)
        return cls(
            key,
            {row.name: row.id for row in notebooks},
            graded={(nb, cell): id_ for nb, cell, id_, kind, _ in rows if kind != "SolutionCell"},
            commented={(nb, cell): id_ for nb, cell, id_, kind, _ in rows if kind != "GradeCell"},
            points={(nb, cell): points for nb, cell, _, _, points in rows if points is not None},
            checksums=sorted(filter(None, connection.scalars(checksums))),
        )

    def masters(self, connection: Connection, notebook: str) -> dict[str, str]:
        """By grade id, each cell's source with its hidden tests."""
        query = select(SOURCES.c.name, SOURCES.c.source)
        rows = connection.execute(query.where(SOURCES.c.notebook_id == self.notebooks[notebook]))
        return {row.name: row.source for row in rows}

    def submitted_notebook(self, connection: Connection, submission: str, name: str) -> str:
        """The key of one notebook of a submission, with a row for every grade and comment."""
        keys = {"assignment_id": submission, "notebook_id": self.notebooks[name]}
        notebook = find_or_add(connection, SUBMITTED_NOTEBOOKS, **keys)
        for table, cells in ((GRADES, self.graded), (COMMENTS, self.commented)):
            wanted = [key for (owner, _), key in cells.items() if owner == name]
            present = rows_of(connection, table, notebook, wanted)
            rows = [{"notebook_id": notebook, "cell_id": c} for c in wanted if c not in present]
            if rows:
                connection.execute(insert(table), rows)
        return notebook


def rows_of(
    connection: Connection, table: Table, notebook: str, cells: list[str]
) -> dict[str, Any]:
    # The table's only index starts with the cell, so naming the cells avoids a scan of the class.
    query = select(table).where(table.c.cell_id.in_(cells), table.c.notebook_id == notebook)
    return {row.cell_id: row for row in connection.execute(query)}


def find_or_add(connection: Connection, table: Table, **keys: str) -> str:
    found = connection.scalar(select(table.c.id).filter_by(**keys))
    if found is None:
        found = keys.get("id") or api.new_uuid()
        connection.execute(insert(table), keys | {"id": found})
    return str(found)
