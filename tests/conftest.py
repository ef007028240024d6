import pytest
from hypothesis import settings
from kit import Kit

settings.register_profile("tests", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("tests")


@pytest.fixture(scope="session")
def released_starter(tmp_path_factory):
    """The set that `psetkit new` makes, released. Copy it before changing it.

    Answer cells q1-answer to q4-answer, checks q1 to q4 (3, 2, 1 and 2 points), written q5 (2).
    """
    starter = Kit(tmp_path_factory.mktemp("starter"), "circles")
    starter.psetkit("new")
    starter.psetkit("release")
    return starter


@pytest.fixture
def kit(released_starter, tmp_path):
    return released_starter.copy(tmp_path / "course")


@pytest.fixture(scope="session")
def released_ps1(tmp_path_factory):
    """This course's ps1, released. Copy it before changing it."""
    course = Kit.of_this_course(tmp_path_factory.mktemp("ps1"), "ps1")
    course.psetkit("release")
    return course


@pytest.fixture(scope="session")
def released_weekend1(tmp_path_factory):
    course = Kit.of_this_course(tmp_path_factory.mktemp("weekend1"), "weekend1")
    course.psetkit("release")
    return course
