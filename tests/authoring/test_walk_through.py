"""The walk-through of docs/authoring.md, done as it is printed."""

import json
import re
import zipfile

import nbformat
import pytest
from kit import CHECKOUT, Kit, cell_of

PAGE = (CHECKOUT / "docs/authoring.md").read_text()
WALK = PAGE.partition("\n## A walk-through\n")[2].partition("\n## Cells\n")[0]
HEADING_OR_BLOCK = re.compile(r"^### (.+)$|^```(\w+)\n((?s:.*?))^```$", re.MULTILINE)


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("walk"), "returns")
    cells = []
    for title, language, text in HEADING_OR_BLOCK.findall(WALK):
        if title:
            path = kit.root / title
        elif language == "sh":
            for line in text.splitlines():
                program, verb, assignment, *options = line.split()
                assert (program, assignment) == ("psetkit", "returns")
                kit.psetkit(verb, *options)
                assert not options or not (kit.root / "release").exists()
        elif path.suffix == ".ipynb":
            make = (
                nbformat.v4.new_code_cell if language == "python" else nbformat.v4.new_markdown_cell
            )
            cells.append(make(text.strip()))
            nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
    return kit


def test_students_get_stubs_points_and_requirements_but_no_claim(walked):
    with zipfile.ZipFile(walked.root / "handouts/returns-handout.zip") as handout:
        files = {
            name.removeprefix("returns/"): handout.read(name).decode()
            for name in handout.namelist()
        }
    assert "NotImplementedError" in files["ratios.py"] and ".std()" not in files["ratios.py"]
    assert files["requirements.txt"].split() == ["jupyterlab>=4", "matplotlib", "pandas"]
    assert "together with `ratios.py`" in files["START-HERE.md"] and "data/prices.csv" in files
    notebook = files["problems.ipynb"]
    assert "# Returns (10 points)" in notebook and "**4.** *1 point.*" in notebook
    assert not re.search("CELL|assert|claim|psetkit_number|mostly luck", notebook)
    assert not [name for name in files if "solution" in name]


def test_the_solutions_hold_the_plot_and_the_module(walked):
    page = (walked.root / "exports/returns/returns-solutions.html").read_text()
    assert "data:image/png" in page and "returns.std()" in page and "mostly luck" in page
    assert not re.search(
        "BEGIN SOLUTION|selfcheck.question|Question 4 says|https?://(?!www.w3)", page
    )
    nbformat.validate(
        json.loads((walked.root / "exports/returns/returns-solutions.ipynb").read_text())
    )


def test_a_students_own_module_is_the_one_graded(walked):
    solved = walked.solved()
    assert "Shrunk" in cell_of(solved, "q3-answer")["source"]
    for student, module in {"right": "r.mean() / r.std()", "wrong": "r.mean() / r.var()"}.items():
        walked.submit(student, solved)
        walked.submit(student, f"def sharpe(r):\n    return {module}\n".encode(), "ratios.py")
    walked.submit("without", solved)
    walked.psetkit("grade")
    assert {student: (s["q1"], s["q2"], s["q3"]) for student, s in walked.scores().items()} == {
        "right": (4, 2, 3),
        "wrong": (4, 0, 3),
        "without": (4, 0, 3),
    }
