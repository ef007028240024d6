"""Grading the solution before any student, so that a broken grader costs nobody a point."""

import tempfile
from pathlib import Path

from psetkit.base.errors import GraderFault
from psetkit.base.files import write_whole
from psetkit.course import Course
from psetkit.judge.jobs import Fault, Graded, Submission
from psetkit.judge.pool import Judges
from psetkit.judge.proved import is_proved, record_proof
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import dump_notebook

LOSSES_SHOWN = 5


def check_solution(course: Course, assignment: str, spec: AssignmentSpec, judges: Judges) -> None:
    """Stop if the solution loses a point with today's machine, packages and tests."""
    if is_proved(course, assignment, spec):
        return
    from psetkit.authoring.solved import solved_release  # It brings in the whole of the release.

    if not (solved := solved_release(course, assignment)):
        return
    notebooks, modules = solved
    contents = modules | {f"{name}.ipynb": dump_notebook(nb) for name, nb in notebooks.items()}
    # Among the records, which no student's process can read.
    with tempfile.TemporaryDirectory(dir=course.records) as folder:
        files = {name: Path(folder, name) for name in contents}
        for name, content in contents.items():
            write_whole(files[name], content)
        [(_, outcome)] = judges.map([Submission("the solution", files)])
    if losses := _losses(outcome):
        reasons = "\n".join(f"  {loss}" for loss in losses[:LOSSES_SHOWN])
        raise GraderFault(
            f"The solution of {assignment} loses points here, so nobody was graded.\n{reasons}\n"
            "The machine, a package or a test is not what it was when the release was proved. "
            "Put that right, or correct the solution in the source. If it is meant to lose "
            "points, tag its cell `solution-fails`."
        )
    record_proof(course, assignment, spec)


def _losses(outcome: Graded | Fault) -> list[str]:
    if isinstance(outcome, Fault):
        return [outcome.message]
    evidence = {flag.cell: f" ({flag.evidence})" for flag in outcome.result.flags if flag.evidence}
    return [
        f"{cell.label}: {finding.title}. {finding.message}{evidence.get(cell.id, '')}"
        for cell in outcome.result.cells
        for finding in cell.findings
        if finding.earned < finding.points
    ]
