"""Every lost point has a cause, and one that may be the grader's flags its question."""

import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.model.result import Cause

AREA = "def area(radius):\n    return math.pi * radius**2"
NUMPY_AREA = "def area(radius):\n    return np.pi * radius**2"
ABSENT = "no_such_package"

# An added cell, then answers by cell id. None of these costs a point or raises a flag.
HARMLESS = {
    "unused_import": (f"import {ABSENT}\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "two_imports_on_a_line": (f"import {ABSENT} as x, numpy as np", {"q1-answer": NUMPY_AREA}),
    "one_name_of_several": ("from math import tua, pi", {"q1-answer": "area = lambda r: pi*r*r"}),
    "theme_of_a_missing_package": (
        f"import {ABSENT} as sns\nsns.set_theme()\nimport numpy as np",
        {"q1-answer": NUMPY_AREA},
    ),
    "unknown_magic": ("%load_ext nb_black\n%nope\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "timed_cell": (f"%%time\nimport {ABSENT}\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "quiet_cell": (
        f"%%capture --no-stderr\nimport {ABSENT}\nimport numpy as np",
        {"q1-answer": NUMPY_AREA},
    ),
    "exit": ("import sys\nsys.exit()\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "denied_file": ("open('/log.txt', 'w')\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "broken_line": ("print 'hello'\nimport numpy as np", {"q1-answer": NUMPY_AREA}),
    "empty_function": ("", {"q1-answer": f"def unfinished(x):\n\n{AREA}"}),
    "stray_return": ("", {"q1-answer": f"return 1\n{AREA}"}),
    "slow_scratch": ("while True: pass", {}),
    "shell_assignment": ("files = !ls\ndoubling = 'B'", {"q3-answer": "doubling = ..."}),
    "indented_magic": (
        "if True:\n    %time x = 1\n!echo a \\\n  b\ndoubling = 'B'",
        {"q3-answer": "doubling = ..."},
    ),
    "helper_below_in_the_cell": ("", {"q2-answer": "pond = f(RADIUS)\nf = area"}),
    "helper_in_a_later_answer": (
        "",
        {
            "q2-answer": "half = halve(area(RADIUS))\npond = 2 * half",
            "q3-answer": "doubling = 'B'\ndef halve(x):\n    return x / 2",
        },
    ),
    "name_from_a_visible_check": ("", {"q2-answer": "pond = area(RADIUS) * bool(check)"}),
}

# The answer to question 2, the flag's kind, and words of its evidence.
SURROUNDED = {
    "missing_package": (f"import {ABSENT} as np\npond = np.pi", "Missing package", ABSENT),
    "two_steps_on": (f"from {ABSENT} import pi\nx = pi\npond = x", "Missing package", "line 1"),
    "star_import": (f"from {ABSENT} import *\npond = pie", "Missing package", ABSENT),
    "import_in_a_function": (
        f"def f():\n    import {ABSENT}\npond = f()",
        "Missing package",
        "line 2",
    ),
    "caught_import": (
        f"try:\n    import {ABSENT} as np\nexcept ImportError:\n    np = None\npond = np.pi",
        "Missing package",
        ABSENT,
    ),
    "missing_file": ("pond = float(open('pond.txt').read())", "Missing file", "pond.txt"),
    "stale_value": ("pond = 1.0\npond = float(open('pond.txt').read())", "Missing file", "line 2"),
    "denial": ("open('/pond', 'w').write('1')\npond = open('/pond').read()", "", "pond"),
    "time": ("pond = sum(1 for _ in iter(int, 1))", "Out of time", "seconds"),
    "time_while_filling": (
        "parts = [1.0]\nwhile True: parts.sort()\npond = sum(parts)",
        "Out of time",
        "line 2",
    ),
    "given_up_on": ("while 1: pass\nwhile 2: pass\npond = 19.6", "Out of time", "line 2"),
    "memory": ("pond = len(bytes(2**40))", "Out of memory", "memory"),
    "crash": ("import os\npond = os._exit(1)", "Crash", "crashed"),
    "typed_input": ("pond = float(input())", "Asks for input", "ValueError"),
    "too_large_to_cross": ("pond = 'x' * 2**26", "Value cannot cross", "MB"),
}

# Answers, the cause of question 2's loss, and words of its message.
OWN = {
    "wrong": ({"q2-answer": "pond = 7"}, Cause.WRONG, "not right"),
    "wrong_beside_a_missing_package": (
        {"q2-answer": f"import {ABSENT}\npond = 7"},
        Cause.WRONG,
        "not right",
    ),
    "blank": ({"q2-answer": "pond = ..."}, Cause.UNANSWERED, "not answered"),
    "error_in_the_answer": (
        {"q2-answer": "\n\nx = 0\npond = 1 / x"},
        Cause.ERROR,
        "line 4 of your answer to Question 2: `pond = 1 / x`",
    ),
    "error_in_an_earlier_function": (
        {
            "q1-answer": "def area(r):\n    return math.pi * sqrt(r**4)",
            "q2-answer": "x = area(RADIUS)\npond = x",
        },
        Cause.ERROR,
        "name 'sqrt' is not defined`, in line 2 of your answer to Question 1",
    ),
    "error_behind_a_placeholder": (
        {"q2-answer": "x = ...\nx = [][0]\npond = x * 2"},
        Cause.ERROR,
        "IndexError",
    ),
    "error_below_magics": (
        {"q2-answer": "%%time\n!echo a \\\n b\npond = {}['a']"},
        Cause.ERROR,
        "line 4",
    ),
    "syntax_error": ({"q2-answer": "x = 1\npond = (2 +\ny = 3"}, Cause.ERROR, "SyntaxError"),
    "lone_line_below_blanks": ({"q2-answer": "\n\npond = 1 / 0"}, Cause.ERROR, "line 3"),
    "old_line_ends": ({"q2-answer": "x = 1\rpond = y\ry = 1 / 0"}, Cause.ERROR, "line 2"),
    "lone_syntax_error": ({"q2-answer": "pond = 2 +"}, Cause.ERROR, "line 1"),
    "calls_a_stub": (
        {"q1-answer": "def area(r):\n    raise NotImplementedError()"},
        Cause.ERROR,
        "NotImplementedError",
    ),
}
IN_A_LIBRARY = "import statistics\ndef area(r):\n    none = []\n    return statistics.mean(none)"


@pytest.fixture(scope="module")
def results(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("causes") / "course")
    kit.configure("c.Limits.cell_seconds = 1")
    for student, (added, answers) in HARMLESS.items():
        kit.submit(student, insert_after(kit.solved(answers), "q1-prompt", code_cell(added)))
    for student, (answer, _, _) in SURROUNDED.items():
        kit.submit(student, kit.solved({"q2-answer": answer}))
    for student, (answers, _, _) in OWN.items():
        kit.submit(student, kit.solved(answers))
    kit.submit("in_a_library", kit.solved({"q1-answer": IN_A_LIBRARY}))
    kit.psetkit("grade")
    return {name: kit.result(name) for name in (*HARMLESS, *SURROUNDED, *OWN, "in_a_library")}


@pytest.mark.parametrize("student", HARMLESS)
def test_an_event_that_cost_nothing_flags_nothing(results, student):
    result = results[student]
    assert [f.message for cell in result.cells for f in cell.findings if f.cause] == []
    assert (result.automatic_score, result.flags) == (8, [])


@pytest.mark.parametrize("student", SURROUNDED)
def test_points_lost_to_the_surroundings_flag_their_question(results, student):
    _, kind, words = SURROUNDED[student]
    result = results[student]
    [flag], [finding] = result.flags, result.cells[1].findings
    assert (result.automatic_score, finding.cause) == (6, Cause.SURROUNDINGS)
    assert flag.cell == "q2" and kind in flag.kind and words in flag.evidence
    assert not result.cells[1].blank


@pytest.mark.parametrize("student", OWN)
def test_the_students_own_mistake_is_named_and_not_flagged(results, student):
    _, cause, words = OWN[student]
    question = results[student].cells[1]
    assert question.findings[0].cause == cause
    assert words in question.findings[0].message
    assert question.blank == (cause == Cause.UNANSWERED)
    assert results[student].flags == []


def test_an_error_inside_a_library_has_the_students_line(results):
    [finding] = results["in_a_library"].cells[0].findings
    assert finding.cause == Cause.ERROR
    assert "line 4 of your answer to Question 1: `return statistics.mean(none)`" in finding.message


def test_a_function_that_lacks_a_name_is_not_blank(results):
    question = results["error_in_an_earlier_function"].cells[0]
    assert not question.blank
    assert "`return math.pi * sqrt(r**4)`" in question.findings[0].message


def test_just_the_findings_that_lost_points_have_a_cause(results):
    findings = [f for result in results.values() for cell in result.cells for f in cell.findings]
    assert all((finding.earned < finding.points) == bool(finding.cause) for finding in findings)


def test_an_editable_cell_corrected_by_indentation_alone_counts(kit):
    slip = "total = 0\nfor part in (1, 1):\n    total += part\n    total *= 2"
    kit.save_source(insert_after(kit.source(), "q2-prompt", code_cell(slip) | {"id": "loop"}))
    kit.psetkit("release")
    notebook = kit.solved({"q2-answer": "pond = area(RADIUS) * total / 4"})
    cell_of(notebook, "loop")["source"] = slip.replace("    total *=", "total *=")
    kit.submit("ada", notebook)
    kit.psetkit("grade")
    assert kit.result("ada").automatic_score == 8
