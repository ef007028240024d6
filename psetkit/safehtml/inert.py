"""Making a student's cell harmless in the Formgrader, which inlines whatever a notebook holds."""

import re

from psetkit.model.notebook import Cell, is_code, notes
from psetkit.safehtml.images import ImageFiles
from psetkit.safehtml.markdown import MAX_MARKDOWN, render_markdown
from psetkit.safehtml.outputs import safe_attachments, safe_outputs
from psetkit.safehtml.sanitise import printable

# What could start a tag, a link, an entity, a fence, maths (MathJax has `\href`) or a heading
# (which gets an id, and so could take a score input's).
MARKUP = re.compile(r"[$\\\[#]|<[A-Za-z/!?]|&\w|://|```|~~~|[-=][ \t]*(?:[\r\n]|\Z)")


def make_inert(cell: Cell, files: ImageFiles | None = None) -> None:
    """Rewrite a code cell's outputs, or another cell's source and attachments, in place.

    Call it once on a cell. A rewritten source is kept as `typed` in the cell's notes, and
    the pictures that it names among the `files` are put into it.
    """
    source = cell["source"] = printable(cell["source"])
    attachments = cell.pop("attachments", None)
    if is_code(cell):
        cell["outputs"] = safe_outputs(cell.get("outputs"))
        for output in cell["outputs"]:
            if "text/html" in output.get("data", ()):
                output["data"]["text/html"] = _boxed(output["data"]["text/html"])
    elif len(source) > MAX_MARKDOWN or MARKUP.search(source):
        notes(cell)["typed"] = source
        cell["source"] = _boxed(render_markdown(source, safe_attachments(attachments), files))


def _boxed(html: str) -> str:
    """A box that MathJax skips and nothing paints outside. As one line, Markdown leaves it be."""
    line = html.replace("\r", "").replace("\n", "&#10;")
    return f'<div class="tex2jax_ignore" style="contain:paint;overflow:auto">{line}</div>'
