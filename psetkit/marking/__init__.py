"""What hidden tests import. `docs/hidden-tests.md` is the guide."""

from psetkit.marking.cases import examples, for_all
from psetkit.marking.known import printed, right, written, wrong
from psetkit.marking.objects import Handle
from psetkit.marking.plots import Curve, Plot
from psetkit.marking.student import Student
from psetkit.marking.tolerance import accepts, agrees
from psetkit.marking.verdict import PER_CENT, PER_CENT_CREDIT, Misconception, Wrong
from psetkit.model.known import Known

__all__ = [
    "PER_CENT",
    "PER_CENT_CREDIT",
    "Curve",
    "Handle",
    "Known",
    "Misconception",
    "Plot",
    "Student",
    "Wrong",
    "accepts",
    "agrees",
    "examples",
    "for_all",
    "printed",
    "right",
    "written",
    "wrong",
]
