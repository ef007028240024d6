"""nbgrader's markers round solutions, hidden tests and mark schemes."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config

from psetkit.model.notebook import Cell, grading

_LIKENESS = 0.8
_MEANT_AS_MARKER = re.compile(r"\b(?i:begin|start|end)|[A-Z]{5}")


class Markers:
    """The course's markers, as pairs of a beginning and an end."""

    def __init__(self, config: Config) -> None:
        solution, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
        scheme = ClearMarkScheme(config=config)
        self.solution = (solution.begin_solution_delimeter, solution.end_solution_delimeter)
        self.hidden_tests = (tests.begin_test_delimeter, tests.end_test_delimeter)
        self.scheme = (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter)
        self.pairs: list[tuple[str, str]] = [self.solution, self.hidden_tests, self.scheme]
        steps = {"solution": solution, "grade": tests, "task": scheme}
        self._required_flags = {
            begin: flag
            for (begin, _), (flag, step) in zip(self.pairs, steps.items(), strict=True)
            if step.enforce_metadata
        }
        self.all = [marker for pair in self.pairs for marker in pair]

    def found_in(self, text: str) -> bool:
        """Whether the text holds a marker."""
        return any(marker in text for marker in self.all)

    def without(self, text: str) -> str:
        """The text less its marker lines."""
        return "\n".join(line for line in text.split("\n") if not self.found_in(line))

    def regions(self, text: str) -> Iterator[str]:
        """What lies between each pair of markers."""
        for begin, end in self.pairs:
            region = rf"{re.escape(begin)}[^\n]*\n(.*?)\n[^\n]*{re.escape(end)}"
            yield from re.findall(region, text, re.DOTALL)

    def misspelt(self, text: str, in_code: bool) -> Iterator[str]:
        """Markers that nbgrader would miss, leaving what they hide in plain sight."""
        for line in map(str.strip, text.split("\n")):
            if self._is_misspelt(line, in_code):
                yield f"has {line!r}, which looks like a misspelt marker"

    def misplaced(self, cell: Cell) -> Iterator[str]:
        """Markers in a cell of the wrong kind."""
        for begin, flag in self._required_flags.items():
            if begin in cell["source"] and not grading(cell).get(flag):
                yield f"has {begin} but is not a {flag} cell"

    def unpaired(self, text: str) -> Iterator[str]:
        """Markers that begin and do not end, or the reverse."""
        lines = text.split("\n")
        for begin, end in self.pairs:
            seen = [begin in line for line in lines if begin in line or end in line]
            if seen != [True, False] * (len(seen) // 2):
                yield f"has {begin} and {end} markers that do not pair up"

    def _is_misspelt(self, line: str, in_code: bool) -> bool:
        if self.found_in(line) or (in_code and not line.startswith("#")):
            return False
        if not (_MEANT_AS_MARKER.search(line) or (in_code and line.startswith("##"))):
            return False
        letters = _letters(line).replace("start", "begin")
        likeness = (SequenceMatcher(None, letters, _letters(m)).ratio() for m in self.all)
        return len(letters) < 40 and max(likeness) >= _LIKENESS


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
