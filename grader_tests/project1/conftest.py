"""Fixtures that several parts share."""

import pytest

from mlsynth import disk_cache


@pytest.fixture(autouse=True, scope="session")
def keys_on_disk():
    """Keys and reference scores are computed once for an edition, and then read from disk."""
    with disk_cache():
        yield


@pytest.fixture
def their_fit(student):
    """Makes one of mlsynth's `fit_` functions in the student's process, to pass as an argument."""

    def make(name, **settings):
        return student.make("functools.partial", student.handle(f"mlsynth.{name}"), **settings)

    return make
