"""Faults that reading is enough to find: leaks, missing rubrics, points that do not add up."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from psetkit.authoring.build import Built
from psetkit.authoring.markers import Markers
from psetkit.authoring.roles import SUPPLIES, Tag, how_to_mark, place, tags
from psetkit.authoring.source import Source
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import Role, grade_id, grading, is_code, role, squeeze
from psetkit.model.rubric import read_rubrics

# Shorter text, such as `return x`, turns up by chance.
_TELLING_LENGTH = 40
_SECRET_NAME = re.compile(r"(?<![a-z])(solutions?|rubrics?|answer.?keys?)(?![a-z])", re.IGNORECASE)


def lint_source(source: Source) -> Iterator[str]:
    """Faults in the markers, the files' names and the points that prompts state."""
    markers = source.markers
    for name, notebook in source.notebooks.items():
        for cell in notebook["cells"]:
            where = f"{name}.ipynb, {place(cell)}"
            for problem in (*markers.unpaired(cell["source"]), *markers.misplaced(cell)):
                yield f"{where} {problem}."
            if Tag.SHOWS_SOLUTION not in tags(cell):
                for problem in markers.misspelt(cell["source"], is_code(cell)):
                    yield f"{where} {problem}. {how_to_mark(cell, Tag.SHOWS_SOLUTION)}"
    yield from _lint_files(source)
    yield from source.wrong_figures


def lint_release(source: Source, built: dict[str, Built], spec: AssignmentSpec) -> Iterator[str]:
    """Leaks in the students' copy, and tests or rubrics that are not where they belong."""
    rubrics = read_rubrics(spec.tests)
    yield from _leaks(source, built, rubrics)
    skeleton = spec.editions[0]
    if not any(role(cell) == Role.CHECK for cell in skeleton.cells):
        return
    for stages in built.values():
        for cell in stages.master["cells"]:
            if grading(cell).get("grade") and source.markers.hidden_tests[0] in cell["source"]:
                yield f"Cell {grade_id(cell)} has hidden tests, which belong in {spec.tests}."
    for cell in skeleton.cells:
        if role(cell) == Role.ANSWER and not is_code(cell) and grade_id(cell) not in rubrics:
            yield f"The written answer {grade_id(cell)} has no section in {spec.tests}/rubrics.md."


def _lint_files(source: Source) -> Iterator[str]:
    markers = source.markers
    meant = {tag for cell in source.cells for tag in tags(cell)}
    for name, path in source.support.items():
        problems = []
        if name in source.modules:
            text = source.modules[name]
            yield from (f"{path} {problem}." for problem in markers.unpaired(text))
            problems += [f"has {b}, which stays in" for b, _ in markers.pairs[1:] if b in text]
        elif _SECRET_NAME.search(name) or _holds_marker(path, markers):
            problems.append("seems to hold solutions")
        if path.suffix == ".py":
            problems += markers.misspelt(path.read_text("utf-8", "replace"), in_code=True)
        if problems and SUPPLIES + name not in meant:
            yield (
                f"{path} would be released, and {problems[0]}. Mend, move or rename it. "
                f"If that is meant, add the line `### CELL supplies {name}` to any code cell."
            )


def _leaks(source: Source, built: dict[str, Built], rubrics: dict[str, str]) -> Iterator[str]:
    markers = source.markers
    secrets = {
        line: f"the rubric of {cell_id}"
        for cell_id, rubric in rubrics.items()
        for line in [rubric, *(line for line in rubric.split("\n") if len(line) > 80)]
    }
    for name, text in source.modules.items():
        secrets |= dict.fromkeys(markers.regions(text), f"the hidden part of {name}")
    for stages in built.values():
        for cell in stages.solution["cells"]:
            whole = [cell["source"]] if grading(cell).get("solution") else []
            for text in list(markers.regions(cell["source"])) or whole:
                secrets[text] = f"the hidden part of {grade_id(cell)}"
    telling = {
        squeeze(t): what for t, what in secrets.items() if len(squeeze(t)) >= _TELLING_LENGTH
    }
    for name, stages in built.items():
        for cell in stages.tagged["cells"]:
            if {Tag.CLAIM, Tag.SHOWS_SOLUTION} & set(tags(cell)):
                continue
            text = squeeze(cell["source"])
            found = [what for secret, what in telling.items() if secret in text]
            if cell.get("outputs"):
                found.append("its output")
            if markers.found_in(cell["source"]):
                found.append("a marker")
            for what in dict.fromkeys(found):
                advice = how_to_mark(cell, Tag.SHOWS_SOLUTION)
                yield f"{name}.ipynb, {place(cell)} would show students {what}. {advice}"


def _holds_marker(path: Path, markers: Markers) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(begin.encode()) >= 0 for begin, _ in markers.pairs)
