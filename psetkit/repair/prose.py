"""Finding a written answer that was typed beside its cell."""

from psetkit.model.code import is_magic, statements
from psetkit.model.notebook import Cell, released_source
from psetkit.repair.reading import Piece


def is_prose(piece: Piece, answer_is_blank: bool) -> bool:
    """Whether a cell of the student's own, next to a written answer, is part of it."""
    if piece.grade_id:
        return False  # It answers a question that has been dropped.
    return not piece.is_code or (answer_is_blank and not _holds_code(piece))


def _holds_code(piece: Piece) -> bool:
    # IPython reads a sentence that ends in a question mark as a call for help.
    is_command = piece.text.startswith(("%", "!"))
    return any(is_command or not is_magic(statement) for statement in statements(piece.source))


def as_markdown(piece: Piece) -> str:
    """A cell's text as Markdown: code is fenced, and comments lose their `#`."""
    lines = piece.source.split("\n")
    if piece.is_code and _holds_code(piece):
        lines = ["```python", *lines, "```"]
    elif piece.is_code:
        lines = [line.lstrip("# ") for line in lines]
    return "\n".join(lines).strip()


def typed_into(piece: Piece, prompt: Cell) -> str:
    """What was added to a prompt that is otherwise whole."""
    if piece.is_intact:
        return ""  # It is an earlier wording of the prompt.
    typed = piece.source
    for line in filter(None, map(str.strip, released_source(prompt).split("\n"))):
        if line not in typed:
            return ""
        typed = typed.replace(line, "", 1)
    return typed.strip()
