"""LaTeX, Greek letters and raised or lowered characters, rewritten as plain arithmetic."""

import re
import unicodedata
from collections.abc import Collection
from itertools import groupby

# Python turns "\rho" in ordinary quotes into a carriage return and "ho".
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\n": "n", "\r": "r", "\t": "t"}
# After these three, anything else is the white space that it seems.
_ESCAPED = re.compile(
    r"[\a\b\f\v]|\n(?=u(?![a-z]))|\r(?=ho|ight|vert|m\b)|\t(?=au|heta|imes|frac|ext|an|ilde)"
)
_SIGNS = {
    "*": ["×", "·", "⋅", "∙", "•", "∗", r"\cdot", r"\times", r"\ast"],
    "/": ["÷", "⁄", "∕", r"\div"],
    "-": ["−", "–", "—", "‐"],
    "^": ["**"],
    "|": [r"\lvert", r"\rvert", r"\vert"],
    "%": [r"\%"],
    "≈": [r"\approx"],
    " root[": [r"\sqrt["],
    " sqrt ": ["√"],
    " root[3]": ["∛"],
    " root[4]": ["∜"],
    " frac ": [r"\frac", r"\dfrac", r"\tfrac", r"\cfrac"],
}
_SPACING = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|rm)(?![a-z])|\\[,;:! ]"
    r"|\b(?:np|numpy|math|sp|sympy)\.(?=[a-zA-Z])"
)
_FONT = re.compile(r"\\(?:text|textrm|mathrm|mathit|mathbf|mathbb|operatorname)\s*\{([^{}]*)\}")
_ACCENT = re.compile(r"\\(?:wide)?(bar|overline|hat|tilde)\s*(?:\{\s*(\\?\w+)\s*\}|(\\[a-z]+|\w))")
_ACCENT_MARKS = {"\u0304": "_bar", "\u0305": "_bar", "\u0302": "_hat", "\u0303": "_tilde"}
_VULGAR_FRACTION = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")


def plain(text: str, subscripts: Collection[str] = ()) -> str:
    """The text with one spelling for each sign and letter. Backslashes before names remain.

    A power that is written before one of the `subscripts` moves after it.
    """
    text = _ESCAPED.sub(lambda escape: "\\" + _ESCAPES[escape[0]], text).strip()
    text = re.sub(r"\$+([^$]+)\$+", r"\1", text)
    text = _VULGAR_FRACTION.sub(
        lambda found: repr(float(found[1] or 0) + unicodedata.numeric(found[2])), text
    )
    text = unicodedata.normalize("NFKD", _lined_up(text)).translate(str.maketrans(_ACCENT_MARKS))
    text = re.sub("[Α-Ωα-ω]", lambda letter: _greek_name(letter[0]), text)
    text = re.sub(r"\\var(?=epsilon|theta|rho|phi|sigma)", r"\\", text)
    text = re.sub(r"\\sqrt\s+\[", r"\\sqrt[", _FONT.sub(r"\1", _SPACING.sub(" ", text)))
    for sign, spellings in _SIGNS.items():
        for spelling in spellings:
            text = text.replace(spelling, sign)
    text = _ACCENT.sub(
        lambda found: f"{found[2] or found[3]}_{found[1].replace('overline', 'bar')}", text
    )
    text = re.sub(r"_\s*\{\s*\\?(\w+)\s*\}|_\\(?=[a-z])", lambda found: f"_{found[1] or ''}", text)
    if subscripts:
        known = "|".join(map(re.escape, sorted(subscripts, key=len, reverse=True)))
        power = r"\^(?:\{[^{}]*\}|\([^()]*\)|-?[\d.]+|[a-zA-Z])"
        text = re.sub(rf"({power})(_(?:{known}))", r"\2\1", text)
    return text


def _lined_up(text: str) -> str:
    """Raised characters as a power, and lowered ones as a subscript."""

    def level(character: str) -> str:
        return unicodedata.decomposition(character).partition(" ")[0]

    # Unicode has no lowered y, so people type the gamma that looks like one.
    text = text.replace("ᵧ", "_y")
    forms = {"<super>": "^({})", "<sub>": "_{}"}
    return "".join(forms.get(kind, "{}").format("".join(run)) for kind, run in groupby(text, level))


def _greek_name(letter: str) -> str:
    name = unicodedata.name(letter, "?").split()[-1].replace("LAMDA", "LAMBDA")
    return name.capitalize() if letter.isupper() else name.lower()
