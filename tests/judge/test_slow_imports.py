"""`c.PsetKit.slow_imports` saves time, and changes no score."""

import pytest
from kit import code_cell, insert_after

SLOW_MODULE = """
import contextlib, time
with contextlib.suppress(OSError), open({log!r}, "a") as log:
    log.write("The template imported it.\\n")
end = time.thread_time() + 0.3
while time.thread_time() < end:
    pass
PI = 3.141592653589793
"""


@pytest.fixture
def template_imports(kit, tmp_path, monkeypatch):
    """Installs `heavy.part`. Returns a function that grades, and counts the template's imports."""
    package, log = tmp_path / "site/heavy", tmp_path / "imports.log"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "part.py").write_text(SLOW_MODULE.format(log=str(log)))
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.syspath_prepend(package.parent)
    kit.configure("c.PsetKit.slow_imports = {'circles': ['heavy.part']}")

    def grade(*options):
        log.write_text("")
        kit.psetkit("grade", "--jobs", 1, *options)
        return len(log.read_text().splitlines())

    return grade


def reword(kit, words):
    tests = kit.root / "grader_tests/circles/test_answers.py"
    tests.write_text(tests.read_text().replace(words, f"{words}, reworded"))


def test_a_short_regrade_loads_them_only_once_a_run_has_needed_them(kit, template_imports):
    answer = "from heavy.part import PI\npond = PI * RADIUS**2"
    for student in ("ada", "bo"):
        kit.submit(student, kit.solved({"q2-answer": answer, "q1-answer": "area = ..."}))
    assert template_imports() == 1
    scores = kit.scores()
    assert scores["bo"]["q2"] == 2
    reword(kit, "The area of any circle")
    assert template_imports() == 0
    reword(kit, "The path's area")
    assert template_imports() == 1
    assert kit.scores() == scores


def test_an_answer_that_leans_on_them_keeps_its_points(kit, template_imports):
    leans = "import heavy\ndef area(r):\n    return heavy.part.PI * r * r"
    kit.submit("ada", kit.solved({"q1-answer": leans}))
    template_imports()
    reword(kit, "The area of any circle")
    template_imports()
    assert kit.result("ada").automatic_score == 8


def test_torch_draws_the_same_numbers_wherever_it_is_imported(kit):
    def drawn():
        kit.psetkit("grade")
        (output,) = kit.autograded("ada")["cells"][-1]["outputs"]
        return output["text"]

    draws_in_a_test = (
        "def area(r):\n    import torch\n    torch.rand(1)\n    return math.pi * r * r"
    )
    notebook = kit.solved({"q1-answer": draws_in_a_test})
    kit.submit(
        "ada", insert_after(notebook, "summary", code_cell("import torch\nprint(torch.rand(3))"))
    )
    by_the_student = drawn()
    kit.configure("c.PsetKit.slow_imports = {'circles': ['torch']}")
    assert by_the_student.startswith("tensor") and drawn() == by_the_student
