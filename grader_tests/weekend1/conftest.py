"""The fixture that marks a number by its test file's `keys` and `BOOK`."""

import pytest


@pytest.fixture
def check(student, givens, request):
    """`check(name, follows)` marks the number that the name holds."""
    keys, book = request.module.keys(givens), request.module.BOOK
    return lambda name, follows=None: keys[name].check(student, name, book.get(name), follows)
