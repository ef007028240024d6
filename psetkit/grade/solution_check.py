"""Grading the solution before any student, so that a broken grader costs nobody a point."""

import tempfile
from pathlib import Path

from psetkit.base.errors import GraderFault
from psetkit.base.files import fill_folder
from psetkit.course import Course
from psetkit.judge.jobs import Fault, Submission
from psetkit.judge.pool import Judges
from psetkit.judge.proved import Circumstances
from psetkit.model.notebook import dump_notebook

NAME = "the solution"
LOSSES_SHOWN = 5


def check_solution(course: Course, assignment: str, grader_digest: str, judges: Judges) -> None:
    """Stop if the solution loses a point with today's machine, packages and tests."""
    now = Circumstances.present(course, assignment, grader_digest)
    proved = Circumstances.last_proved(course, assignment)
    if (now.grader, now.tests) != (proved.grader, proved.tests):
        from psetkit.authoring.solved import solved_release  # It brings in all of the release.

        if not (solved := solved_release(course, assignment)):
            return
        notebooks, modules = solved
        contents = modules | {f"{name}.ipynb": dump_notebook(nb) for name, nb in notebooks.items()}
        # Among the records, which no student's process can read.
        with tempfile.TemporaryDirectory(dir=course.records) as folder:
            fill_folder(Path(folder), contents)
            files = {name: Path(folder, name) for name in contents}
            by_question = proved.by_question if now.grader == proved.grader else {}
            _grade(assignment, files, by_question, judges)
    now.by_question = judges.test_digests()
    now.record_as_proved(course, assignment)


def _grade(assignment: str, files: dict[str, Path], proved: dict[str, str], judges: Judges) -> None:
    """Judge the questions whose tests are not those `proved`, and all if they lose a point."""
    changed = frozenset(dict(judges.test_digests().items() - proved.items()))
    if proved and not _losses(judges, Submission(NAME, files, only=changed)):
        return
    if losses := _losses(judges, Submission(NAME, files)):
        reasons = "\n".join(f"  {loss}" for loss in losses[:LOSSES_SHOWN])
        raise GraderFault(
            f"The solution of {assignment} loses points here, so nobody was graded.\n{reasons}\n"
            "The machine, a package or a test is not what it was when the release was proved. "
            "Put that right, or correct the solution in the source. If it is meant to lose "
            "points, tag its cell `solution-fails`."
        )


def _losses(judges: Judges, solution: Submission) -> list[str]:
    [(_, outcome)] = judges.map([solution])
    if isinstance(outcome, Fault):
        return [outcome.message]
    evidence = {flag.cell: f" ({flag.evidence})" for flag in outcome.result.flags if flag.evidence}
    return [
        f"{cell.label}: {finding.title}. {finding.message}{evidence.get(cell.id, '')}"
        for cell in outcome.result.cells
        for finding in cell.findings
        if finding.earned < finding.points
    ]
