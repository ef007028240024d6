"""An ordinary nbgrader assignment of 60 cells: twenty small functions, tested in the cells."""

from pathlib import Path

import nbformat
from nbformat import v4

QUESTIONS = 20


def write_light_assignment(course: Path) -> None:
    cells, known = [], []
    for n in range(1, QUESTIONS + 1):
        solution = f"return sum(x ** {n} for x in values)"
        answer = f"def f{n}(values):\n    ### BEGIN SOLUTION\n    {solution}\n    ### END SOLUTION"
        test = (
            f"assert f{n}([1, 2]) == 1 + 2**{n}\n### BEGIN HIDDEN TESTS\n"
            f"assert f{n}([]) == 0\nassert f{n}([3, 3, 0]) == 2 * 3**{n}\n### END HIDDEN TESTS"
        )
        cells += [
            v4.new_markdown_cell(f"## Question {n}\n\nAdd up the values, each to the power {n}."),
            _graded(answer, f"answer{n}", solution=True),
            _graded(test, f"test{n}", grade=True, locked=True, points=1),
        ]
        known += [
            f'right("answer{n}", "f{n} = lambda v: sum(map(lambda x: pow(x, {n}), v))")',
            f'wrong("answer{n}", "f{n} = lambda v: len(v) ** {n}", says="failed")',
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    source, tests = course / "source/light", course / "grader_tests/light"
    source.mkdir(parents=True)
    tests.mkdir(parents=True)
    nbformat.write(
        v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), source / "light.ipynb"
    )
    # Only so that `psetkit simulate` can vary the class.
    listing = f"from psetkit.marking import right, wrong\nANSWERS = [{', '.join(known)}]\n"
    (tests / "known.py").write_text(listing)


def _graded(source: str, name: str, **flags: int) -> nbformat.NotebookNode:
    plain = {"grade": False, "locked": False, "solution": False, "schema_version": 3}
    return v4.new_code_cell(source, metadata={"nbgrader": plain | {"grade_id": name} | flags})
