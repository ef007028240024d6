"""Write one page on the class: scores, questions, misconceptions and who needs attention."""

from argparse import ArgumentParser, Namespace

from psetkit.commands import add_assignment, open_assignment


def add_arguments(parser: ArgumentParser) -> None:
    """Add the assignment, which is all that it takes."""
    add_assignment(parser)


def run(args: Namespace) -> None:
    """Write the report, and say whose work it leaves out."""
    from collections import Counter
    from os.path import relpath

    from psetkit.base.text import listed
    from psetkit.report import write_report

    path, standings = write_report(*open_assignment(args))
    statuses = Counter(standing.status for standing in standings).most_common()
    summary = ", ".join(f"{number} {status}" for status, number in statuses) or "no students yet"
    print(f"Wrote {relpath(path)} ({summary}).")
    if left := [
        s.student for s in standings if s.stale or (s.status != "missing" and not s.result)
    ]:
        print(f"Left out until you grade it again: the work of {listed(left)}.")
