"""TeX as MathML, which browsers draw with no script and no network."""

import re
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

MAX_TEX = 5000
MACRO = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment))(?![A-Za-z])")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?)\}")
EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")


@lru_cache(maxsize=4096)
def mathml(tex: str, block: bool) -> str:
    """Unsanitised MathML, or the TeX itself where it cannot be drawn."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > MAX_TEX or MACRO.search(tex):  # macros can expand without limit
        return as_typed
    known = ALIGNED.sub(r"\1{align*}", EQUATION.sub("", tex))
    try:
        element = convert_to_element(known, display="block" if block else "inline")
        # The converter leaves character references in its text, and the rest unescaped.
        return tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    except Exception:  # its errors for bad TeX share no base class
        return as_typed
