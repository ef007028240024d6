import pytest

ANSWERS = {
    "ada": {"q5": "The fence grows with $r$ and the water with $r^2$."},
    "bob": {"q1-answer": "area = lambda r: math.tau * r", "q5": '=1+1, so "größer" ponds\nwin; 池'},
    "cyd": {"q3-answer": "doubling = 'A'", "q5": ""},
}
NAMES = {"ada": ("Zoë", "O’Neil"), "bob": ("明", "李"), "cyd": ("<i>Cyd</i>", "Smith, Jr.")}


@pytest.fixture(scope="session")
def graded_starter(released_starter, tmp_path_factory):
    starter = released_starter.copy(tmp_path_factory.mktemp("graded") / "course")
    with starter.gradebook() as gradebook:
        for student, (first, last) in NAMES.items():
            gradebook.add_student(student, first_name=first, last_name=last)
    for student, answers in ANSWERS.items():
        starter.submit(student, starter.solved(answers))
    starter.psetkit("grade")
    return starter


@pytest.fixture
def graded(graded_starter, tmp_path):
    """Three graded students. Ada and Bob await a mark on q5, which Cyd left blank."""
    return graded_starter.copy(tmp_path / "course")


@pytest.fixture
def give(graded):
    """Give a mark or a comment as the Formgrader does."""

    def give(student, mark=None, comment=None, cell="q5"):
        with graded.gradebook() as gradebook:
            where = (cell, "problems", "circles", student)
            if mark is not None:
                grade = gradebook.find_grade(*where)
                grade.manual_score, grade.needs_manual_grade = mark, False
            if comment is not None:
                gradebook.find_comment(*where).manual_comment = comment
            gradebook.db.commit()

    return give
