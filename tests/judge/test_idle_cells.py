"""Cells that decide nothing are not run, and the student's outputs are still shown."""

import base64

import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.model.notebook import is_code

DRAWING = """
curve = [area(r) for r in (1, 2, 3)]
plt.figure(figsize=(1, 1))
plt.plot(curve)
plt.show()
"""
DEMONSTRATION = """
with selfcheck.once_answered("1"):
    print("Computed:", area(statistics.NormalDist(5).samples(1)[0]) > 0)
"""
NEXT_DRAW = "import random\nprint('Drawn:', random.random())"
ONE_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
COUNTS = "calls = []\ndef area(r):\n    calls.append(r)\n    return math.pi * r * r"


def after_run_all(notebook):
    for count, cell in enumerate(filter(is_code, notebook["cells"]), 1):
        cell["execution_count"] = count
    saved = {"output_type": "display_data", "data": {"image/png": ONE_PIXEL}, "metadata": {}}
    cell_of(notebook, "drawing")["outputs"] = [saved]
    printed = {"output_type": "stream", "name": "stdout", "text": ["Saved: ", "<b>True</b>"]}
    cell_of(notebook, "demonstration")["outputs"] = [printed]
    return notebook


@pytest.fixture(scope="module")
def graded(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("idle") / "course")
    source = kit.source()
    cell_of(source, "set-up")["source"] += "\nimport matplotlib.pyplot as plt, statistics"
    insert_after(source, "q1", code_cell(DEMONSTRATION.strip()) | {"id": "demonstration"})
    kit.save_source(insert_after(source, "q1", code_cell(DRAWING.strip()) | {"id": "drawing"}))
    kit.psetkit("release")
    stale = after_run_all(kit.solved())
    cell_of(stale, "q1-answer")["execution_count"] = 99
    # The visible check calls `area`, then the drawing three times, then the demonstration once.
    leans = {
        "q1-answer": COUNTS,
        "q2-answer": "pond = area(RADIUS * (calls[-5:-1] == [0, 1, 2, 3]))",
    }
    notebooks = {
        "saved": after_run_all(kit.solved()),
        "never_run": kit.solved(),
        "stale": stale,
        "reads_its_names": after_run_all(kit.solved({"q2-answer": "pond = curve[0] * RADIUS**2"})),
        "leans_on_its_calls": after_run_all(kit.solved(leans)),
    }
    for student, notebook in notebooks.items():
        kit.submit(student, insert_after(notebook, "q4", code_cell(NEXT_DRAW)))
    kit.psetkit("grade")
    kit.psetkit("feedback")
    return kit


def plot_of(kit, student):
    [cell] = [cell for cell in kit.autograded(student)["cells"] if "plt.show" in cell["source"]]
    [output] = cell["outputs"]
    return base64.b64decode(output["data"]["image/png"])


def test_a_saved_plot_is_shown_without_drawing_it_again(graded):
    assert plot_of(graded, "saved") == base64.b64decode(ONE_PIXEL)
    assert ONE_PIXEL in next((graded.root / "feedback/saved").rglob("*.html")).read_text()


@pytest.mark.parametrize("student", ["never_run", "stale", "reads_its_names", "leans_on_its_calls"])
def test_a_plot_is_drawn_if_it_may_be_stale_or_an_answer_rests_on_it(graded, student):
    assert len(plot_of(graded, student)) > 500
    assert graded.result(student).automatic_score == 8


def printed_by(kit, student, words):
    [cell] = [cell for cell in kit.autograded(student)["cells"] if words in cell["source"]]
    [output] = cell["outputs"]
    return output["text"]


def test_a_saved_demonstration_is_shown_as_text_without_running_it(graded):
    assert printed_by(graded, "saved", "Computed") == "Saved: <b>True</b>"
    page = next((graded.root / "feedback/saved").rglob("*.html")).read_text()
    assert "Saved: &lt;b&gt;True" in page


@pytest.mark.parametrize("student", ["never_run", "stale", "leans_on_its_calls"])
def test_a_demonstration_is_run_if_it_may_be_stale_or_leave_a_trace(graded, student):
    assert printed_by(graded, student, "Computed") == "Computed: True\n"


def test_later_cells_draw_the_same_numbers_whether_it_is_run_or_not(graded):
    assert printed_by(graded, "saved", "Drawn") == printed_by(graded, "never_run", "Drawn")


@pytest.mark.parametrize(
    "writing",
    [
        "Path('pi').write_text(str(area(1)))",
        "__import__('numpy').float64(area(1)).tofile('pi', sep=' ')",
    ],
)
def test_a_demonstration_that_writes_a_file_is_always_run(kit, writing):
    writes = f"with selfcheck.once_answered('1'):\n    print({writing})"
    source = insert_after(kit.source(), "q1", code_cell(writes) | {"id": "demonstration"})
    kit.save_source(insert_after(source, "q1", code_cell("1") | {"id": "drawing"}))
    kit.psetkit("release")
    reads = {"q2-answer": "pond = float(Path('pi').read_text()) * RADIUS**2"}
    kit.submit("ada", after_run_all(kit.solved(reads)))
    kit.psetkit("grade")
    assert kit.result("ada").automatic_score == 8
    tests = kit.root / "grader_tests/circles/test_answers.py"
    tests.write_text(tests.read_text().replace("The pond's area", "The area of the pond"))
    assert "Graded 1" in kit.psetkit("grade").out
    assert kit.result("ada").automatic_score == 8 and not kit.result("ada").flags
