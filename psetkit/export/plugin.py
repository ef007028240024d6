"""Plain `nbgrader export`, with names kept as text and unfinished grades left empty."""

from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import parse_utc
from traitlets import Bool

from psetkit.base.errors import PsetError
from psetkit.base.tables import Value, write_table
from psetkit.course import Course
from psetkit.export.grades import status_of
from psetkit.export.options import ExportOptions
from psetkit.gradebook.standing import load_standings

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


class SafeExport(ExportPlugin):
    """nbgrader's columns, then the status. Missing work scores 0, as it does in nbgrader."""

    unfinished = Bool(False, help="Export unmarked and flagged work as it stands.").tag(config=True)

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        try:
            # This mends the database's URL, so it must come before nbgrader opens the gradebook.
            self._course = Course(self.parent.coursedir, self.config)
        except PsetError as error:
            self.parent.fail(str(error))

    def export(self, gradebook: Gradebook) -> None:
        """Write a row for each assignment and student that nbgrader asks for."""
        options = ExportOptions(unfinished=self.unfinished, missing_zero=True)
        students, assignments = {*map(str, self.student)}, {*map(str, self.assignment)}
        rows: list[list[Value]] = []
        for assignment in gradebook.assignments:
            if assignments and assignment.name not in assignments:
                continue
            try:
                standings = load_standings(self._course, assignment.name)
            except PsetError as error:
                self.parent.fail(str(error))
            for s in (s for s in standings if not students or s.student in students):
                final = options.grade(s).points
                times = (assignment.duedate, parse_utc(s.late.submitted))
                rows.append(
                    [
                        *(assignment.name, *(time and str(time) for time in times)),
                        *(s.student, s.last_name, s.first_name, s.email),
                        None if final is None else s.raw_score,
                        *(s.late.penalty, final, s.max_score, status_of(s)),
                    ]
                )
        path = Path(self.to or "grades.csv")
        # No byte-order mark, since scripts read this file by nbgrader's headers.
        write_table(path, COLUMNS, rows, encoding="utf-8")
        self.log.info("Exported grades to %s", path)
        if withheld := sum(row[COLUMNS.index("score")] is None for row in rows):
            self.log.warning("%d scores are left empty: see the status column.", withheld)
