"""Graded notebooks, and their cells as HTML."""

import base64
import math
from functools import lru_cache
from html import escape
from pathlib import Path

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from psetkit.base.errors import PsetError
from psetkit.base.files import regular_files
from psetkit.base.text import listed
from psetkit.course import Course
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, is_code, notes, parse_notebook
from psetkit.safehtml.images import ImageFiles
from psetkit.safehtml.markdown import render_markdown
from psetkit.safehtml.outputs import Output, safe_attachments, safe_outputs
from psetkit.safehtml.sanitise import sanitise

MAX_HIGHLIGHTED = 20_000
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


class NeedsGrading(PsetError):
    """Work whose graded notebooks cannot be shown."""


def graded_cells(course: Course, assignment: str, standing: Standing) -> dict[str, list[Cell]]:
    """The cells of each of a student's graded notebooks."""
    if standing.stale:
        raise NeedsGrading("it is new, or it or a test has changed since grading")
    if standing.result is None:
        raise NeedsGrading("psetkit did not grade it")
    folder = course.autograded(assignment, standing.author)
    try:
        notebooks = {
            graded.name: parse_notebook((folder / f"{graded.name}.ipynb").read_bytes())["cells"]
            for graded in standing.result.notebooks
        }
    except (FileNotFoundError, ValueError) as error:
        raise NeedsGrading("its graded notebook is missing or damaged") from error
    # Without roles, nothing says which cells hold hidden tests.
    if not all("role" in notes(cell) for cells in notebooks.values() for cell in cells):
        raise NeedsGrading("another program has rewritten its graded notebook")
    return notebooks


def grade_again(assignment: str, refused: dict[str, str]) -> str:
    """The message for work that was left out, given the reason by student."""
    lines = []
    for reason in dict.fromkeys(refused.values()):
        students = [student for student, why in refused.items() if why == reason]
        lines.append(f"  {listed(students)}: {reason}; grade it again.")
    return "\n".join([*lines, f"Run `psetkit grade {assignment}`, then this command again."])


class CellRenderer:
    """Renders one assignment's cells. What students share is rendered once."""

    def __init__(self, release: Path) -> None:
        self._images = ImageFiles(regular_files(release), megabytes=math.inf)
        self._prose = lru_cache(maxsize=1024)(self._render_prose)

    def __call__(self, cell: Cell) -> Markup:
        """One cell as HTML."""
        if is_code(cell):
            outputs = map(_output, safe_outputs(cell["outputs"]))
            return Markup(_code(cell["source"]) + "".join(outputs))
        if "typed" in notes(cell):  # made inert, and so HTML already
            html = sanitise(cell["source"], otherwise=str(notes(cell)["typed"]))
            return Markup(f'<div class="prose">{html}</div>')
        return self._prose(cell["source"], *safe_attachments(cell.get("attachments")).items())

    def _render_prose(self, source: str, *pasted: tuple[str, str]) -> Markup:
        html = render_markdown(source, dict(pasted), self._images)
        return Markup(f'<div class="prose">{html}</div>')


@lru_cache(maxsize=1024)
def _code(source: str) -> str:
    if not source.strip():
        return ""
    plain = len(source) > MAX_HIGHLIGHTED
    html = escape(source) if plain else highlight(source, _LEXER, _FORMATTER)
    return f'<pre class="code" tabindex="0">{html}</pre>'


def _output(output: Output) -> str:
    if output["output_type"] == "stream":
        return _text(output["text"], output["name"])
    if output["output_type"] == "error":
        lines = output["traceback"] or [f"{output['ename']}: {output['evalue']}"]
        return _text("\n".join(lines), "error")
    data = output["data"]
    if "text/html" in data:
        return f'<div class="prose output" tabindex="0">{data["text/html"]}</div>'
    for mime, content in data.items():
        if mime.startswith("image/"):
            encoded = base64.b64encode(content.encode()).decode() if "svg" in mime else content
            width = output["metadata"].get(mime, {}).get("width")
            size = f' width="{width}"' if width else ""
            return f'<img class="plot" alt="A plot"{size} src="data:{mime};base64,{encoded}">'
    return _text(data["text/plain"], "stdout")


def _text(text: str, kind: str) -> str:
    # A progress bar draws over its own line, and only its last state is worth showing.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n"))
    shown = escape("\n".join(lines))
    return f'<pre class="output {kind}" tabindex="0">{shown}</pre>' if shown else ""
