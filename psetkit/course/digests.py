"""Hashes that tell whether a recorded score is still for this work and these tests."""

from pathlib import Path

from psetkit.base.files import digest_files, digest_text, regular_files
from psetkit.course import Course
from psetkit.model.code import imports
from psetkit.model.notebook import parse_notebook
from psetkit.model.rubric import RUBRICS
from psetkit.model.skeleton import scoring_source

# The release starts from these, so they and their helpers count only if a test imports them.
_RELEASE_MODULES = ("known", "edition")


def submitted_files(course: Course, assignment: str, student: str) -> dict[str, Path]:
    """A student's files in `submitted/`, less those that nbgrader ignores."""
    return regular_files(course.submitted(assignment, student), course.directory.ignore)


def work_digest(course: Course, assignment: str, student: str) -> str:
    """A hash of what a student handed in, whatever its files' names, times and outputs."""
    contents = []
    for name, path in submitted_files(course, assignment, student).items():
        if name.lower().endswith(".ipynb"):
            contents.append(_sources_digest(path))
        elif name.lower().endswith(".py"):
            contents.append(digest_files({"": path}))
    return digest_text(sorted(set(contents)))


def _sources_digest(notebook: Path) -> str:
    try:
        cells = parse_notebook(notebook.read_bytes())["cells"]
        return digest_text([text for cell in cells if (text := cell["source"].strip())])
    except (ValueError, LookupError, TypeError, RecursionError):
        return digest_files({"": notebook})


def tests_digest(course: Course, assignment: str, cell_checksums: list[str]) -> str:
    """A hash of the questions, their points and their tests. It is the same on every machine."""
    files, trimmed = files_of_tests(course, assignment), []
    for name, path in list(files.items()):
        if path.match("test_*.py") and (code := scoring_source(_text(path))) != _text(path):
            trimmed.append((name, code))
            del files[name]
    return digest_text(digest_files(files), cell_checksums, *trimmed)


def files_of_tests(course: Course, assignment: str) -> dict[str, Path]:
    """The files in `grader_tests/` that can change one of the assignment's scores."""
    others = [name for name in course.assignments() if name != assignment]
    files = regular_files(course.tests(assignment).parent, (".*", RUBRICS), follow_links=True)
    ours = {name: path for name, path in files.items() if name.partition("/")[0] not in others}
    modules = {name: path for name, path in ours.items() if path.suffix == ".py"}
    tests = {name for name, path in modules.items() if path.stem.startswith(("test_", "conftest"))}
    release = {name for name, path in modules.items() if path.stem in _RELEASE_MODULES}
    imported = {name: _words_imported(path) for name, path in modules.items()}

    def reached(names: set[str]) -> set[str]:
        words = set().union(*(imported[name] for name in names))
        more = {name for name, path in modules.items() if _module_name(path) in words} - names
        return reached(names | more) if more else names

    release_only = reached(release) - reached(tests)
    return {name: path for name, path in ours.items() if name not in release_only}


def _module_name(path: Path) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem


def _words_imported(module: Path) -> set[str]:
    return {word for name in imports(_text(module)) for word in name.split(".")}


def _text(module: Path) -> str:
    return module.read_text("utf-8-sig", errors="replace")
