"""A page of the most alike submissions, for a person to read. It changes no grade."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from psetkit.authoring.solved import solve
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.base.files import regular_files, write_whole
from psetkit.course import Course
from psetkit.gradebook.standing import load_standings
from psetkit.likeness.ranking import Pair, class_samples, rank_against, rank_pairs
from psetkit.likeness.traces import Sample, Tracer, read_cells
from psetkit.model.notebook import grading, is_code
from psetkit.pages.page import render_page
from psetkit.repair.reading import Piece, looks_like_notebook
from psetkit.similar.evidence import Evidence

PAIRS_SHOWN = 25
MAX_OTHERS = 10_000


def write_similar(
    course: Course,
    assignment: str,
    *,
    others: Sequence[Path] = (),
    solutions: bool = False,
    most: int = PAIRS_SHOWN,
) -> tuple[Path, list[Pair]]:
    """Write the page, and return it with its pairs. `others` hold work from outside the class."""
    tracer, students = class_samples(course, assignment, load_standings(course, assignment))
    if not students:
        raise PsetError(f"There is no work for {assignment} to compare.")
    outside = [sample for path in others for sample in _other_work(tracer, path)]
    pairs = rank_pairs(tracer, students + outside, most)
    if solutions:
        pairs += rank_against(tracer, students, _solutions(course, assignment, tracer))
        pairs = sorted(pairs, key=lambda pair: -pair.likeness)[:most]
    path = course.exports(assignment) / "similar.html"
    page = render_page(
        "similar",
        assignment=assignment,
        students=len(students),
        outside=len(outside),
        solutions=solutions,
        pairs=[(pair, Evidence.of(tracer, pair)) for pair in pairs],
    )
    write_whole(path, page)
    return path, pairs


def _other_work(tracer: Tracer, path: Path) -> Iterator[Sample]:
    """A sample for each notebook in a folder, or for one notebook."""
    found = {path.name: path} if path.is_file() else regular_files(path.resolve())
    notebooks = {name: file for name, file in found.items() if looks_like_notebook(name)}
    if not notebooks:
        raise PsetError(f"There is no notebook in {path}. Give a notebook or an unpacked folder.")
    if len(notebooks) > MAX_OTHERS:
        raise PsetError(f"{path} has {len(notebooks):,} notebooks, and {MAX_OTHERS:,} are allowed.")
    for name, file in notebooks.items():
        label = name if path.is_file() else str(PurePosixPath(path.resolve().name, name))
        yield Sample(label, label, tracer.own_cells(read_cells({name: file})), in_class=False)


def _solutions(course: Course, assignment: str, tracer: Tracer) -> Sample:
    notebooks, modules = solve(Source(course, assignment))
    cells = [
        Piece(is_code(cell), cell["source"])
        for notebook in notebooks.values()
        for cell in notebook["cells"]
        if grading(cell).get("solution")
    ]
    cells += [Piece(True, module.decode()) for module in modules.values()]
    return Sample("the solutions", "the solutions", tracer.own_cells(cells), in_class=False)
