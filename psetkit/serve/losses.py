"""The distinct ways in which a class lost points on an automatic question."""

import re
from collections import defaultdict
from dataclasses import dataclass

from psetkit.base.files import digest_text
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.standing import Standing
from psetkit.model.result import Cause, Finding
from psetkit.pages.questions import Asked
from psetkit.serve.batches import request_of

NUMBER = re.compile(r"[-−]?\d[\d.,e+-]*")
SENTENCE_END = re.compile(r"\.(?:\s|$)|\n")


@dataclass
class Loss:
    """The students who failed the same tests in the same way, and have the same score."""

    question: Asked
    findings: list[Finding]  # the first student's
    students: list[Standing]

    @property
    def mark(self) -> Mark:
        """The first student's mark, which is like all of theirs."""
        return self.students[0].marks[self.question.key]

    @property
    def title(self) -> str:
        """What went wrong, in a line."""
        return "; ".join(dict.fromkeys(map(_in_brief, self.findings))) or "No score"

    @property
    def key(self) -> str:
        """Changes with the students or their answers, so nobody is overruled unseen."""
        marks = [(s.student, s.marks[self.question.key]) for s in self.students]
        return digest_text([(student, m.digest, m.score) for student, m in marks])[:16]


def lost(findings: list[Finding]) -> list[Finding]:
    """The findings that cost points."""
    return [finding for finding in findings if finding.earned < finding.points]


def losses(work: list[Standing], question: Asked) -> list[Loss]:
    """The commonest first. Those whom staff have overruled form groups of their own."""
    groups: dict[object, list[tuple[Standing, list[Finding]]]] = defaultdict(list)
    for standing in work:
        mark = standing.marks[question.key]
        if mark.auto_score is not None and mark.auto_score >= mark.max_score - 1e-6:
            continue
        judged = standing.judged.get(question.key)
        failed = lost(judged.findings) if judged else []
        ways = tuple((f.title, f.cause, f.misconception or _gist(f.message)) for f in failed)
        ruling = mark.marked_by and request_of(mark.marked_by)
        groups[ways, mark.auto_score, mark.manual_score, ruling].append((standing, failed))
    found = [Loss(question, group[0][1], [s for s, _ in group]) for group in groups.values()]
    return sorted(found, key=lambda loss: -len(loss.students))


def _in_brief(finding: Finding) -> str:
    if finding.cause is Cause.UNANSWERED:
        return "No answer"
    first_sentence = SENTENCE_END.split(finding.message, maxsplit=1)[0]
    return finding.misconception or first_sentence or finding.title


def _gist(message: str) -> str:
    """A message's first line without its numbers, which are each student's own."""
    return NUMBER.sub("#", message.partition("\n")[0])
