"""What hidden tests import. `docs/authoring.md` is the guide."""

from psetkit.marking.cases import examples
from psetkit.marking.known import right, written, wrong
from psetkit.marking.student import Student
from psetkit.marking.tolerance import accepts, agrees
from psetkit.marking.verdict import Misconception, Wrong

__all__ = [
    "Misconception",
    "Student",
    "Wrong",
    "accepts",
    "agrees",
    "examples",
    "right",
    "written",
    "wrong",
]
