"""What the tests of one grade cell found, before it is written up as a result."""

from dataclasses import dataclass, field

from psetkit.model.code_failure import Failure
from psetkit.model.result import Finding


@dataclass
class Outcome:
    """One test's finding, with what is needed to say why it lost points."""

    finding: Finding
    names: list[str] = field(default_factory=list)  # that the test asked for, its subject first
    failure: Failure | None = None  # what the student's code raised during the test
    missing: str = ""  # a name that the test found without a value
    unanswered: bool = False  # a later cell may yet supply what was missing
    obstacle: Failure | None = None  # set when the points went to the grader's surroundings
    withheld: bool = False  # the message leaves out words that a hidden test could have shaped

    @property
    def lost_points(self) -> bool:
        """Whether the test gave less than all of its points."""
        return self.finding.earned < self.finding.points


@dataclass
class Verdict:
    """One grade cell's outcomes, and every name that its tests read."""

    outcomes: list[Outcome] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    @property
    def lost_points(self) -> bool:
        """Whether any of the tests lost points."""
        return any(outcome.lost_points for outcome in self.outcomes)
