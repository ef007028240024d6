import pytest
from panel_keys import Numbers


@pytest.fixture
def numbers(student, givens):
    return Numbers(student, givens["SEED"])
