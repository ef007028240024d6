"""What the `grade` command prints about a run."""

from collections import defaultdict
from statistics import mean

from psetkit.base.errors import GraderFault
from psetkit.base.text import for_terminal
from psetkit.grade import Run

LISTED_AT_MOST = 50


def describe(run: Run) -> list[str]:
    """The lines to print: scores, changes, flags and a count."""
    width = max((len(result.student) for result in run.graded), default=0)
    lines = [
        f"  {r.student:{width}}  {r.automatic_score:6.2f} / {r.automatic_points:g}"
        + ("  flagged" if r.flags else "  repaired" if any(n.repairs for n in r.notebooks) else "")
        for r in run.graded
        if len(run.graded) <= LISTED_AT_MOST
    ]
    closing = f"Graded {len(run.graded)}; {run.unchanged} unchanged."
    if run.graded:
        average = mean(result.automatic_score for result in run.graded)
        closing += f" Mean automatic score {average:.1f} of {run.graded[0].automatic_points:g}."
    changes = [
        f"  {r.student:{width}}  {run.earlier[r.student]:g} → {r.automatic_score:g}"
        for r in run.graded
        if run.earlier.get(r.student, r.automatic_score) != r.automatic_score
    ]
    flags = [
        f"  {r.student}: {flag.text} {flag.evidence}".rstrip()
        for r in run.graded
        for flag in r.flags
    ]
    for heading, items in (("Automatic scores that changed:", changes), ("For a TA:", flags)):
        lines += [heading, *items] if items else []
    return [for_terminal(line) for line in (*lines, closing)]


def raise_faults(run: Run) -> None:
    """Fail the command if any submission could not be graded."""
    by_message = defaultdict(list)
    for student, message in sorted(run.faults.items()):
        by_message[message].append(student)
    if by_message:
        causes = (f"{', '.join(who)}: {message}" for message, who in by_message.items())
        raise GraderFault(
            f"The grader failed on {len(run.faults)} submission(s). This is not the students' "
            "doing, and no score was recorded for this run.\n" + "\n".join(causes)
        )
