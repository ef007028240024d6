"""What a bundle knows of its assignment, in place of a course and a gradebook."""

from pathlib import Path

import msgspec

from psetkit.judge.spec import AssignmentSpec
from psetkit.model.limits import Limits

MANIFEST = "manifest.json"
SOLUTION = "solution"


class Manifest(msgspec.Struct, frozen=True):
    """`scored` is the assignment as `psetkit grade` sees it. `visible` has no hidden test."""

    scored: AssignmentSpec
    visible: AssignmentSpec
    packages: list[str]
    preload: str
    slow_imports: list[str]
    limits: Limits
    shared_folders: list[Path]
    ignore: list[str]  # patterns of submitted files that nbgrader leaves out
    solution_earns_all: bool

    @classmethod
    def load(cls, source: Path) -> "Manifest":
        """The manifest of an unpacked bundle. Its paths are stored relative to that folder."""
        content = (source / MANIFEST).read_bytes()
        return msgspec.json.decode(content, type=cls, dec_hook=lambda _, name: source / name)
