"""Telling, in one pass, whether an HTML parser's work will stay in step with a text's length.

Its time grows with the square of the depth, and it copies an unclosed `<b>` or `<a>` into every
later block: 200 kB can ask for gigabytes. In doubt, a tag counts as still open.
"""

import re

MAX_DEPTH = 100
MAX_COPIES = 10  # characters of formatting tags that may be copied, for each of the text's own
MAX_COPIED = 1_000_000

ATTRIBUTES = r"""(?:[ \t\r\n]++[\w:-]++(?:\ ?=\ ?(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+"""
TAG = re.compile(
    rf"""<!--[^<>]*-->
    | <(?P<closes>/?)(?P<name>[a-z][a-z0-9]*+){ATTRIBUTES}[ \t\r\n]*+/?>
    | <(?P<malformed>[!?/]|[a-z][a-z0-9]*+)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
VOID = {"br", "hr", "img"}
FORMATTING = set("a b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
# These can make a parser pass over the end tags around them.
NEVER_CLOSED = {"applet", "marquee", "object", "template"}


def is_cheap_to_parse(html: str) -> bool:
    """Whether the text stays within the limits on depth and on copied tags."""
    # Each open tag's name, and the characters to copy while it is the innermost.
    stack = [("", 0)]
    budget = min(MAX_COPIES * len(html), MAX_COPIED)
    for tag in TAG.finditer(html):
        name = (tag["name"] or "").lower()
        innermost, copied = stack[-1]
        if start := tag["malformed"]:  # its attributes may run to the end of the text
            rest = len(html) - tag.start()
            stack.append(("", copied + rest * (start.lower() in FORMATTING)))
        elif tag["closes"]:
            if innermost == name and name not in NEVER_CLOSED:
                stack.pop()
        elif name and name not in VOID:
            stack.append((name, copied + len(tag[0]) * (name in FORMATTING)))
        budget -= stack[-1][1]
        if budget < 0 or len(stack) - 1 > MAX_DEPTH:
            return False
    return True
