"""The notebook that `psetkit new` writes: one question of each kind."""

from textwrap import dedent

from nbformat import NotebookNode, v4

from psetkit.base.text import count


def starter_notebook(name: str, begin: str, end: str) -> NotebookNode:
    """The starter for a set of this name. `begin` and `end` are the course's solution markers."""
    cells = [
        _text(
            "title",
            f"""
            # {name}: circles ([[points]])

            Fill in each answer, then run the check below it. A check looks only at the form of an
            answer; hidden tests give the marks. Keep at least two significant figures.
            """,
        ),
        _code(
            "read-only",
            "set-up",
            """
            import math

            from psetkit import selfcheck

            RADIUS = 2.5  # given: metres
            """,
        ),
        _text("q1-prompt", "## 1. A function ([[points]])\n\nComplete `area`."),
        _code(
            "answer",
            "q1-answer",
            f'''
            def area(radius: float) -> float:
                """The area of a circle."""
                ### {begin}
                return math.pi * radius**2
                ### {end}
            ''',
        ),
        _check(1, 3, 'check.that(check.result("area", 0) == 0, "A point has no area.")'),
        _text(
            "q2-prompt",
            "## 2. A number ([[points]])\n\nGive the area of a pond of radius [[RADIUS]] m.",
        ),
        _answer(2, "pond", "area(RADIUS)", "square metres", begin, end),
        _check(2, 2, 'check.number("pond", between=(0, 10_000))'),
        _text(
            "q3-prompt",
            """
            ## 3. A choice ([[points]])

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
            ## 4. A formula ([[points]])

            A path of width $w$ runs round a pond of radius $r$. Write the path's area divided by
            $\\pi$, in terms of `r` and `w`.
            """,
        ),
        _answer(4, "path_area", '"(r + w)**2 - r**2"', "a formula, in quotes", begin, end),
        _check(4, 2, 'check.formula("path_area", ["r", "w"])'),
        _text(
            "q5-prompt",
            """
            ## 5. In words ([[points]])

            **Question 5.** Why does a large pond need less fence for each square metre of water?
            """,
        ),
        _text(
            "q5",
            """
            <!-- CELL written q5, 2 points -->
            The edge grows with $r$, but the area with $r^2$.
            """,
        ),
        _text("closing", "## Before you submit\n\nSave the notebook, then run this cell."),
        _code("read-only", "summary", "selfcheck.summary()"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return notebook


def _text(cell_id: str, source: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(dedent(source).strip(), id=cell_id)
    return cell


def _code(role: str, cell_id: str, source: str, points: str = "") -> NotebookNode:
    text = f"### CELL {role} {cell_id}{points}\n{dedent(source).strip()}"
    cell: NotebookNode = v4.new_code_cell(text, id=cell_id)
    return cell


def _answer(number: int, name: str, value: str, note: str, begin: str, end: str) -> NotebookNode:
    source = f"{name} = ...  # {note}\n### {begin}\n{name} = {value}\n### {end}"
    return _code("answer", f"q{number}-answer", source)


def _check(number: int, points: int, line: str) -> NotebookNode:
    source = f'with selfcheck.question("Question {number}") as check:\n    {line}'
    return _code("check", f"q{number}", source, f", {count(points, 'point')}")
