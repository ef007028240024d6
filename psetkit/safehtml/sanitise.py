"""The one allow-list that all of a student's HTML passes through."""

import re
from html import escape

import nh3

from psetkit.safehtml.nesting import is_cheap_to_parse

TAGS = frozenset(
    """a abbr b blockquote br caption center code dd del details dl dt em h1 h2 h3 h4 h5 h6 hr i img
    ins kbd li mark ol p pre s section small span strong sub summary sup table tbody td tfoot th
    thead tr tt u ul""".split()  # noqa: SIM905
)
MATHML_TAGS = frozenset(
    """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover""".split()  # noqa: SIM905
)
MATHML_ATTRIBUTES = set(
    """accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant
    maxsize minsize movablelimits notation rspace scriptlevel stretchy width""".split()  # noqa: SIM905
)
IMAGE_URL = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
# The slashes matter: a browser reads `http:page.html` as a file beside the page.
WEB_URL = re.compile(r"https?://\w", re.IGNORECASE)
DIV = re.compile(r"(</?)div\b", re.IGNORECASE)
EMPTY_MATHML = re.compile(r"<(m[a-z]++)\b([^<>]*)/>")
UNPRINTABLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def _keep_safe_url(_tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if IMAGE_URL.fullmatch(value) else None
    if attribute == "href":
        return value if WEB_URL.match(value) else None
    return value


# No id, class or style: with those, content could pose as a part of the page around it.
_CLEANER = nh3.Cleaner(
    tags=set(TAGS | MATHML_TAGS),
    attributes={
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start"},
        **{tag: {"colspan", "rowspan", "align"} for tag in ("td", "th")},
        **dict.fromkeys(MATHML_TAGS, MATHML_ATTRIBUTES),
    },
    attribute_filter=_keep_safe_url,
    url_schemes={"http", "https", "data"},
)


def sanitise(html: str, otherwise: str) -> str:
    """HTML that runs nothing and loads nothing. It has no `div`, so it cannot close ours.

    HTML that is too tangled to parse gives the text `otherwise`, as it was typed.
    """
    # Outside maths, a parser would take `<mspace/>` to stay open.
    html = EMPTY_MATHML.sub(r"<\1\2></\1>", DIV.sub(r"\1section", html))
    return _CLEANER.clean(html) if is_cheap_to_parse(html) else as_typed(otherwise)


def as_typed(text: str) -> str:
    """Text shown exactly as it is, with nothing in it read as markup."""
    return f"<pre>{escape(text)}</pre>" if text else ""


def printable(text: str) -> str:
    """Text without terminal colours, control characters or lone surrogates."""
    return UNPRINTABLE.sub("", text)
