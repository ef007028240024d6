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
TEST_FILES = ("test_answers.py", "known.py", "edition.py", "rubrics.md")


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
    for folder in (course.source(name), course.tests(name)):
        if folder.exists():
            raise PsetError(f"{folder} already exists. Choose another name.")
    notebook = starter_notebook(name, *Markers(course.config).pairs[0])
    files: dict[Path, bytes | Path] = {
        course.source(name) / "problems.ipynb": f"{nbformat.writes(notebook)}\n".encode(),
        **{course.tests(name) / file: STARTER / f"{file}.txt" for file in TEST_FILES},
    }
    for path, content in files.items():
        write_whole(path, content)
    return [*written, *files]
