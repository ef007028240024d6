import json

import pytest
from kit import text_cell

from psetkit.model.notebook import grading


def reworded(notebook, words):
    """The notebook with other words in every cell that students are given."""
    for cell in notebook["cells"]:
        if not grading(cell).get("solution"):
            cell["source"] += f"\n# {words}"
    return notebook


def release(desk, assignment, notebook):
    folder = desk.kit.root / "release" / assignment
    folder.mkdir(exist_ok=True)
    (folder / desk.notebook_name).write_text(json.dumps(notebook))
    return json.dumps(notebook)


def as_class(*notebooks):
    return {f"s{n}_{n}_9{n}_a.ipynb": content for n, content in enumerate(notebooks)}


@pytest.mark.parametrize("twin", [False, True])
def test_another_assignments_download_is_refused_by_name(graded, twin):
    other = graded.kit.blank()
    if twin:
        other["cells"][0] = text_cell("# Squares")
    squares = release(graded, "squares", other if twin else reworded(other, "squares"))
    before = graded.submitted()
    download = as_class(squares, squares, graded.solved(), b"%PDF")
    refusal = graded.collect(download, roster="id\nnew\n", ok=False).err
    assert "2 of the 3 submissions look like squares, not circles" in refusal
    assert (graded.submitted(), len(graded.standings())) == (before, 5)
    graded.collect(download, "--anyway")
    assert graded.submitted()["ann"] == {"a.ipynb": squares}


def test_one_stray_file_does_not_stop_the_class(desk):
    squares = release(desk, "squares", reworded(desk.kit.blank(), "squares"))
    said = desk.collect(as_class(squares, desk.solved())).out
    assert "s0-0: the work looks like squares, not circles" in said
    assert "s1-1:" not in said


def test_an_earlier_edition_is_not_another_assignment(desk):
    release(desk, "squares", reworded(desk.kit.blank(), "squares"))
    earlier = desk.solved()
    release(desk, "circles", reworded(desk.kit.blank(), "this year"))
    assert "looks like" not in desk.collect(as_class(earlier, earlier)).out


def test_another_courses_download_is_refused(desk):
    foreign = reworded(desk.kit.blank(), "biology")
    for cell in filter(grading, foreign["cells"]):
        grading(cell)["grade_id"] += "-bio"
    refusal = desk.collect(as_class(json.dumps(foreign)), ok=False).err
    assert "an assignment that this course has not released (a.ipynb)" in refusal
