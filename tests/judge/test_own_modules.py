"""A module that is released as a stub, and data files for the hidden tests."""

import pytest
from kit import cell_of

from psetkit.model.result import Cause

SOURCE = '''"""Shapes."""


def square(x):
    ### BEGIN SOLUTION
    return x * x
    ### END SOLUTION
'''
RIGHT = b"def square(x):\n    return x**2\n"
TEST = """
from pathlib import Path

HIDDEN = float(Path("data/hidden.txt").read_text())


@pytest.mark.cell("q1")
def test_square(student):
    "The square of a number"
    with open("data/side.txt") as file:
        side = float(file.read())
    results = student.results("square", [(side,), (HIDDEN,)])
    student.measure("Square", results[0], {"Side": side})
    assert results == [side**2, HIDDEN**2]
"""
FILES = {
    "right": {"shapes.py": RIGHT},
    "right_otherwise": {"shapes.py": RIGHT + b"# Another way.\n"},
    "renamed": {"Shapes (1).py": RIGHT},
    "forgotten": {},
    "raises": {"shapes.py": b"def square(x):\n    y = 0\n    return x / y\n"},
    "cannot_be_imported": {"shapes.py": b"def square(x):\nreturn x * x\n"},
    "changed_our_data": {"shapes.py": RIGHT, "data/side.txt": b"5\n"},
    "windows_lines": {"shapes.py": RIGHT, "data/side.txt": b"3\r\n"},
}


@pytest.fixture(scope="module")
def graded(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("modules") / "course")
    source, tests = kit.root / "source/circles", kit.root / "grader_tests/circles"
    for folder, name, text in ((source, "side.txt", "3\n"), (tests, "hidden.txt", "11\n")):
        (folder / "data").mkdir()
        (folder / "data" / name).write_text(text)
    (source / "shapes.py").write_text(SOURCE)
    with (tests / "test_answers.py").open("a") as file:
        file.write(TEST)
    notebook = kit.source()
    cell_of(notebook, "set-up")["source"] = (
        f"from shapes import square\n{cell_of(notebook, 'set-up')['source']}"
    )
    kit.save_source(notebook)
    kit.psetkit("release")
    for student, files in FILES.items():
        kit.submit(student, kit.solved())
        for name, content in files.items():
            kit.submit(student, content, name)
    kit.submit("in_a_folder", kit.solved(), "circles/problems.ipynb")
    kit.submit("in_a_folder", RIGHT, "circles/shapes.py")
    kit.psetkit("grade")
    return kit


@pytest.mark.parametrize("student", ["right", "renamed", "in_a_folder", "changed_our_data"])
def test_the_students_copy_is_graded_and_kept(graded, student):
    result = graded.result(student)
    assert (result.automatic_score, result.flags) == (8, [])
    assert (graded.root / "autograded" / student / "circles/shapes.py").read_bytes() == RIGHT


def test_a_module_that_was_not_handed_in_is_flagged(graded):
    assert [flag.kind for flag in graded.result("forgotten").flags] == ["Missing module"]


@pytest.mark.parametrize(("student", "line"), [("raises", 3), ("cannot_be_imported", 2)])
def test_an_error_in_a_module_has_its_line_and_costs_only_its_own_points(graded, student, line):
    result = graded.result(student)
    finding = result.cells[0].findings[-1]
    assert finding.cause == Cause.ERROR and f"line {line} of `shapes.py`" in finding.message
    assert (result.automatic_score, result.flags) == (6.5, [])


def test_the_repairs_say_when_our_file_replaced_theirs(graded):
    [repair] = graded.result("changed_our_data").notebooks[0].repairs
    assert "data/side.txt was used in place of yours" in repair
    assert graded.result("windows_lines").notebooks[0].repairs == []


def test_a_module_counts_in_the_digests_of_code_and_not_of_prose(graded):
    one, other = graded.result("right").cells, graded.result("right_otherwise").cells
    assert one[0].answer_digest != other[0].answer_digest
    assert one[-1].answer_digest == other[-1].answer_digest


def test_a_test_attaches_a_measure_to_its_finding(graded):
    measure = graded.result("right").cells[0].findings[-1].measure
    assert (measure.name, measure.value, measure.references) == ("Square", 9, {"Side": 3})
