"""Whatever happens to the cells around them, answers reach their own cells, and nothing is lost."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import CHECKOUT, cell_of, code_cell, insert_after, text_cell

from psetkit.judge.spec import AssignmentSpec
from psetkit.model.code import is_python, mended, names_defined, statement_text, statements
from psetkit.model.notebook import Role, grade_id, grading, is_code, notes, parse_notebook, role
from psetkit.repair import repair_submission

RELEASE = min((CHECKOUT / "release/ps1").glob("*.ipynb"))
BLANK = parse_notebook(RELEASE.read_bytes())
EDITIONS = AssignmentSpec.of(
    {RELEASE.stem: BLANK}, {RELEASE.stem: {}}, CHECKOUT / "grader_tests/ps1", {}
).editions
RELEASED = EDITIONS[0].cells
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)


def answer_for(cell):
    if not is_code(cell):
        return f"My own words on {grade_id(cell)}."
    return "\n".join(f"{name} = {len(name)}" for name in sorted(names_defined(cell["source"])))


ANSWERS = {grade_id(cell): answer_for(cell) for cell in RELEASED if role(cell) == Role.ANSWER}


def answered():
    notebook = copy.deepcopy(BLANK)
    for cell in notebook["cells"]:
        cell["source"] = ANSWERS.get(grade_id(cell), cell["source"])
    return notebook


@pytest.fixture(scope="module")
def repair(tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / RELEASE.name

    def repair(notebook):
        path.write_text(json.dumps(notebook))
        return repair_submission("ada", {path.name: path}, EDITIONS)[1][RELEASE.stem]

    return repair


@st.composite
def damaged(draw):
    """Every answer is given, and the notebook has then met with accidents."""
    rng, cells = draw(st.randoms(use_true_random=True)), []
    strip, delete, double, scribble, edit = (draw(st.sampled_from([0, 0.3])) for _ in range(5))
    for cell in answered()["cells"]:
        is_answer = grading(cell).get("solution")
        if not is_answer and grading(cell) and is_code(cell) and rng.random() < edit:
            cell["source"] += "\nprint('checked')"
        if strip:
            cell["metadata"] = {}
            del cell["id"]
        if is_answer or rng.random() >= delete:
            cells += [cell] * (1 + (rng.random() < double))
        if rng.random() < scribble:
            cells.append(code_cell(f"scratch = {rng.random()}"))
    return {"cells": cells}


def answers_in(repaired):
    cells = repaired.notebook["cells"]
    return {grade_id(cell): cell["source"] for cell in cells if role(cell) == Role.ANSWER}


@given(damaged())
def test_each_answer_reaches_its_cell_and_needs_no_flag(repair, notebook):
    repaired = repair(notebook)
    assert answers_in(repaired) == ANSWERS
    assert repaired.flags == []


@given(damaged())
def test_no_cell_of_the_students_is_lost(repair, notebook):
    scratch = {c["source"] for c in notebook["cells"] if c["source"].startswith("scratch")}
    assert scratch <= {cell["source"] for cell in repair(notebook).notebook["cells"]}


@given(st.permutations(range(len(RELEASED))))
@settings(max_examples=20)
def test_labelled_cells_may_come_in_any_order(repair, order):
    cells = answered()["cells"]
    repaired = repair({"cells": [cells[place] for place in order]})
    assert (answers_in(repaired), repaired.flags) == (ANSWERS, [])


@given(st.data())
def test_whatever_a_cell_holds_the_released_cells_stay_as_released(repair, data):
    notebook = answered()
    fields = ["source", "cell_type", "id", "metadata", "attachments", "outputs", "execution_count"]
    for cell in data.draw(st.lists(st.sampled_from(notebook["cells"]), max_size=8)):
        field, value = data.draw(st.sampled_from([*fields, "points", "checksum"])), data.draw(JSON)
        if field in fields:
            cell[field] = value
        elif isinstance(cell["metadata"], dict):
            cell["metadata"].get("nbgrader", {})[field] = value
    cells = [cell for cell in repair(notebook).notebook["cells"] if role(cell) != Role.ADDED]
    assert list(map(grading, cells)) == list(map(grading, RELEASED))
    for cell, released in zip(cells, RELEASED, strict=True):
        assert role(cell) in (Role.ANSWER, Role.OPEN) or cell["source"] == released["source"]


def test_an_untouched_notebook_needs_no_repair_and_is_blank(repair):
    repaired = repair(BLANK)
    assert repaired.repairs == repaired.flags == [] and not repaired.work
    assert all(notes(c)["blank"] for c in repaired.notebook["cells"] if role(c) == Role.ANSWER)


MAGICS = ["%time y = 1", "z = !ls", "!echo a \\\n  b", "if 1:\n    %time 1", "len?", "", "# !"]
BROKEN = ["print 'a'", "def f(x):", "if x\n    y = 1", "w = (1,", "x = = 1", "'open"]


@given(st.lists(st.sampled_from(MAGICS), max_size=4), st.sampled_from(["", "%%time\n", "\n\n"]))
def test_magics_move_no_statement_from_its_line(magics, opening):
    source = opening + "\n".join([*magics, "answer = 1"])
    assert statement_text(source, statements(source)[-1]) == "answer = 1"


@given(st.lists(st.sampled_from(MAGICS + BROKEN), max_size=4))
def test_a_broken_block_spares_the_statements_around_it(lines):
    source = "\n".join(["first = 1", *lines, "last = 2"])
    runnable = mended(source)
    assert is_python(runnable) and runnable.count("\n") == source.count("\n")
    texts = [statement_text(runnable, statement) for statement in statements(runnable)]
    assert (texts[0], texts[-1]) == ("first = 1", "last = 2")


def test_a_question_added_later_is_not_blamed_on_the_student(kit):
    kit.submit("before", kit.solved())
    source = kit.source()
    question = cell_of(source, "q5") | {"id": "q6"}
    question["metadata"] = {"nbgrader": grading(question) | {"grade_id": "q6"}}
    prompt = text_cell("**Question 6.** And a small pond?") | {"id": "q6-prompt"}
    question["source"] = "More fence."
    for cell in source["cells"]:
        cell["source"] = cell["source"].replace("10 points", "12 points")
    kit.save_source(insert_after(source, "q5", prompt, question))
    with (kit.root / "grader_tests/circles/rubrics.md").open("a") as rubrics:
        rubrics.write("\n## q6\n\n- 2 points: says so\n")
    kit.psetkit("release")
    after = kit.solved()
    after["cells"].remove(cell_of(after, "q6"))
    kit.submit("deleted_it", after)
    kit.psetkit("grade")
    before, deleted = (kit.result(student).notebooks[0] for student in ("before", "deleted_it"))
    assert before.repairs == [
        "A question was added after you were given the notebook, at Question 6."
    ]
    assert [(flag.kind, flag.cell) for flag in before.flags] == [("Added question", "q6")]
    assert (deleted.repairs, deleted.flags) == (["Missing cells were put back, at Question 6."], [])
