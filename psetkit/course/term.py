"""The settings for term totals."""

import re
from collections.abc import Collection

from traitlets import Dict, Float, Int, List, Unicode
from traitlets.config import Configurable

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, fold
from psetkit.course.settings import CONFIG_FILE


class Term(Configurable):
    """`c.Term.…` in the configuration. By default every assignment counts, and all alike."""

    weights = Dict(Float(min=0, max=1e9), help="By assignment; others do not count.").tag(
        config=True
    )
    drop_lowest = Int(0, min=0, help="How many assignments each student drops.").tag(config=True)
    never_drop = List(Unicode(), help="Assignments that are never dropped.").tag(config=True)
    slip_days = Int(0, min=0, help="Free late days for each student in the term.").tag(config=True)
    slip_days_per_set = Int(
        None, allow_none=True, min=0, help="The most that one assignment may use."
    ).tag(config=True)
    columns = Dict(Unicode(), help="By assignment, its title in the LMS.").tag(config=True)

    def counted(self, assignments: Collection[str]) -> list[str]:
        """The assignments that count, with ps2 before ps10. A misspelt setting is refused."""
        # A name may be that of an assignment still to be written, but not a near miss.
        spelt = {fold(assignment): assignment for assignment in assignments}
        for name in sorted(
            {*self.weights, *self.never_drop, *self.columns} - {*assignments}, key=str
        ):
            if meant := spelt.get(fold(str(name))):
                raise PsetError(f"{CONFIG_FILE}: c.Term names {name!r}. Write {meant!r}.")
        for name in sorted(
            {*self.never_drop, *self.columns} - {*assignments, *self.weights}, key=str
        ):
            hint = did_you_mean(str(name), assignments)
            raise PsetError(f"{CONFIG_FILE}: c.Term names {name!r}, which is no assignment. {hint}")
        counted = [name for name in assignments if not self.weights or name in self.weights]
        return sorted(counted, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
