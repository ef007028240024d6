"""What collecting did, and the lines that tell a TA."""

from collections import defaultdict
from dataclasses import dataclass, field

from psetkit.collect.store import Action


@dataclass
class Collected:
    """`students` are by what became of their work. `shelf` is where replaced work is kept."""

    assignment: str
    origin: str
    shelf: str
    students: dict[Action, list[str]] = field(default_factory=lambda: defaultdict(list))
    teams: int = 0
    marked_late: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)
    resubmitted: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        """What to show. An indented line is an item under the line above."""
        counts = ", ".join(f"{len(each)} {action}" for action, each in self.students.items())
        lines = [f"Collected {self.assignment} from {self.origin}: {counts}."]
        if self.teams:
            lines.append(f"Teams: {self.teams}. Each is graded once, for all its members.")
        for title, students in {
            f"Replaced, with the earlier work kept in {self.shelf}": self.students.get("replaced"),
            "Latest of several attempts": self.resubmitted,
            "Marked late": self.marked_late,
            f"Given an extension in {self.origin}": self.extended,
            "No work from": self.missing,
            "No longer on the roster, so not marked or exported": self.left,
        }.items():
            if students:
                lines.append(f"{title} ({len(students)}): {', '.join(students)}")
        for title, items in {"To check": self.notes, "Not placed": self.unplaced}.items():
            if items:
                lines += [f"{title} ({len(items)}):", *(f"  {item}" for item in items)]
        if self.unplaced:
            lines.append(
                f"Place a file with `psetkit collect {self.assignment} FILE --student ID`."
            )
        return lines
