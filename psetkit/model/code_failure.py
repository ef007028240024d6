"""What went wrong in a student's process, as the kernel reports it to the judge."""

import msgspec


class Place(msgspec.Struct, frozen=True):
    """A line of a cell, by the cell's position in the notebook, or of a module, by its file."""

    code: int | str
    line: int


class Failure(msgspec.Struct, eq=False):
    """An exception or a stop. It comes from the student's process, so it earns nothing."""

    kind: str  # the exception's class, or "Stopped"
    text: str
    obstacle: str = ""  # the kind of flag, where the grader's surroundings may be the cause
    missing: str = ""  # the name that a NameError is about
    places: list[Place] = []  # the lines that it passed through, outermost first
    statement: int = -1  # which of the cell's statements failed, counted as `one_import_each` does
    ended_cell: bool = False  # the statements after it were not run

    def __str__(self) -> str:
        return f"{self.kind[:100]}: {self.text[:300]}".strip(": ")
