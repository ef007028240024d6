"""One question on a student's page: its score, and what explains it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from markupsafe import Markup

from psetkit.gradebook.decisions import GiveFullMarks
from psetkit.gradebook.marks import Mark
from psetkit.model.result import Cause, CellResult, Finding, Measure
from psetkit.safehtml.comments import render_comment


@dataclass
class Scored:
    """A question with the judge's result and the staff's decisions on it."""

    anchor: str
    judged: CellResult
    mark: Mark
    comments: list[Markup] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The points so far."""
        return self.mark.score or 0

    @property
    def state(self) -> str:
        """The score's class in the style sheet."""
        if self.mark.needs_mark:
            return "waiting"
        if self.score >= self.mark.max_score - 1e-6:
            return "full"
        return "part" if self.score > 0 else "none"

    @property
    def lost(self) -> dict[str, list[Finding]]:
        """The tests that lost points, by message. None are shown once staff give full marks."""
        if self.overruled and self.state == "full":
            return {}
        return _by_message(f for f in self.judged.findings if f.earned < f.points)

    @property
    def passed(self) -> dict[str, list[Finding]]:
        """The tests that earned their points, by message."""
        return _by_message(f for f in self.judged.findings if f.earned >= f.points)

    @property
    def measures(self) -> list[Measure]:
        """The scores on an open task."""
        return [finding.measure for finding in self.judged.findings if finding.measure]

    @property
    def blames_surroundings(self) -> bool:
        """Whether points were lost to the grader's surroundings, and staff have yet to decide."""
        lost = (finding.cause is Cause.SURROUNDINGS for finding in self.judged.findings)
        return any(lost) and not self.mark.marked_by

    @property
    def overruled(self) -> bool:
        """Whether staff have changed an automatic score."""
        mark = self.mark
        scores = (mark.auto_score, mark.manual_score)
        return not mark.manual and None not in scores and mark.auto_score != mark.manual_score

    @property
    def full_for_everyone(self) -> bool:
        """Whether the whole class was given full marks."""
        marking = self.mark.marked_by
        return marking is not None and isinstance(marking.action, GiveFullMarks)

    @property
    def rubric(self) -> list[tuple[bool, Markup]]:
        """Each item's words for the student, and whether it counts in their favour."""
        if self.mark.items is None or self.mark.needs_mark:
            return []
        return [
            (item.id in self.mark.items and item.points >= 0, Markup(render_comment(item.words)))
            for item in self.mark.rubric
            if item.words and (item.points > 0 or item.id in self.mark.items)
        ]


def _by_message(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """One slip often shows in several tests, in the same words."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.message, []).append(finding)
    return grouped
