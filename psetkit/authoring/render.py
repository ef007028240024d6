"""Writing an edition into a notebook: its givens, the prompts that quote them, and the options."""

import ast
import copy
import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

from psetkit.base.errors import PsetError
from psetkit.model.code import is_placeholder, names_bound, statements
from psetkit.model.edition import GIVEN_LINE, Edition, given_lines
from psetkit.model.notebook import Notebook, grading, is_code

# `subscript` matches, with no text, where the brackets follow a name, as in `df[[col]]`.
QUOTE = re.compile(
    r"(?:(?P<escape>(?<!\\)\\)|(?P<subscript>(?<=[\w\])])))?"
    r"\[\[(?P<name>[A-Za-z_]\w*)(?::(?P<format>[^\]\n]+))?\]\]"
)
_CODE = re.compile(r"(`+).+?\1", re.DOTALL)
_CHOICES = re.compile(r"<!-- *choices: *(\w+) *-->\s*((?:[-*] +\*\*[A-Z]\.\*\* .*(?:\n|$))*)")
_OPTION = re.compile(r"\*\*([A-Z])\.\*\* (.*)")
_QUOTED_LETTER = re.compile(r"""(["'][ (]*)([A-Za-z])([ .)]*["'])""")


def source_edition(notebooks: Iterable[Notebook]) -> Edition:
    """The givens and the options as the source has them."""
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    edition = Edition()
    for name, literal in given_lines(cell for cell in cells if grading(cell).get("locked")):
        if name in edition.givens:
            raise PsetError(f"The given {name} is written twice.")
        edition.givens[name] = literal
    for cell in cells:
        for name, block in () if is_code(cell) else _CHOICES.findall(cell["source"]):
            letters = "".join(letter for letter, _ in _OPTION.findall(block))
            if len(letters) < 2 or not ascii_uppercase.startswith(letters):
                raise PsetError(f"The options of {name} must be lines `- **A.** …`, `- **B.** …`.")
            edition.options[name] = letters
    return edition


def render(notebook: Notebook, edition: Edition) -> Notebook:
    """A copy of the notebook in this edition."""
    notebook, values = copy.deepcopy(notebook), edition.values()
    for cell in notebook["cells"]:
        if not is_code(cell):
            text = _CHOICES.sub(lambda found: _options(found, edition), cell["source"])
            cell["source"] = QUOTE.sub(lambda found: _quote(found, values), text)
        elif grading(cell).get("solution"):
            cell["source"] = reletter(cell["source"], edition)
        elif grading(cell).get("locked"):
            cell["source"] = GIVEN_LINE.sub(
                lambda line: f"{line['name']} = {edition.givens[line['name']]}  ", cell["source"]
            )
    if edition.givens or edition.options:
        recorded = notebook["metadata"].setdefault("psetkit", {})
        recorded.update(givens=edition.givens, options=edition.options)
    return notebook


def reletter(code: str, edition: Edition) -> str:
    """Turn the source's letters, in the statements that answer a choice, into the edition's."""
    for statement in statements(code) if edition.options else ():
        for name in (
            () if is_placeholder(statement) else names_bound(statement) & edition.options.keys()
        ):
            order = edition.options[name]
            shown = dict(zip(order, ascii_uppercase, strict=False))
            shown |= {old.lower(): new.lower() for old, new in shown.items()}
            old = ast.get_source_segment(code, statement) or ""
            new = _QUOTED_LETTER.sub(lambda m: m[1] + shown.get(m[2], m[2]) + m[3], old)  # noqa: B023
            lines = code.split("\n")
            head, tail = lines[: statement.lineno - 1], "\n".join(lines[statement.lineno - 1 :])
            code = "\n".join([*head, tail.replace(old, new, 1)])
    return code


def _options(found: re.Match[str], edition: Edition) -> str:
    texts = dict(_OPTION.findall(found[2]))
    shown = zip(ascii_uppercase, edition.options[found[1]], strict=False)
    return "".join(f"- **{letter}.** {texts[source]}\n" for letter, source in shown)


def _quote(found: re.Match[str], values: dict[str, Any]) -> str:
    name, spec = found["name"], found["format"] or ""
    if found["escape"] and (values or name == "points"):
        return found[0].removeprefix("\\")
    if name not in values:
        in_code = any(c.start() < found.start() < c.end() for c in _CODE.finditer(found.string))
        if not values or (in_code and not name.isupper()):
            return found[0]
        raise PsetError(
            f"A prompt quotes {found[0]}, but there is no given {name}. "
            f"To show the brackets themselves, write \\{found[0]}."
        )
    try:
        text = format(values[name], spec.replace("\\%", "%"))
    except (TypeError, ValueError) as error:
        raise PsetError(f"A prompt quotes {found[0]}, which cannot be written: {error}.") from None
    if "\\%" in spec:
        return text.replace("%", "\\%")
    return text
