"""Marks belong to an answer's digest, so it changes with the work and with nothing else."""

import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.base.files import digest_text

PROSE = "See ![](attachment:a.png) and ![](images/my%20proof.png)."


@pytest.fixture(scope="module")
def digests(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("digests") / "course")
    pictures = {"plain": (None, None), "unrelated": (None, None), "pasted": ("AAAA", None)}
    pictures |= {"repasted": ("BBBB", None), "filed": (None, b"1"), "refiled": (None, b"2")}
    for student, (pasted, filed) in pictures.items():
        notebook = kit.solved({"q5": PROSE})
        if pasted:
            cell_of(notebook, "q5")["attachments"] = {"a.png": {"image/png": pasted}}
        if filed:
            kit.submit(student, filed, "images/my proof.png")
        kit.submit(student, notebook)
    kit.submit("unrelated", b"3", "images/cat.png")
    for letter in "AB":
        notebook = kit.solved({"q3-answer": "doubling = ..."})
        kit.submit(letter, insert_after(notebook, "q5", code_cell(f"doubling = '{letter}'")))
    kit.psetkit("grade")
    return {
        student: {cell.id: cell.answer_digest for cell in kit.result(student).cells}
        for student in (*pictures, "A", "B")
    }


def test_prose_without_pictures_has_the_digest_that_earlier_marks_belong_to(digests):
    assert digests["plain"]["q5"] == digests["unrelated"]["q5"] == digest_text([PROSE])[:16]


def test_pictures_count(digests):
    students = ("plain", "pasted", "repasted", "filed", "refiled")
    assert len({digests[student]["q5"] for student in students}) == len(students)


def test_an_answer_in_a_later_cell_counts_for_its_own_question_alone(digests):
    assert [cell for cell in digests["A"] if digests["A"][cell] != digests["B"][cell]] == ["q3"]
