"""An assignment's cells in the gradebook."""

from dataclasses import dataclass

from nbgrader import api
from sqlalchemy import Connection, Table, func, select

from psetkit.base.errors import PsetError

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
    """The gradebook's keys for an assignment's cells. A task has both a grade and a comment."""

    assignment: str
    notebooks: dict[str, str]
    graded: dict[Question, str]
    commented: dict[Question, str]
    points: dict[Question, float]
    checksums: list[str]

    @property
    def written(self) -> set[Question]:
        """The questions that a TA marks."""
        return self.graded.keys() & self.commented.keys()

    @classmethod
    def read(cls, connection: Connection, assignment: str) -> "Layout":
        """The assignment's layout as it now is."""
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


def assignment_id(connection: Connection, assignment: str) -> str:
    """The gradebook's key for an assignment."""
    table = api.Assignment.__table__
    found = connection.scalar(select(table.c.id).where(table.c.name == assignment))
    if found is None:
        raise PsetError(
            f"{assignment} is not in the gradebook. Run `psetkit release {assignment}`."
        )
    return str(found)
