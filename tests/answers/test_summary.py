"""The visible checks and the last cell tell the truth about the notebook as it now stands."""

import json
import os
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel
from kit import cell_of

from psetkit.selfcheck.visible import NotYet, Question

COMPLETE = "Nothing is missing"


def problems(names, checks):
    with pytest.raises(NotYet) as failure, Question("Q1", names) as check:
        checks(check)
    return str(failure.value).splitlines()


def test_an_open_step_hides_no_fault_of_another():
    names = {"first": ..., "second": "x +", "third": "2x", "share": 40, "pick": "AB"}

    def checks(check):
        for step in ("first", "second", "third"):
            check.that(check.formula(step, ["x"])({"x": 1}) > 0, "A knock-on complaint.")
        check.fraction("share")
        check.choice("pick")

    told = problems(names, checks)
    assert [line.split("`")[1] for line in told] == ["first", "second", "share", "pick"]


def test_a_failed_sanity_case_is_not_buried_by_what_it_guards():
    def checks(check):
        check.that(len(rows := check.value("rows")) == 2, "Give two rows.")
        check.that(rows[1] > 0, "The second is positive.")

    assert problems({"rows": []}, checks) == ["✗ Q1: Give two rows."]


def test_the_students_own_error_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError), Question("Q1", {"f": lambda: 1 / 0}) as check:
        check.result("f")


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


class Student:
    """Works on the solved starter in a real kernel."""

    def __init__(self, client, kit, folder):
        self.client, self.notebook = client, kit.solved()
        self.path = folder / kit.path("release").name
        self.save()
        self.run(f"import os; os.chdir({str(folder)!r})")
        for cell in self.notebook["cells"]:
            if cell["cell_type"] == "code":
                self.run(cell["source"])

    def run(self, source):
        printed = []
        self.client.execute_interactive(
            source, output_hook=lambda message: printed.append(message["content"].get("text", ""))
        )
        return "".join(printed)

    def save(self, name=None):
        Path(self.path.parent, name or self.path.name).write_text(json.dumps(self.notebook))

    def last_cell(self):
        return self.run(self.notebook["cells"][-1]["source"])


@pytest.fixture
def student(kernel, released_starter, tmp_path):
    return Student(kernel, released_starter, tmp_path)


def test_running_an_answer_again_changes_nothing(student):
    for answer in ("q1-answer", "q2-answer"):
        student.run(cell_of(student.notebook, answer)["source"])
    assert COMPLETE in student.last_cell()


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("pond = ...", "`pond` is not answered now"),
        ("del pond", "`pond` is not answered now"),
        ("def area(radius): raise NotImplementedError", "`area` has changed"),
    ],
)
def test_an_answer_that_is_blanked_after_its_check_is_missed(student, code, says):
    student.run(code)
    told = student.last_cell()
    assert says in told and COMPLETE not in told


@pytest.mark.parametrize("source", ["", "pond = ...  # later"])
def test_so_is_one_that_is_blanked_and_never_run(student, source):
    cell_of(student.notebook, "q2-answer")["source"] = source
    student.save()
    assert "is not the one that ran" in student.last_cell()


def test_after_save_as_the_new_file_is_read(student):
    os.utime(student.path, (0, 0))
    cell_of(student.notebook, "q5")["source"] = "YOUR ANSWER HERE"
    student.save("mine.ipynb")
    (student.path.parent / "scratch.ipynb").write_text("[]")
    assert "no written answer in mine.ipynb" in student.last_cell()
