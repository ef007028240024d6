"""Making the Formgrader's pages agree with what psetkit exports and returns."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import nbformat
from tornado import web

from psetkit.course import Course
from psetkit.formgrader.handler import Current, Record
from psetkit.gradebook.standing import Standing, load_standings
from psetkit.judge.present import with_rubrics
from psetkit.model.rubric import read_rubrics

_SCRIPT = Path(__file__).with_name("page.js")


class Page(Current):
    """A page, with the script that shows withheld totals and failed saves."""

    def write(self, chunk: Any) -> None:
        """Send the page with the script at its end."""
        if isinstance(chunk, str) and "</body>" in chunk and self.get_status() == 200:
            page, end, rest = chunk.rpartition("</body>")
            chunk = f"{page}<script>{_SCRIPT.read_text()}</script>{end}{rest}"
        super().write(chunk)


class SubmissionPage(Page):
    """A graded notebook, with its rubrics as they now are."""

    @property
    def exporter(self) -> Any:
        """What nbgrader asks for the notebook's HTML."""
        return self if self.course else super().exporter

    def from_filename(self, filename: str, resources: Record) -> Any:
        """The notebook as HTML."""
        assert self.course
        notebook = nbformat.read(filename, as_version=4)
        rubrics = read_rubrics(self.course.tests(resources["assignment_id"]))
        notebook["cells"] = with_rubrics(notebook["cells"], rubrics)
        resources["metadata"] = {"name": Path(filename).stem, "path": str(Path(filename).parent)}
        return super().exporter.from_notebook_node(nbformat.from_dict(notebook), resources)


class Totals(Current):
    """Lists of submissions."""

    def amend(self, course: Course, records: list[Record]) -> None:
        """Take off late penalties, and show no total for work that is held back."""
        by_assignment = defaultdict(list)
        for record in records:
            if record["id"]:
                by_assignment[record["name"]].append(record)
        for assignment, graded in by_assignment.items():
            students = {record["student"] for record in graded}
            standings = {s.student: s for s in load_standings(course, assignment, students)}
            for record in graded:
                if standing := standings.get(record["student"]):
                    record["score"] = _total([standing])
                    record["needs_manual_grade"] = standing.status != "graded"


class CourseTotals(Current):
    """The list of students, with each one's total over all assignments."""

    def amend(self, course: Course, records: list[Record]) -> None:
        """Add up the totals as they are exported."""
        standings = defaultdict(list)
        for assignment in [assignment.name for assignment in self.gradebook.assignments]:
            for standing in load_standings(course, assignment):
                standings[standing.student].append(standing)
        for record in records:
            if record["id"] in standings:
                record["score"] = _total(standings[record["id"]])


class ReleaseFeedback(Current):
    """The buttons that release feedback."""

    @web.authenticated
    def post(self, assignment: str, *student: str) -> None:
        """Release, unless no page has been written. nbgrader would call that a success."""
        if course := self.course:
            graded = student or [s.student for s in load_standings(course, assignment)]
            if not any(any(course.feedback(assignment, s).glob("*.html")) for s in graded):
                error = "There is no feedback to release. Generate it first."
                self.write(json.dumps({"success": False, "error": error, "log": error}))
                return
        super().post(assignment, *student)


def _total(standings: list[Standing]) -> float | None:
    if any(standing.status == "flagged" for standing in standings):
        return None
    return sum(standing.total for standing in standings)
