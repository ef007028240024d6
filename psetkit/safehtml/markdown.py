"""A notebook's Markdown as safe HTML, with its maths and pasted images."""

import re
from collections.abc import Mapping
from functools import cache
from html import escape, unescape
from urllib.parse import unquote

import mistune

from psetkit.safehtml.images import ImageFiles
from psetkit.safehtml.maths import mathml
from psetkit.safehtml.sanitise import IMAGE_URL, TAGS, as_typed, printable, sanitise

MAX_MARKDOWN = 20_000  # characters, images apart; longer text is shown as typed
MAX_GROWTH = 50  # a reference link repeats its address at each use

# As in Jupyter, maths is lifted out first, so that `*`, `_` and `|` inside it are not Markdown.
CODE_OR_MATHS = re.compile(
    r"""(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<block>.+?)\$\$
    | \\\\\[(?P<bracketed>.+?)\\\\\]
    | \\\\\((?P<parenthesised>.+?)\\\\\)
    | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})
    | \\[\\$`]
    | \$(?P<inline>(?:[^$\\`\n]|\\.|\n(?!\s*\n))++)\$(?!\d)""",
    re.VERBOSE | re.DOTALL,
)
HELD = re.compile("\ue000([0-9]+)\ue001")
# `c<b and a>0` is prose: a real tag has a known name, and a value for each attribute.
NOT_A_TAG = re.compile(
    rf"""<(?!!--|/?(?:{"|".join(sorted(TAGS))}|div|font|style)"""
    r"""(?:\s+(?:open|[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)))*+\s*/?>)""",
    re.IGNORECASE,
)
IMAGE_TAG = re.compile(r"""<img\b[^<>]*?\ssrc=["']?([^"'<>]*)["'][^<>]*>""", re.IGNORECASE)


class _Renderer(mistune.HTMLRenderer):
    def inline_html(self, html: str) -> str:
        return NOT_A_TAG.sub("&lt;", html)

    def block_html(self, html: str) -> str:
        return NOT_A_TAG.sub("&lt;", html) + "\n"


@cache
def _parser(line_breaks: bool) -> mistune.Markdown:
    # Every URL passes here, `attachment:` among them, and `sanitise` then decides.
    return mistune.create_markdown(
        renderer=_Renderer(escape=False, allow_harmful_protocols=True),
        plugins=["strikethrough", "table", "url"],
        hard_wrap=line_breaks,
    )


def render_markdown(
    source: str,
    known_images: Mapping[str, str] | None = None,
    files: ImageFiles | None = None,
    line_breaks: bool = False,
) -> str:
    """Markdown as safe HTML. Its images come from `known_images`, by address, or from `files`."""
    images = dict(known_images or {})
    formulas: list[str] = []

    def hold_image(match: re.Match[str]) -> str:
        name = f"attachment:inline-{len(images)}"
        images[name] = match[0]
        return name

    def hold_maths(match: re.Match[str]) -> str:
        block = match["block"] or match["bracketed"] or match["environment"]
        if not (tex := block or match["inline"] or match["parenthesised"]):
            return match[0]
        formulas.append(mathml(tex, bool(block)))
        return f"\ue000{len(formulas) - 1}\ue001"

    def place_image(match: re.Match[str]) -> str:
        name = unquote(unescape(match[1]))
        # Each is placed once, or a short cell could repeat a large image without limit.
        if url := images.pop(name, None) or (files and files.data_url(name)):
            return match[0].replace(match[1], url, 1)
        return f"<em>[image not shown: {escape(name)}]</em>"

    text = IMAGE_URL.sub(hold_image, printable(source).replace("\ue000", ""))
    if len(text) > MAX_MARKDOWN:
        return as_typed(text)
    try:
        html = str(_parser(line_breaks)(CODE_OR_MATHS.sub(hold_maths, text)))
    except RecursionError:
        return as_typed(text)
    if len(html) > MAX_GROWTH * len(text):
        return as_typed(text)
    placed = dict(enumerate(formulas))
    html = HELD.sub(lambda held: placed.pop(int(held[1][:9]), ""), html)
    return sanitise(IMAGE_TAG.sub(place_image, html), otherwise=text)
