"""Telling when notebooks belong to another assignment than the one being collected."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import MB
from psetkit.collect.unpack import Unpacked
from psetkit.course import Course
from psetkit.course.releases import History, released_notebooks
from psetkit.model.notebook import Notebook, grade_id, grading, squeeze

MAX_NOTEBOOK_MB = 50  # A larger one is left for grading to judge.


class _Grading(msgspec.Struct):
    grade_id: str = ""


class _Metadata(msgspec.Struct):
    nbgrader: _Grading | None = None


class _Cell(msgspec.Struct):
    source: str | list[str] = ""
    metadata: _Metadata | None = None


class _Notebook(msgspec.Struct):
    """Only what tells assignments apart, so that outputs are never loaded."""

    cells: list[_Cell]


def find_strays(course: Course, assignment: str, unpacked: Sequence[Unpacked]) -> None:
    """Refuse a download that is mostly another assignment's. Otherwise note each stray."""
    if not released_notebooks(course, assignment):
        return
    releases = _Releases(course, assignment)
    verdicts = [releases.judge(work) for work in unpacked]
    readable = [verdict for verdict in verdicts if verdict is not None]
    strays = Counter(filter(None, readable))
    if 2 * strays.total() > len(readable):
        share = f"{strays.total()} of the {len(readable)} submissions look"
        raise PsetError(
            f"{share if len(readable) > 1 else 'The work looks'} like "
            f"{strays.most_common(1)[0][0]}, not {assignment}. "
            f"If it is meant for {assignment}, add --anyway."
        )
    for work, verdict in zip(unpacked, verdicts, strict=True):
        if verdict:
            work.notes.append(f"the work looks like {verdict}, not {assignment}.")


class _Releases:
    """The cells that each assignment gives to students, in each of its editions."""

    def __init__(self, course: Course, assignment: str) -> None:
        editions = {name: _editions(course, name) for name in course.assignments()}
        texts = {name: [_given_texts(e) for e in each] for name, each in editions.items()}
        self._ours = texts.pop(assignment)
        self._all_ours = set().union(*self._ours)
        self._others = texts
        self._grade_ids = {
            grade_id(cell)
            for edition in editions[assignment]
            for n in edition
            for cell in n["cells"]
        }

    def judge(self, work: Unpacked) -> str | None:
        """What else the work looks like: empty if nothing, and None if it cannot be read."""
        read = {name: _read_cells(work.folder / name) for name in sorted(work.notebooks)}
        cells = [cell for found in read.values() for cell in found]
        if not cells:
            return None
        texts = {squeeze("".join(cell.source)) for cell in cells}
        # Assignments may share most of their cells, so only those that differ are compared.
        likeness = {
            name: _share(theirs - self._all_ours, texts)
            for name, editions in self._others.items()
            for theirs in sorted(editions, key=lambda given: len(given & texts))[-1:]
            if all(_share(ours - theirs, texts) < 0.25 for ours in self._ours)
        }
        if likeness and max(likeness.values()) >= 0.5:
            return max(likeness, key=likeness.__getitem__)
        ids = {c.metadata.nbgrader.grade_id for c in cells if c.metadata and c.metadata.nbgrader}
        if ids and not texts & self._all_ours and _share(ids, self._grade_ids) < 0.5:
            return f"an assignment that this course has not released ({next(iter(read))})"
        return ""


def _editions(course: Course, assignment: str) -> list[list[Notebook]]:
    current = released_notebooks(course, assignment)
    past = [edition.notebooks for edition in History.load(course, assignment).past]
    return [list(notebooks.values()) for notebooks in (current, *past)]


def _given_texts(notebooks: list[Notebook]) -> set[str]:
    cells = (cell for notebook in notebooks for cell in notebook["cells"])
    return {squeeze(cell["source"]) for cell in cells if not grading(cell).get("solution")} - {""}


def _share(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0.0


def _read_cells(path: Path) -> list[_Cell]:
    if path.stat().st_size > MAX_NOTEBOOK_MB * MB:
        return []
    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        return msgspec.json.decode(content, type=_Notebook).cells
    except (msgspec.DecodeError, ValueError, RecursionError):
        return []
