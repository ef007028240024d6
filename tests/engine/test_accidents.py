"""Whatever happened to the notebook, the student keeps every point that the work earns."""

import copy
import json

import pytest
from kit import cell_of, code_cell, insert_after, text_cell

FULL = {"q1": 3, "q2": 2, "q3": 1, "q4": 2, "q5": None}
AREA = "def area(radius):\n    return math.pi * radius**2"
PROSE = "The fence is linear in r and the water is quadratic."
ACCIDENTS = {}


def accident(told=""):
    """Registers a way of handing in the right answers, and words that its repair must use."""

    def register(hand_in):
        ACCIDENTS[hand_in.__name__] = hand_in, told
        return hand_in

    return register


def without(notebook, *ids):
    notebook["cells"] = [cell for cell in notebook["cells"] if cell.get("id") not in ids]
    return notebook


def stripped(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)
    notebook["metadata"] = {}
    return notebook


def stub(kit, cell_id):
    return {cell_id: cell_of(kit.blank(), cell_id)["source"]}


@accident("split or copied")
def cells_duplicated(kit):
    notebook = kit.solved()
    for cell_id in ("q1-answer", "q1", "q5"):
        insert_after(notebook, cell_id, copy.deepcopy(cell_of(notebook, cell_id)))
    return notebook


@accident("split or copied")
def stub_duplicated_below_the_answer(kit):
    return insert_after(kit.solved(), "q1-answer", cell_of(kit.blank(), "q1-answer"))


@accident()
def function_split_in_two(kit):
    notebook = kit.solved({"q1-answer": "def area(radius):\n    squared = radius**2"})
    return insert_after(notebook, "q1-answer", code_cell("    return math.pi * squared"))


@accident("read-only")
def check_split_in_two(kit):
    notebook = kit.solved()
    check = cell_of(notebook, "q1")
    check["source"], rest = check["source"].split("\n")
    return insert_after(notebook, "q1", code_cell(rest))


@accident("lost their labels")
def metadata_stripped(kit):
    return stripped(kit.solved())


@accident("lost their labels")
def metadata_stripped_and_scratch_cells_added(kit):
    notebook = insert_after(kit.solved(), "q2-prompt", code_cell("print('trying')"))
    return stripped(insert_after(notebook, "q1-answer", code_cell("area(3)")))


@accident("put back")
def check_and_set_up_deleted(kit):
    return without(kit.solved(), "q2", "set-up")


@accident("released order")
def check_moved_above_its_answer(kit):
    notebook = kit.solved({"q2-answer": "pond = helper()"})
    check = cell_of(notebook, "q2")
    helper = code_cell("def helper():\n    return area(RADIUS)")
    return insert_after(without(notebook, "q2"), "q2-prompt", check, helper)


@accident()
def code_in_a_new_cell_below_the_stub(kit):
    return insert_after(kit.solved(stub(kit, "q1-answer")), "q1-answer", code_cell(AREA))


@accident("in place of the stub")
def code_in_a_new_cell_above_the_stub(kit):
    return insert_after(kit.solved(stub(kit, "q1-answer")), "q1-prompt", code_cell(AREA))


@accident("in place of the stub")
def answer_typed_above_its_placeholder(kit):
    return kit.solved({"q3-answer": "doubling = 'B'\ndoubling = ...  # a letter"})


@accident("in place of")
def file_name_in_another_encoding(kit):
    return {"probl\udce8mes.ipynb": kit.solved()}


@accident("later cell")
def code_in_a_new_cell_at_the_end(kit):
    notebook = kit.solved(stub(kit, "q3-answer"))
    return insert_after(notebook, "summary", code_cell("doubling = 'b'"))


@accident("later cell")
def helper_defined_further_down(kit):
    answers = {"q1-answer": "area = lambda r: math.pi * square(r)", "q2-answer": "pond = 19.6"}
    return insert_after(kit.solved(answers), "q4", code_cell("square = lambda x: x * x"))


@accident()
def answer_cell_pasted_and_rewritten_for_another_question(kit):
    notebook = kit.solved(stub(kit, "q4-answer"))
    pasted = cell_of(notebook, "q3-answer") | {"source": "path_area = '2 r w + w²'"}
    return insert_after(notebook, "q4-answer", pasted)


@accident("read-only")
def answer_and_import_typed_into_read_only_cells(kit):
    notebook = kit.solved(stub(kit, "q3-answer") | {"q1-answer": "area = lambda r: pi * r * r"})
    cell_of(notebook, "set-up")["source"] += "\nfrom math import pi"
    check = cell_of(notebook, "q3")
    check["source"] = f"doubling = 'B'\n{check['source']}"
    return notebook


@accident("run as code")
def answer_cell_turned_into_text(kit):
    notebook = kit.solved()
    cell_of(notebook, "q1-answer")["cell_type"] = "markdown"
    return notebook


@accident("added to the written answer")
def prose_in_a_new_cell(kit):
    return insert_after(kit.solved(stub(kit, "q5")), "q5", text_cell(PROSE))


@accident("added to the written answer")
def prose_in_comments(kit):
    return insert_after(kit.solved(stub(kit, "q5")), "q5", code_cell(f"# {PROSE}"))


@accident("added to the written answer")
def prose_typed_into_the_prompt(kit):
    notebook = kit.solved(stub(kit, "q5"))
    cell_of(notebook, "q5-prompt")["source"] += f"\n\n{PROSE}"
    return notebook


@accident("in place of problems.ipynb")
def file_renamed(kit):
    return {"My homework (2).IPYNB.json": kit.solved()}


@accident("holds more work")
def work_in_a_copy(kit):
    return {"problems.ipynb": kit.blank(), "problems-Copy1.ipynb": kit.solved()}


@accident("in place of problems.ipynb")
def whole_handout_folder(kit):
    return {
        "circles/problems.ipynb": kit.solved(),
        "circles/.ipynb_checkpoints/problems-checkpoint.ipynb": kit.solved({"q3-answer": "x = 1"}),
        "__MACOSX/circles/._problems.ipynb": b"\0\5\26\7",
    }


@accident()
def byte_order_mark_and_windows_lines(kit):
    notebook = kit.solved()
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
    return json.dumps(notebook, ensure_ascii=False).encode("utf-8-sig")


@accident()
def another_kernel(kit):
    notebook = kit.solved()
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-py", "display_name": "Mine"}
    return notebook


@accident("lost their labels")
def saved_by_colab(kit):
    notebook = kit.solved()
    for cell in notebook["cells"]:
        cell["metadata"] = {"id": cell.pop("id"), "colab": {}}
    colab = code_cell("from google.colab import drive\n!pip install -q nothing-at-all")
    return notebook | {"cells": [colab, *notebook["cells"]], "nbformat_minor": 0}


@accident()
def function_warns_and_logs(kit):
    noisy = "import warnings\ndef area(r):\n    warnings.warn('old')\n    print(r, file=sys.stderr)"
    return kit.solved({"q1-answer": f"{noisy}\n    return math.pi * r * r"})


@accident()
def name_reused_further_down(kit):
    return insert_after(kit.solved(), "q2", code_cell("pond = 'wet'\narea = None"))


@accident()
def name_reused_by_the_check(kit):
    answers = {"q1-answer": "check = math.pi\narea = lambda r: check * r * r"}
    return kit.solved(answers | {"q2-answer": "pond = 19.6"})


@accident()
def waits_for_input(kit):
    return kit.solved({"q1-answer": f"input('Press enter')\nbreakpoint()\n{AREA}\nexit()"})


@accident()
def an_earlier_line_of_the_answer_fails(kit):
    return kit.solved({"q1-answer": f"size = float(input())\nraise NotImplementedError()\n{AREA}"})


@accident()
def fifty_megabytes_of_output(kit):
    notebook = kit.solved({"q1-answer": f"print('x' * 50_000_000)\n{AREA}\n'y' * 50_000_000"})
    stream = {"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}
    cell_of(notebook, "q1-answer")["outputs"] = [stream]
    return notebook


@accident()
def magics_and_await(kit):
    source = "%%time\nimport asyncio\nlisting = !echo 1\n" + AREA
    wait = "await asyncio.sleep(0)\npond = area(RADIUS) * int(listing[0])"
    return kit.solved({"q1-answer": source, "q2-answer": wait})


@accident()
def helper_module_of_their_own(kit):
    notebook = kit.solved({"q1-answer": "from mine import area"})
    return {"problems.ipynb": notebook, "mine.py": f"import math\n{AREA}".encode()}


@accident()
def works_in_parallel(kit):
    source = (
        "import multiprocessing, concurrent.futures as futures\n"
        "with multiprocessing.Pool(2) as pool, futures.ThreadPoolExecutor() as threads:\n"
        "    pond = pool.map(area, [RADIUS])[0] * threads.submit(abs, -1).result()"
    )
    return kit.solved({"q2-answer": source})


def doubtful(kit):
    """Submissions where any repair would be a guess, with words that the flag must use."""
    whole = json.dumps(kit.solved()).encode()
    other = kit.solved({"q3-answer": "doubling = 'A'"})
    stray = insert_after(kit.solved(stub(kit, "q5")), "summary", text_cell(PROSE))
    second_try = insert_after(copy.deepcopy(other), "q3", code_cell("doubling = 'B'"))
    return {
        "truncated": (whole[: len(whole) // 2], "cut short"),
        "pdf": (b"%PDF-1.7\n", "is a PDF"),
        "empty": (b"", "is empty"),
        "nested": (b'{"cells": ' + b"[" * 100_000, "not valid JSON"),
        "no_notebook": ({"answers.docx": b"PK"}, "No notebook was submitted"),
        "rivals": ({"problems.ipynb": kit.solved(), "final.ipynb": other}, "different work"),
        "stranger": ({"cells": [code_cell("x = 1")]}, "little in common"),
        "stray_prose": (stray, "text elsewhere"),
        "second_try": (second_try, "second, better answer"),
    }


def hand_in(kit, student, work):
    files = work if isinstance(work, dict) and "cells" not in work else {None: work}
    for name, content in files.items():
        kit.submit(student, content, name)


@pytest.fixture(scope="module")
def graded(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("accidents") / "course")
    for student, (make, _) in ACCIDENTS.items():
        hand_in(kit, student, make(kit))
    for student, (work, _) in doubtful(kit).items():
        hand_in(kit, student, work)
    kit.submit("blank", kit.blank())
    submitted = [path for path in (kit.root / "submitted").rglob("*") if path.is_file()]
    before = [path.stat().st_mtime_ns for path in submitted]
    kit.psetkit("grade")
    assert before == [path.stat().st_mtime_ns for path in submitted]
    kit.all_scores = kit.scores()
    return kit


@pytest.mark.parametrize("student", ACCIDENTS)
def test_every_point_is_kept_and_the_repair_is_told(graded, student):
    result = graded.result(student)
    assert graded.all_scores[student] == FULL
    assert result.flags == []
    assert ACCIDENTS[student][1] in " ".join(result.notebooks[0].repairs)


@pytest.mark.parametrize("student", [name for name in ACCIDENTS if name.startswith("prose")])
def test_prose_reaches_the_cell_that_a_ta_marks(graded, student):
    assert cell_of(graded.autograded(student), "q5")["source"] == PROSE


def test_an_answer_that_fails_is_not_called_blank(kit):
    kit.submit("ada", kit.solved({"q2-answer": "pond = area(RADIOS)"}))
    kit.psetkit("grade")
    pond = kit.result("ada").cells[1]
    assert not pond.blank
    assert "NameError: name 'RADIOS' is not defined" in pond.findings[0].message


def test_output_is_cut_off(graded):
    assert len(json.dumps(graded.autograded("fifty_megabytes_of_output"))) < 300_000


def test_a_guess_is_flagged_for_a_ta(graded):
    with graded.gradebook() as gradebook:
        for student, (_, words) in doubtful(graded).items():
            assert words in " ".join(flag.text for flag in graded.result(student).flags)
            assert gradebook.find_submission_notebook("problems", "circles", student).flagged


def test_an_unreadable_file_does_not_look_like_a_true_zero(graded):
    assert set(graded.all_scores["pdf"].values()) == {None}
    assert set(graded.all_scores["blank"].values()) == {0}
    assert graded.result("blank").flags == graded.result("blank").notebooks[0].repairs == []
