"""How the class did on each question, and the mistakes that it made."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from psetkit.gradebook.standing import Standing
from psetkit.pages.questions import Asked

# Blanks get their zero first, so a question's figures mislead until most of it is marked.
MARKED_ENOUGH = 0.9
FEWEST_TO_CORRELATE = 10
HARDEST_SHOWN = 5


@dataclass
class Item:
    """One question's figures. `earned` is the mean share of the points."""

    question: Asked
    waiting: int
    blank: int
    earned: float | None = None
    discrimination: float | None = None
    most_failed: tuple[str, int] | None = None


@dataclass
class ClassMeasure:
    """The class's scores on an open task, with those of the reference methods."""

    label: str
    name: str
    references: dict[str, float]
    values: list[float]

    @property
    def median(self) -> float:
        """The class's median."""
        return statistics.median(self.values)


@dataclass
class Mistake:
    """A misconception, with the number of students who showed it."""

    name: str
    students: int
    questions: list[str]


def analyse_items(questions: list[Asked], standings: list[Standing]) -> list[Item]:
    """Each question's figures."""
    judged = [standing.judged for standing in standings]
    items = []
    for question in questions:
        marks = [standing.marks[question.key] for standing in standings]
        scores = [mark.score or 0 for mark in marks if not mark.needs_mark]
        cells = [cells[question.key] for cells in judged if question.key in cells]
        item = Item(question, len(marks) - len(scores), sum(cell.blank for cell in cells))
        if scores and question.max_score and len(scores) >= MARKED_ENOUGH * len(marks):
            item.earned = statistics.fmean(scores) / question.max_score
        failed = Counter(
            title
            for cell in cells
            if not cell.blank
            for title in dict.fromkeys(f.title for f in cell.findings if f.earned < f.points)
        )
        item.most_failed = next(iter(failed.most_common(1)), None)
        items.append(item)
    _discriminate([item for item in items if item.earned is not None], standings)
    return items


def hardest(items: list[Item]) -> list[Item]:
    """The few questions on which the class earned least."""
    imperfect = [item for item in items if item.earned is not None and item.earned < 1 - 1e-9]
    return sorted(imperfect, key=lambda item: item.earned or 0)[:HARDEST_SHOWN]


def class_measures(standings: list[Standing]) -> list[ClassMeasure]:
    """The class's spread on each open task."""
    found: dict[tuple[str, str], ClassMeasure] = {}
    for cell in (cell for standing in standings for cell in standing.judged.values()):
        for measure in filter(None, (finding.measure for finding in cell.findings)):
            empty = ClassMeasure(cell.label, measure.name, measure.references, [])
            found.setdefault((cell.label, measure.name), empty).values.append(measure.value)
    return list(found.values())


def _discriminate(items: list[Item], standings: list[Standing]) -> None:
    """Correlate each question with the sum of the others, over students marked on them all."""
    table = [[standing.marks[item.question.key] for item in items] for standing in standings]
    rows = [[m.score or 0 for m in row] for row in table if not any(m.needs_mark for m in row)]
    if len(rows) < FEWEST_TO_CORRELATE:
        return
    totals = [math.fsum(row) for row in rows]
    for item, scores in zip(items, zip(*rows, strict=True), strict=True):
        # Rounding keeps float noise from passing for variation.
        rest = [round(total - score, 6) for total, score in zip(totals, scores, strict=True)]
        if len(set(scores)) > 1 and len(set(rest)) > 1:
            item.discrimination = statistics.correlation(scores, rest)


def common_mistakes(questions: list[Asked], standings: list[Standing]) -> list[Mistake]:
    """The misconceptions, commonest first. A student counts once for each."""
    who, where = defaultdict(set), defaultdict(set)
    for standing in standings:
        for key, cell in standing.judged.items():
            for finding in cell.findings:
                if finding.misconception:
                    who[finding.misconception].add(standing.student)
                    where[finding.misconception].add(key)
    mistakes = [
        Mistake(name, len(students), [q.label for q in questions if q.key in where[name]])
        for name, students in who.items()
    ]
    return sorted(mistakes, key=lambda mistake: (-mistake.students, mistake.name))
