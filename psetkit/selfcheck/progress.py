"""What is left to do before submitting."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

PROSE_STUB = "YOUR ANSWER HERE"

# By question, what its last check found wrong: nothing, if it passed.
outcomes: dict[str, str] = {}


def summary(
    questions: Sequence[str] = (), written: Mapping[str, str] | None = None, notebook: str = ""
) -> None:
    """List what is unanswered or failing. The release fills in the arguments.

    `written` gives each written answer's label by cell id; they are read from the saved `notebook`.
    """
    labels = list(questions or outcomes)
    found = {label: outcomes.get(label, "its check has not been run.") for label in labels}
    problems = [f"✗ {label}: {problem}" for label, problem in found.items() if problem]
    print(f"{len(labels) - len(problems)} of {len(labels)} questions pass the visible checks.")
    problems += _written_problems(written or {}, Path(notebook))
    for problem in problems:
        print(problem)
    if not problems:
        print("Nothing is missing. Save the notebook and submit it; hidden tests follow.")


def _written_problems(written: Mapping[str, str], notebook: Path) -> list[str]:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (OSError, ValueError):
        cells = []
    saved = {
        cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"]).strip()
        for cell in cells
    }
    problems = []
    for cell_id, label in written.items():
        if cell_id not in saved:
            problems.append(f"? {label}: see for yourself that you have written this answer.")
        elif saved[cell_id] in ("", PROSE_STUB):
            problems.append(f"✗ {label}: no written answer in {notebook}, as last saved.")
    return problems
