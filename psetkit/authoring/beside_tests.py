"""What a release reads from `grader_tests/`: the known answers, and how to draw the givens."""

import re
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from psetkit.authoring.names import names_needed
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.model.code import names_defined
from psetkit.model.known import Known
from psetkit.model.notebook import carries_points, grade_id, grading


@contextmanager
def course_module(path: Path) -> Iterator[dict[str, Any]]:
    """The names in a file of `grader_tests/`, which can import its neighbours within the block."""
    folder = str(path.parent)
    sys.path.insert(0, folder)
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Unknown pytest.mark.cell")
            names = runpy.run_path(str(path)) if path.exists() else {}
        yield names
    except PsetError:
        raise
    except Exception as error:
        trace = "".join(traceback.format_exception(error, limit=-2))
        raise PsetError(f"{path} failed:\n{trace}") from None
    finally:
        sys.path.remove(folder)
        sys.dont_write_bytecode = writes
        # The Formgrader lives on, and the next assignment may have modules of the same names.
        if folder not in sys.path:
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(f"{folder}/"):
                    del sys.modules[name]


def known_answers(source: Source) -> list[Known]:
    """The `ANSWERS` of `known.py` and of the test files, less those that need what is left out."""
    tests = source.course.tests(source.assignment)
    with course_module(tests / "known.py") as names:
        answers = list(names["ANSWERS"]) if names else []
        for path in _files_defining("ANSWERS", files_of_questions(source)):
            with course_module(path) as beside:
                # A test file may have had its own use for the name.
                answers += [one for one in beside["ANSWERS"] if isinstance(one, Known)]
    left_out, missing = set(map(grade_id, source.left_out)), source.missing_names
    return [
        answer
        for answer in answers
        if answer.cell not in left_out and not names_needed(answer.text) & missing
    ]


def files_of_questions(source: Source) -> list[Path]:
    """The test files. For a few questions, those that name their cells, if each is named."""
    files = sorted(source.course.tests(source.assignment).glob("test_*.py"))
    if not source.only:
        return files
    texts = {path: path.read_text("utf-8-sig", "replace") for path in files}
    chosen = set()
    for cell in source.cells:
        if carries_points(cell) or grading(cell).get("solution"):
            quoted = re.compile(f"[\"']{re.escape(grade_id(cell))}[\"']")
            naming = {path for path, text in texts.items() if quoted.search(text)}
            if not naming and not grading(cell).get("solution"):
                return files
            chosen |= naming
    return sorted(chosen) or files


def separate_draws(tests: Path) -> dict[str, Callable[[Random], object]]:
    """The `DRAWS` of the test files: by given, the function that draws it."""
    draws: dict[str, Callable[[Random], object]] = {}
    for path in _files_defining("DRAWS", sorted(tests.glob("test_*.py"))):
        with course_module(path) as names:
            if isinstance(names["DRAWS"], dict):  # and not, say, a number of draws
                draws |= names["DRAWS"]
    return draws


def _files_defining(name: str, files: list[Path]) -> list[Path]:
    return [path for path in files if name in names_defined(path.read_text("utf-8-sig", "replace"))]
