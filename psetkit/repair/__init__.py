"""Repair: the student's cells, put into the released skeleton. The submitted file is only read.

`reading` finds the notebooks, `matching` says which cell is which, `rebuild` assembles one
notebook, `choosing` picks the file and the edition, and `files` arranges the files beside it.
"""

from psetkit.repair.choosing import repair_submission
from psetkit.repair.rebuild import Repaired

__all__ = ["Repaired", "repair_submission"]
