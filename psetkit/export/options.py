"""What an export is asked for, and what it gives back."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from psetkit.base.errors import PsetError
from psetkit.gradebook.standing import Standing


class Grade(NamedTuple):
    """What may be exported for a student. `points` is None if they have no final grade."""

    points: float | None
    missing: bool = False
    excused: bool = False


@dataclass(frozen=True)
class ExportOptions:
    """The options of `psetkit export`, under the same names."""

    gradebook: Path | None = None
    lms: str | None = None
    column: str | None = None
    scale: bool | None = None
    unfinished: bool = False
    missing_zero: bool = False
    to: Path | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not (self.gradebook or self.lms) and (self.column or self.scale is not None):
            raise PsetError("--column and --scale go with --gradebook FILE.")
        if self.to and self.to.suffix.lower() in (".csv", ".xlsx"):
            raise PsetError(f"--to takes a folder, not a file such as {self.to}.")

    def grade(self, standing: Standing) -> Grade:
        """The grade that these options let out."""
        late, missing = standing.late, standing.status == "missing"
        if standing.excused:
            return Grade(None, missing, excused=True)
        if missing:
            has_time = late.extended and late.due and late.due > datetime.now(UTC)
            return Grade(0.0 if self.missing_zero and not has_time else None, missing)
        # The marks on record for stale work are for other files, or there are none.
        final = standing.status == "graded" or (self.unfinished and not standing.stale)
        return Grade(standing.total if final else None)

    def target(self, folder: Path, name: str) -> Path:
        """Where to write a file: in `--to`, or else in this folder. It is never the input."""
        path = (self.to or folder) / name
        if self.gradebook and path.exists() and path.samefile(self.gradebook):
            raise PsetError(f"Exporting would overwrite {self.gradebook}. Move it, or give --to.")
        return path


@dataclass
class Exported:
    """The files that were written, and what to show. An indented line belongs to the one above."""

    files: list[Path] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def add_file(self, path: Path, description: str) -> None:
        """Record a file. The description follows its name."""
        self.files.append(path)
        self.lines.append(f"Wrote {os.path.relpath(path)}{description}.")

    def add_list(self, title: str, items: list[str]) -> None:
        """Show items under a title, if there are any."""
        if items:
            self.lines += [f"{title} ({len(items)}):", *(f"  {item}" for item in items)]
