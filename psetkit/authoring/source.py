"""Reading an assignment's source: its notebooks, and the Python files that go with its tests."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat

from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.marking.known import Known
from psetkit.model.notebook import Notebook


def source_notebooks(course: Course, assignment: str) -> dict[str, Notebook]:
    notebooks = {}
    for path in sorted(course.source(assignment).glob("[!.]*.ipynb")):
        try:
            notebooks[path.stem] = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise PsetError(f"{path} is not a valid notebook: {error}") from None
    if not notebooks:
        raise PsetError(f"There is no notebook in {course.source(assignment)}.")
    return notebooks


@contextmanager
def course_module(path: Path) -> Iterator[dict[str, Any]]:
    """The names in a file of `grader_tests/`, which can import its neighbours within the block."""
    folder = str(path.parent)
    sys.path.insert(0, folder)
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield runpy.run_path(str(path)) if path.exists() else {}
    except PsetError:
        raise
    except Exception as error:
        trace = "".join(traceback.format_exception(error, limit=-2))
        raise PsetError(f"{path} failed:\n{trace}") from None
    finally:
        sys.path.remove(folder)
        sys.dont_write_bytecode = writes
        # The Formgrader lives on, and the next assignment may have modules of the same names.
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(f"{folder}/"):
                del sys.modules[name]


def known_answers(course: Course, assignment: str) -> list[Known]:
    with course_module(course.tests(assignment) / "known.py") as names:
        return list(names["ANSWERS"]) if names else []
