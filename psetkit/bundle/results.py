"""Gradescope's `results.json`. Only what ran without a hidden test is shown before publication."""

from typing import Any

from psetkit.base.text import points
from psetkit.judge.jobs import Graded
from psetkit.model.code import statements
from psetkit.model.notebook import grade_id, parse_notebook
from psetkit.model.result import CellResult, Finding, Flag, Result

Test = dict[str, Any]
REVIEW = "NEEDS REVIEW"
_LATER = "Your score and the hidden tests' findings appear when grades are published."
_NOT_FINAL = "This score is not final: a member of staff needs to look at your work."
_OUR_FAULT = (
    "The autograder failed or did not finish. This is a fault of the grader, and 0 is not your "
    "score. Please tell the course's staff."
)


def shown_at_once(visible: Graded) -> list[Test]:
    """The repairs and the visible checks, from a run that held no hidden test."""
    tests = []
    for notebook in visible.result.notebooks:
        if notebook.unreadable:
            causes = [flag.text for flag in notebook.flags if flag.kind == "Unreadable file"]
            lines = [*causes, f"Submit {notebook.name}.ipynb again, as Jupyter saves it."]
            tests.append(_test("We could not read your file", "visible", lines, status="failed"))
            continue
        if notebook.repairs:
            tests.append(_test(f"Repairs to {notebook.name}", "visible", notebook.repairs))
        cells = parse_notebook(visible.notebooks[f"{notebook.name}.ipynb"])["cells"]
        by_id = {grade_id(cell): cell for cell in cells}
        for cell in notebook.cells:
            # An ordinary test cell may hold nothing but hidden tests.
            if cell.kind == "automatic" and statements(by_id[cell.id]["source"]):
                tests.append(_visible_check(cell, by_id[cell.id]["outputs"]))
            elif cell.kind == "manual" and cell.blank:
                lines = ["This question is not answered."]
                tests.append(_test(cell.label, "visible", lines, status="failed"))
    return tests


def scored(result: Result, shown: list[Test]) -> dict[str, Any]:
    """The results of a run that ended. A flagged question has no score of its own."""
    tests = list(shown)
    if result.flags:
        tests.append(_test(REVIEW, "after_published", [_NOT_FINAL], status="failed"))
        tests.append(_test(f"{REVIEW}: for staff", "hidden", list(map(_for_staff, result.flags))))
    for notebook in result.notebooks:
        flagged = {flag.cell for flag in notebook.flags}
        for cell in notebook.cells:
            if cell.kind == "automatic":
                # A flag that names no question, such as another edition's, puts all in doubt.
                in_doubt = cell.id in flagged or ("" in flagged and cell.score != cell.max_score)
                tests.append(_question(cell, in_doubt))
    return _results(result.automatic_score, _LATER, tests, needs_review=bool(result.flags))


def failed(cause: str, shown: list[Test]) -> dict[str, Any]:
    """The results of a run that the grader could not finish. The cause may quote hidden tests."""
    tests = [
        *shown,
        # While any test awaits publication, Gradescope does not show the total.
        _test(f"{REVIEW}: not graded", "after_published", [_OUR_FAULT], status="failed"),
        _test("The grader's fault: for staff", "hidden", [cause]),
    ]
    return _results(0, _OUR_FAULT, tests, needs_review=True)


def _visible_check(cell: CellResult, outputs: list[dict[str, Any]]) -> Test:
    passed = cell.score == cell.max_score and not any(f.cause for f in cell.findings)
    told = [output["evalue"] for output in outputs if output.get("ename") == "NotYet"]
    lines = ["Passed."] if passed else told or [finding.message for finding in cell.findings]
    status = "passed" if passed else "failed"
    return _test(f"{cell.label}: visible check", "visible", lines, status=status)


def _question(cell: CellResult, in_doubt: bool) -> Test:
    lines = list(map(_finding, cell.findings))
    if in_doubt:
        so_far = f"{points(cell.score or 0)} of {points(cell.max_score)} so far"
        return _test(f"{cell.label}: {REVIEW}, {so_far}", "after_published", [_NOT_FINAL, *lines])
    return _test(cell.label, "after_published", lines, score=cell.score, max_score=cell.max_score)


def _finding(finding: Finding) -> str:
    mark = "✓" if finding.earned == finding.points else "✗"
    line = f"{mark} {points(finding.earned)}/{points(finding.points)}  {finding.title}"
    return f"{line}\n    {finding.message}" if finding.message else line


def _for_staff(flag: Flag) -> str:
    return f"{flag.kind}: {flag.text}\n{flag.evidence}".strip()


def _test(name: str, visibility: str, lines: list[str], **more: object) -> Test:
    text = {"output": "\n".join(lines), "name_format": "text", "output_format": "text"}
    return {"name": name, "visibility": visibility, **text, **more}


def _results(score: float, output: str, tests: list[Test], needs_review: bool) -> dict[str, Any]:
    return {
        "score": score,
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": needs_review},
        "tests": tests,
    }
