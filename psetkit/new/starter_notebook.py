"""The notebook that `psetkit new` writes: one question of each kind."""

from textwrap import dedent

from nbformat import NotebookNode, v4


def starter_notebook(name: str, begin: str, end: str) -> NotebookNode:
    """`begin` and `end` are the course's solution markers."""
    cells = [
        _text(
            "title",
            f"""
            # {name}: circles (10 points)

            Fill in each answer, then run the check below it. A check looks only at the form of an
            answer; hidden tests give the marks. Keep at least two significant figures.
            """,
        ),
        _code(
            "set-up",
            f"""
            import math
            import sys
            from pathlib import Path

            # In Colab, upload the handout's zip and this line finds it.
            sys.path[:0] = [f"{{path}}/{name}" for path in Path().glob("{name}-handout*.zip")]

            from psetkit import selfcheck

            RADIUS = 2.5  # given: metres
            """,
            locked=True,
        ),
        _text("q1-prompt", "## 1. A function (3 points)\n\nComplete `area`."),
        _code(
            "q1-answer",
            f'''
            def area(radius: float) -> float:
                """The area of a circle."""
                ### {begin}
                return math.pi * radius**2
                ### {end}
            ''',
            solution=True,
        ),
        _check(1, 3, 'check.that(check.result("area", 0) == 0, "A point has no area.")'),
        _text(
            "q2-prompt",
            "## 2. A number (2 points)\n\nGive the area of a pond of radius [[RADIUS]] m.",
        ),
        _answer(2, "pond", "area(RADIUS)", "square metres", begin, end),
        _check(2, 2, 'check.number("pond", between=(0, 10_000))'),
        _text(
            "q3-prompt",
            """
            ## 3. A choice (1 point)

            What happens to the area when the radius doubles?

            <!-- choices: doubling -->
            - **A.** It doubles.
            - **B.** It becomes four times as large.
            - **C.** It becomes eight times as large.
            """,
        ),
        _answer(3, "doubling", '"B"', "a letter, in quotes", begin, end),
        _check(3, 1, 'check.choice("doubling", "ABC")'),
        _text(
            "q4-prompt",
            """
            ## 4. A formula (2 points)

            A path of width $w$ runs round a pond of radius $r$. Write the path's area divided by
            $\\pi$, in terms of `r` and `w`.
            """,
        ),
        _answer(4, "path_area", '"(r + w)**2 - r**2"', "a formula, in quotes", begin, end),
        _check(4, 2, 'check.formula("path_area", ["r", "w"])'),
        _text(
            "q5-prompt",
            """
            ## 5. In words (2 points)

            **Question 5.** Why does a large pond need less fence for each square metre of water?
            """,
        ),
        _graded(
            v4.new_markdown_cell("The edge grows with $r$, but the area with $r^2$.", id="q5"),
            solution=True,
            points=2,
        ),
        _text("closing", "## Before you submit\n\nSave the notebook, then run this cell."),
        _code("summary", "selfcheck.summary()", locked=True),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return notebook


def _text(cell_id: str, source: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(dedent(source).strip(), id=cell_id)
    return cell


def _code(cell_id: str, source: str, **flags: float) -> NotebookNode:
    return _graded(v4.new_code_cell(dedent(source).strip(), id=cell_id), **flags)


def _graded(cell: NotebookNode, **flags: float) -> NotebookNode:
    defaults = {"grade": "points" in flags, "locked": False, "solution": False, "task": False}
    cell.metadata.nbgrader = defaults | {"grade_id": cell.id, "schema_version": 3} | flags
    return cell


def _answer(number: int, name: str, value: str, note: str, begin: str, end: str) -> NotebookNode:
    source = f"{name} = ...  # {note}\n### {begin}\n{name} = {value}\n### {end}"
    return _code(f"q{number}-answer", source, solution=True)


def _check(number: int, points: int, line: str) -> NotebookNode:
    source = f'with selfcheck.question("Question {number}") as check:\n    {line}'
    return _code(f"q{number}", source, locked=True, points=points)
