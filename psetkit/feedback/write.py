"""Putting the pages where nbgrader's exchange and an LMS look for them."""

import io
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from psetkit.authoring.converters import refuse_unsupported
from psetkit.base.errors import PsetError
from psetkit.base.files import fill_folder, regular_files, write_whole
from psetkit.course import Course
from psetkit.course.timestamp import SECRET, TIMESTAMP
from psetkit.feedback.content import feedback_page
from psetkit.feedback.names import route_feedback
from psetkit.gradebook.standing import load_standings
from psetkit.pages.cells import CellRenderer, NeedsGrading, grade_again, graded_cells

MAX_NAMES = 10
ONE_LINE = re.compile(rb"\s*[!-~][ -~]{0,500}\s*")


@dataclass
class Feedback:
    """What was written: a page by student, who may yet gain or lose points, and the zip."""

    pages: dict[str, Path] = field(default_factory=dict)
    provisional: list[str] = field(default_factory=list)
    archive: Path | None = None
    by_hand: list[str] = field(default_factory=list)  # The LMS has no way to reach these.

    def warnings(self, assignment: str) -> list[str]:
        """What staff should know before they return the pages."""
        lines = []
        if self.by_hand:
            lines.append(
                "The LMS cannot deliver these, so send them yourself. They are in the zip under "
                f"the student's id: {', '.join(self.by_hand)}."
            )
        if self.provisional:
            lines.append(
                f"Provisional, with marks awaited or a flag: {len(self.provisional)}. "
                f"See `psetkit mark {assignment}`."
            )
        return lines


def write_feedback(course: Course, assignment: str, students: list[str] | None = None) -> Feedback:
    """Write pages afresh, for everyone or for these students. Only a whole class gets a zip.

    Work that must be graded again loses its old page, and is named once the rest are written.
    """
    refuse_unsupported(course, "GenerateFeedback")
    archive = course.exports(assignment) / "feedback.zip"
    written, refused = Feedback(), {}
    with course.lock(assignment):
        standings = {s.student: s for s in load_standings(course, assignment)}
        for student in students or ():
            if student not in standings or standings[student].status == "missing":
                raise PsetError(f"There is no work for {assignment} from {student!r}.")
        archive.unlink(missing_ok=True)
        render = CellRenderer(course.release(assignment))
        for student in standings if students is None else students:
            standing, folder = standings[student], course.feedback(assignment, student)
            try:
                notebooks = graded_cells(course, assignment, standing)
            except NeedsGrading as reason:
                fill_folder(folder, {})
                if standing.status != "missing":
                    refused[student] = str(reason)
                continue
            page = feedback_page(
                course.directory.course_id, assignment, standing, notebooks, render
            )
            # The exchange hands back a file for each notebook, so each gets the whole page.
            names = [*notebooks, *_names_in_the_exchange(course, assignment, student)]
            pages = {f"{name}.html": page for name in names}
            fill_folder(folder, {**pages, **_exchange_files(course, assignment, student)})
            written.pages[student] = folder / next(iter(pages))
            if standing.status != "graded":
                written.provisional.append(student)
        if students is None and written.pages:
            recipients = [standings[student] for student in written.pages]
            routes = route_feedback(course, assignment, recipients, f"{assignment}-feedback.html")
            write_whole(archive, _zipped(written.pages, routes.names))
            written.archive, written.by_hand = archive, routes.by_hand
    if refused:
        raise PsetError(
            f"Feedback was written for {len(written.pages)} of "
            f"{len(written.pages) + len(refused)} students. Not for:\n"
            + grade_again(assignment, refused)
        )
    return written


def preview_feedback(course: Course, assignment: str, student: str) -> bytes:
    """One student's page as it would now be. Nothing is written."""
    standings = load_standings(course, assignment, [student])
    if not standings or standings[0].status == "missing":
        raise PsetError(f"There is no work for {assignment} from {student!r}.")
    try:
        notebooks = graded_cells(course, assignment, standings[0])
    except NeedsGrading as reason:
        raise PsetError(grade_again(assignment, {student: str(reason)})) from None
    render = CellRenderer(course.release(assignment))
    return feedback_page(course.directory.course_id, assignment, standings[0], notebooks, render)


def _names_in_the_exchange(course: Course, assignment: str, student: str) -> list[str]:
    """Fetch Feedback asks by the names that the student gave their notebooks."""
    files = regular_files(course.submitted(assignment, student))
    notebooks = [name for name in files if name.endswith(".ipynb") and "/" not in name]
    return [Path(name).stem for name in notebooks[:MAX_NAMES]] if SECRET in files else []


def _exchange_files(course: Course, assignment: str, student: str) -> dict[str, bytes]:
    """`release_feedback` needs both files, which work from an LMS lacks.

    It names the released page after the secret, so one that is made up must not be guessable.
    """
    files = {TIMESTAMP: b"", SECRET: secrets.token_hex(64).encode()}
    earlier = regular_files(course.feedback(assignment, student))
    earlier.pop(TIMESTAMP, None)
    for found in (earlier, regular_files(course.submitted(assignment, student))):
        for name in files.keys() & found.keys():
            if ONE_LINE.fullmatch(content := found[name].read_bytes()):
                files[name] = content
    return files


def _zipped(pages: dict[str, Path], names: dict[str, str]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for student, name in names.items():
            archive.write(pages[student], name)
    return content.getvalue()
