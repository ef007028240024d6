"""A student's names in this process, behind the real encoding, so that checks are quick to try."""

from textwrap import dedent

import pytest
from msgspec import msgpack

from psetkit.marking import Student, Wrong
from psetkit.sandbox.host.session import Session, StudentError
from psetkit.sandbox.student import values


class Notebook(Session):
    def __init__(self, code):
        self.names = {}
        self.generation = self.requests = 0
        self.add(code)
        self.next_cell()

    def add(self, code):
        exec(f"import math\nimport numpy as np\n{dedent(code)}", self.names)

    def next_cell(self):
        self.student = Student(self, {"pick": "ABC"})

    def request(self, name, request):
        self.requests += 1
        results = []
        try:
            for result in values.answer(self.names, msgpack.decode(msgpack.encode(request))):
                results.append(result)
        except Exception as error:
            raise StudentError(type(error).__name__, str(error), len(results)) from None
        return msgpack.decode(msgpack.encode(results))

    def mark(self, test):
        """The share of its points that `test(student)` earns, and what the student is told."""
        self.student.begin_test()
        try:
            test(self.student)
        except Wrong as failure:
            self.student.end_test(failure)
            return failure.credit, str(failure)
        self.student.end_test(None)
        return 1, self.student.remark

    def credit(self, test):
        return self.mark(test)[0]


@pytest.fixture
def notebook():
    return Notebook
