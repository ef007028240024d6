"""Who needs a TA's attention, and why."""

from collections.abc import Callable
from dataclasses import dataclass

from psetkit.base.text import count, points
from psetkit.gradebook.standing import Standing

LOW_SHARE = 0.5


@dataclass
class Group:
    """Students with a common need, and their reasons. An `urgent` group holds up the grades."""

    title: str
    advice: str
    urgent: bool
    students: list[tuple[Standing, list[str]]]


def is_counted(standing: Standing) -> bool:
    """Whether work enters the figures. Flagged or unread work does not: its zeros may be false."""
    if standing.result is None or any(n.unreadable for n in standing.result.notebooks):
        return False
    return standing.status in ("graded", "awaiting marks")


def needing_attention(assignment: str, standings: list[Standing]) -> list[Group]:
    """The groups that have anyone in them."""

    def group(title: str, advice: str, why: Callable[[Standing], list[str]], urgent: bool) -> Group:
        found = [(standing, reasons) for standing in standings if (reasons := why(standing))]
        return Group(title, advice, urgent, sorted(found, key=lambda pair: pair[0].total))

    decide = f"Decide in `psetkit serve`, or with `psetkit mark {assignment} --clear-flag ID`."
    groups = [
        group("To grade again", f"Run `psetkit grade {assignment}`.", _ungraded, urgent=True),
        group("Flagged", decide, _flagged, urgent=True),
        group("Struggling", "Under half of the points marked so far.", _low, urgent=False),
        group("Missing", "On the roster, with no work collected.", _missing, urgent=False),
        group("Late", "After any extension.", _late, urgent=False),
        group("Repaired", "Each student’s page says the same.", _repaired, urgent=False),
    ]
    return [group for group in groups if group.students]


def _ungraded(standing: Standing) -> list[str]:
    if standing.stale:
        return standing.reasons
    if standing.status != "missing" and standing.result is None:
        return ["psetkit did not grade this work: grade it again."]
    return []


def _flagged(standing: Standing) -> list[str]:
    return standing.reasons if standing.status == "flagged" and not _ungraded(standing) else []


def _low(standing: Standing) -> list[str]:
    marked = [mark for mark in standing.marks.values() if not mark.needs_mark]
    earned, offered = sum(m.score or 0 for m in marked), sum(m.max_score for m in marked)
    if not is_counted(standing) or earned >= LOW_SHARE * offered:
        return []
    blank = sum(cell.blank for cell in standing.judged.values())
    left = f", with {count(blank, 'question')} left blank" if blank else ""
    return [f"Earned {points(earned)} of {count(offered, 'point')}{left}."]


def _missing(standing: Standing) -> list[str]:
    if standing.status == "missing" and not standing.excused:
        return [standing.email or "No submission."]
    return []


def _late(standing: Standing) -> list[str]:
    late = standing.late
    if late.days is None:
        return ["Marked late by the LMS, which gave no time."]
    cost = f", which costs {count(late.penalty, 'point')}" if late.penalty else ""
    return [f"By {count(late.days, 'day')}{cost}."] if late.days else []


def _repaired(standing: Standing) -> list[str]:
    notebooks = standing.result.notebooks if standing.result else []
    return [repair for notebook in notebooks for repair in notebook.repairs]
