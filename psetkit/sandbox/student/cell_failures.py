"""Describing an exception for the judge: where it was raised, and whether we may have caused it."""

import os
import re
import traceback
from collections.abc import Iterator

from psetkit.base.text import encodable
from psetkit.model.code_failure import Failure, Place
from psetkit.sandbox.student.obstacles import obstacle

MOST_PLACES = 20
# Libraries report these in plain exceptions, so only the words tell them apart.
_BY_WORDS = {
    "No GPU": re.compile(r"CUDA|NVIDIA|\bMPS\b|\bmps\b|GPU"),
    "Package version": re.compile(r"(was|has been) removed|deprecated alias"),
}


def describe(error: BaseException, cells: dict[str, int], folder: str) -> Failure:
    """`cells` gives each cell's position by its file name. `folder` holds the student's files."""
    lines = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((str(error.filename), error.lineno or 1))
    places = [
        Place(cells[file] if file in cells else encodable(os.path.relpath(file, folder)), line or 1)
        for file, line in lines
        if file in cells or file.startswith(folder)
    ]
    text = text_of(error)
    return Failure(
        kind="MemoryError" if isinstance(error, MemoryError) else encodable(type(error).__name__),
        text=text,
        obstacle=_obstacle(error, text, folder),
        missing=encodable(str(error.name or "")) if isinstance(error, NameError) else "",
        places=places[-MOST_PLACES:],
    )


def text_of(error: BaseException) -> str:
    """The start of an exception's message, even if its `__str__` is broken."""
    try:
        return encodable(str(error.msg if isinstance(error, SyntaxError) else error)[:300])
    except Exception:
        return ""


def _obstacle(error: BaseException, text: str, folder: str) -> str:
    if type(error).__name__ == "CannotCross":
        return "Value cannot cross"
    if obstacle(error):
        return "Denied"
    for link in _chain(error):
        if isinstance(link, ImportError) and not str(link.path).startswith(folder):
            return "Missing package"
        if isinstance(link, FileNotFoundError):
            return "Missing file"
        if isinstance(link, OSError | EOFError):
            return "Input or output"
    return next((kind for kind, words in _BY_WORDS.items() if words.search(text)), "")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(MOST_PLACES):  # A chain can be made to loop.
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__
