"""Roles, points and left-out questions, as they reach the students' copy. No notebook is run."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from psetkit.authoring.build import build_notebooks
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.model.notebook import grade_id, grading
from psetkit.model.skeleton import Skeleton

SET = [
    "# Set 1\n\nThere are 10 points. [[points:written]] are for prose.",
    "### CELL read-only\nimport math",
    "## Exercise 1.1 (6 points)",
    "### CELL read-only data\nN = 3  # given\nrows = range(N)",
    "**1.1 (a)** *[[points]].*",
    "### CELL answer a-answer\ndef double(x):\n    return 2 * x",
    "### CELL check a, 2.5 points\npass",
    "print(double(2))",
    "**1.1 (b)** *3.5 points.*",
    "### CELL answer b-answer\nsix = double(N)",
    "### CELL check b, 3.5 points\npass",
    "## Exercise 1.10 ([[points]])",
    "**1.10 (a)** Add [[N]] rows.",
    "### CELL answer c-answer\ntotal = sum(rows)",
    "### CELL check c, 3 points\npass",
    "print(total)",
    "### CELL claim\nassert total == 3\nassert N == 3",
    "**1.10 (b)** Why?",
    "<!-- CELL written d, 1 point -->\nBecause.",
    "### CELL read-only summary\nselfcheck.summary()",
]


@pytest.fixture
def released(tmp_path):
    def released(texts, leave_out=(), stage="released"):
        cells = [text if isinstance(text, dict) else as_cell(text) for text in texts]
        for folder in ("source/s", "grader_tests/s"):
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / "grader_tests/s/test_s.py").touch()
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "source/s/n.ipynb")
        settings = f"c.PsetKit.leave_out = {{'s': {list(leave_out)}}}"
        (tmp_path / "nbgrader_config.py").write_text(settings)
        source = Source(Course.open(tmp_path), "s")
        if source.wrong_figures:
            raise PsetError(source.wrong_figures[0])
        return Skeleton({"n": getattr(build_notebooks(source, source.edition)["n"], stage)})

    return released


def as_cell(text):
    is_code = text.startswith(("### ", "print", "%%", "# CELL", "# Cell"))
    return new_code_cell(text) if is_code else new_markdown_cell(text)


def text_of(skeleton):
    return "\n".join(cell["source"] for cell in skeleton.cells)


def points_of(skeleton):
    return {grade_id(c): grading(c)["points"] for c in skeleton.cells if grading(c).get("grade")}


def test_roles_become_metadata_and_points_are_filled_in(released):
    skeleton = released(SET)
    assert points_of(skeleton) == {"a": 2.5, "b": 3.5, "c": 3, "d": 1}
    text = text_of(skeleton)
    assert "1 point are for" in text and "*2.5 points.*" in text and "1.10 (4 points)" in text
    assert "CELL" not in text and "assert" not in text and "Because" not in text


def test_a_role_may_follow_a_magic_and_other_comments_stay(released):
    comments = ["# CELL 3: plots", "# Cell for your notes", "# Cell check that it all adds up"]
    skeleton = released(["%%time\n### CELL check a, 1 point\npass", *comments])
    assert [cell["source"] for cell in skeleton.cells] == ["%%time\npass", *comments]
    assert points_of(skeleton) == {"a": 1}


@pytest.mark.parametrize(
    "line",
    [
        "<!--CELL written d,1 point-->",
        "<!-- cell: written d, 1 point -->\r",
        "<!-- CEL\twritten\xa0d , 1  points -->",
    ],
)
def test_a_loosely_typed_line_still_hides_the_answer(released, line):
    skeleton = released([f"{line}\nBecause."])
    assert (points_of(skeleton), text_of(skeleton)) == ({"d": 1}, "YOUR ANSWER HERE")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("### CELL anwser a", "'anwser a' is not understood"),
        ("### CELL clam", "'clam' is not understood"),
        ("### CELL check a", "give its points"),
        ("### CELL check a 3 points", "is not understood"),
        ("### CELL check a, -3 points", "is not understood"),
        ("### CELL answer", "give the cell an id"),
        ("### CELL answer a, 3 points", "points go with"),
        ("### CELL answer a, claim", "no other role"),
        ("<!-- CELL answer a -->", "is `written`"),
    ],
)
def test_a_faulty_line_is_refused_with_its_place(released, line, told):
    with pytest.raises(PsetError, match=f"n.ipynb, cell 2.*{told}"):
        released(["Title", f"{line}\nx = 1"])


def test_the_text_and_the_panel_must_agree(released):
    panel = {"grade": True, "locked": True, "solution": False, "grade_id": "a", "schema_version": 3}
    cell = new_code_cell("pass", metadata={"nbgrader": panel | {"points": 2}})
    assert points_of(released([cell])) == {"a": 2}
    cell["source"] = "### CELL check a, 3 points"
    with pytest.raises(PsetError, match="points is 2"):
        released([cell])


@pytest.mark.parametrize("typed", ["There are 10", "(6", "*3.5"])
def test_typed_points_are_checked(released, typed):
    with pytest.raises(PsetError, match=r"but the cells carry .* Write \[\[points"):
        released([text.replace(f"{typed} points", f"{typed}1 points") for text in SET])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("`df[[col]]` and `df[[points]]`", "`df[[col]]` and `df[[points]]`"),
        ("```python\nnp.array([[a]])\n```", "```python\nnp.array([[a]])\n```"),
        (r"df\[[col]], \[[N]], \[[points]]", "df[[col]], [[N]], [[points]]"),
        (r"`f([[N]])`, $a \\[[N]]$", r"`f(3)`, $a \\3$"),
    ],
)
def test_brackets_that_quote_nothing_are_shown(released, written, shown):
    assert released([written, SET[3]]).cells[0]["source"] == shown


@pytest.mark.parametrize("written", ["df[[col]]", "`f([[NN]])`"])
def test_an_unknown_quote_is_refused_with_the_escape(released, written):
    with pytest.raises(PsetError, match=r"write \\\[\["):
        released([written, SET[3]])


def test_a_left_out_exercise_leaves_the_data_that_another_needs(released):
    skeleton = released(SET, ["1.1"])
    text = text_of(skeleton)
    assert points_of(skeleton) == {"c": 3, "d": 1} and skeleton.left_out == ["a", "b"]
    assert "There are 4 points." in text and "rows = range(N)" in text
    assert "double" not in text and "Exercise 1.1 " not in text


def test_the_last_exercise_goes_and_the_summary_stays(released):
    text = text_of(released(SET, ["1.10"]))
    assert "There are 6 points. 0 points are" in text and "1.10" not in text
    assert "selfcheck.summary(" in text


def test_a_left_out_part_takes_what_needs_its_answer(released):
    skeleton = released(SET, ["1.10 (a)", "b"])
    text = text_of(skeleton)
    assert points_of(skeleton) == {"a": 2.5, "d": 1}
    assert "1.1 (2.5 points)" in text and "1.10 (1 point)" in text
    assert "print(double(2))" in text and "print(total)" not in text and "Add 3 rows" not in text


def test_the_claims_that_need_no_left_out_answer_are_still_proved(released):
    proved = text_of(released([*SET, "(a) had [[points:c]]."], ["c"], stage="solution"))
    assert "assert N == 3" in proved and "assert total" not in proved and "had 0 points" in proved


@pytest.mark.parametrize(
    ("name", "told"),
    [("1.1 (a)", "b-answer uses `double`"), ("1.9", "no question called"), ("Exercise", "several")],
)
def test_what_cannot_be_left_out_is_named(released, name, told):
    with pytest.raises(PsetError, match=f"leave_out for s: .*{told}"):
        released(SET, [name])
