"""Starting a problem set from a small working one."""

import re
from pathlib import Path

import nbformat

from psetkit.authoring.markers import Markers
from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.course import Course
from psetkit.course.settings import CONFIG_FILE
from psetkit.new.starter_notebook import starter_notebook

STARTER = Path(__file__).parent / "starter"
TEST_FILES = ("test_answers.py", "rubrics.md")


def new_assignment(root: Path, name: str) -> list[Path]:
    """Write the set, and a configuration if the folder is not yet a course. Returns the files."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name):
        raise PsetError(f"{name!r} cannot name an assignment: use letters, digits, - and _.")
    written = []
    if not (root / CONFIG_FILE).exists():
        for file in (CONFIG_FILE, ".gitignore"):
            if not (root / file).exists():
                write_whole(root / file, STARTER / f"{file.lstrip('.')}.txt")
                written.append(root / file)
    course = Course.open(root)
    if course.root != root.resolve() and "CourseDirectory.root" not in _own_settings(root):
        raise PsetError(
            f"Jupyter's own configuration sets c.CourseDirectory.root to another course, "
            f"{course.root}. Run this there, or add this line to {root / CONFIG_FILE}:\n"
            f"c.CourseDirectory.root = {str(root)!r}"
        )
    for folder in (course.source(name), course.tests(name)):
        if folder.exists():
            raise PsetError(f"{folder} already exists. Choose another name.")
    notebook = starter_notebook(name, *Markers(course.config).solution)
    files: dict[Path, bytes | Path] = {
        course.source(name) / "problems.ipynb": f"{nbformat.writes(notebook)}\n".encode(),
        **{course.tests(name) / file: STARTER / f"{file}.txt" for file in TEST_FILES},
    }
    for path, content in files.items():
        write_whole(path, content)
    return [*written, *files]


def _own_settings(root: Path) -> str:
    lines = (root / CONFIG_FILE).read_text("utf-8", "replace").splitlines()
    return "\n".join(line.partition("#")[0] for line in lines)
