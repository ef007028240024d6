"""Plain nbgrader commands and the Formgrader's buttons, sent through psetkit's steps.

nbgrader has no setting for its loop over submissions. That loop deletes the last result before it
has a new one, follows students' links and skips stale work. It does build its exporter from the
configuration just before the loop, so the exporter named there takes the loop over.
"""

import logging
from fnmatch import fnmatchcase
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, GenerateAssignment, GenerateSolution, NbGraderException

from psetkit.base.errors import PsetError
from psetkit.course import Course


class Handover(NotebookExporter):
    """The exporter that takes over from the converter which builds it."""

    def __init__(self, *, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        parent.convert_notebooks = self._convert

    def _convert(self) -> None:
        converter: Any = self.parent
        pattern = converter.coursedir.assignment_id
        own_log = logging.getLogger("psetkit")
        parent, own_log.parent = own_log.parent, converter.log
        try:
            course = Course(converter.coursedir, converter.config)
            matches = [name for name in course.assignments() if fnmatchcase(name, pattern)]
            for assignment in matches or [course.find_assignment(pattern)]:
                _refuse_one_notebook(course, assignment)
                _run_step(converter, course, assignment)
        except PsetError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        finally:
            own_log.parent = parent


def _refuse_one_notebook(course: Course, assignment: str) -> None:
    pattern = course.directory.notebook_id
    notebooks = course.source(assignment).glob("[!.]*.ipynb")
    if not all(fnmatchcase(path.stem, pattern) for path in notebooks):
        raise PsetError(
            f"--notebook {pattern} (CourseDirectory.notebook_id) cannot be honoured: psetkit works "
            f"on all of {assignment}'s notebooks together. Run the command without it."
        )


def _run_step(converter: Any, course: Course, assignment: str) -> None:
    students = converter.coursedir.student_id or "*"
    if isinstance(converter, GenerateAssignment):
        from psetkit.release import release

        lines = release(course, assignment, record=not converter.no_database)
        converter.log.info("%s", "\n".join(lines))
    elif isinstance(converter, GenerateSolution):
        from psetkit.solutions import write_solution_folder

        converter.log.info("Wrote %s", write_solution_folder(course, assignment))
    elif isinstance(converter, Autograde):
        from psetkit.grade import grade
        from psetkit.grade.account import describe, raise_faults

        run = grade(course, assignment, students=students, force=converter.force)
        converter.log.info("%s", "\n".join(describe(run)))
        raise_faults(run)
    else:
        from psetkit.feedback import write_feedback

        chosen = None if students == "*" else course.submitters(assignment, students)
        write_feedback(course, assignment, chosen)
        converter.log.info("Wrote %s", course.feedback(assignment, students))
