"""The least file that each LMS accepts, for a TA who has not downloaded the gradebook."""

from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import Row, Table
from psetkit.lms import TITLES
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import GRADE_COLUMNS


def blank_gradebook(lms: str, assignment: str, column: str | None, people: list[Person]) -> Table:
    """One row for each student whose id in that LMS is known."""
    title = column or assignment
    if lms == "blackboard" and not GRADE_COLUMNS[lms].fullmatch(title):
        raise PsetError(
            "Without its own id for the column, Blackboard makes a new one worth nothing. Give "
            f"--gradebook FILE, or the header: --column '{title} [Total Pts: 10 Score] |1234'."
        )
    if lms == "canvas":
        header = ["Student", "ID", "Section", title]
        rows = [[p.name, p.ids["lms"], "", ""] for p in people if "lms" in p.ids]
    elif lms == "moodle":
        kind = participant_kind(assignment)
        header = ["Identifier", "Grade", "Last modified (grade)"]
        rows = [[f"Participant {p.ids[kind]}", "", "-"] for p in people if kind in p.ids]
    elif lms == "blackboard":
        header = ["Username", title]
        rows = [[p.ids["login"], ""] for p in people if "login" in p.ids]
    else:
        by_login = any("login" in person.ids for person in people)
        kind, key = ("login", "Username") if by_login else ("number", "OrgDefinedId")
        title = title if GRADE_COLUMNS[lms].fullmatch(title) else f"{title} Points Grade"
        header = [key, title, "End-of-Line Indicator"]
        rows = [[f"#{p.ids[kind]}", "", "#"] for p in people if kind in p.ids]
    if not rows:
        raise PsetError(
            f"No student's id in {TITLES[lms]} is known. Give its gradebook file with --gradebook."
        )
    table = Table(Path(lms), header, quote_all=lms == "blackboard")
    table.rows = [Row(table, line, cells) for line, cells in enumerate(rows, 2)]
    return table
