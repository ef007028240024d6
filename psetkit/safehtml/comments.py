"""A TA's comment as HTML. It is typed in a plain box, so it must come out as it was typed."""

import re

from psetkit.safehtml.markdown import CODE_OR_MATHS, render_markdown

# What Markdown would swallow: stars that multiply, and whatever would start a list or a heading.
_LITERAL = re.compile(
    rf"""{CODE_OR_MATHS.pattern}
    | (?P<literal>(?<=[\w)\]])\*++(?=[\w(\[-]) | _{{2,}} | ~ | \\(?=[^\w\s]|_)
        | ^(?:[-+=\#>|]|\*(?=\s)|\[(?=[^\]\n]*\]:)))
    | ^(?P<number>\d+)(?P<stop>[.)])
    | ^(?P<indent>\ +)(?P<sign>[-+*\#>]?)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def render_comment(text: str) -> str:
    """Lines, stars and signs stay. Maths, code, links and emphasis round whole words still work."""
    return render_markdown(_LITERAL.sub(_escaped, text.replace("\r\n", "\n")), line_breaks=True)


def _escaped(found: re.Match[str]) -> str:
    if found["literal"]:
        return "".join(f"\\{character}" for character in found["literal"])
    if found["number"]:
        return f"{found['number']}\\{found['stop']}"
    if found["indent"]:
        return "\N{NO-BREAK SPACE}" * len(found["indent"]) + re.sub(".", r"\\\g<0>", found["sign"])
    return found[0]
