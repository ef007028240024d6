"""Formulas typed as text. They are parsed as arithmetic and never run as code."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from psetkit.selfcheck.values import Unreadable, describe

Formula = Callable[[Mapping[str, float]], float]

MAX_LENGTH = 500
MAX_NESTING = 40
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
}
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
_SPELLINGS = {"**": "^", "²": "^2", "³": "^3", "−": "-", "–": "-", "×": "*", "·": "*", "√": "sqrt"}
_SPELLINGS |= {r"\cdot": "*", r"\times": "*", r"\left": "", r"\right": "", "[": "(", "]": ")"}
_DECORATION = re.compile(r"\\[,;! ]|\$|\b(?:np|numpy|math)\.")
_NUMERAL = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


def to_formula(text: object, symbols: Sequence[str]) -> Formula:
    """Read Python (`2*c*rho**2`), handwriting (`2 c ρ²`) or simple LaTeX, in these symbols."""
    if isinstance(text, int | float) and not isinstance(text, bool):
        text = repr(text)
    if not isinstance(text, str):
        raise Unreadable(f'is {describe(text)}; give a formula in quotes, such as "2*a + b**2"')
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"is longer than {MAX_LENGTH} characters")
    parser = _Parser(_tokens(text, symbols), symbols)
    formula = parser.sum()
    parser.expect("")
    return formula


def _tokens(text: str, symbols: Sequence[str]) -> list[str]:
    text = _DECORATION.sub(" ", text.rpartition("=")[2])
    text = re.sub(r"_\{(\w+)\}", r"_\1", text)
    for written, plain in _SPELLINGS.items():
        text = text.replace(written, plain)
    text = re.sub("[α-ω]", lambda greek: unicodedata.name(greek[0]).split()[-1].lower(), text)
    text = re.sub(r"\\[dt]?frac", " frac ", text).translate(str.maketrans("{}\\", "() "))
    spellings = {symbol.replace("_", ""): symbol for symbol in symbols} | {s: s for s in symbols}
    words = sorted([*spellings, *_FUNCTIONS, "frac"], key=len, reverse=True)
    token = "|".join([*map(re.escape, words), _NUMERAL, r"[-+*/^()]"])
    for word in re.findall(r"[\w.]+|\S", text):
        if "".join(re.findall(token, word)) != word:
            raise Unreadable(f"uses {word[:20]!r}; the symbols are {', '.join(symbols)}")
    return [spellings.get(found, found) for found in re.findall(token, text)]


def _apply(symbol: str, left: Formula, right: Formula) -> Formula:
    return lambda at: _OPERATORS[symbol](left(at), right(at))


class _Parser:
    """Recursive descent. Python's own parser cannot read a product written as `2 c rho`."""

    def __init__(self, tokens: list[str], symbols: Sequence[str]) -> None:
        self.pending = ["", *reversed(tokens)]
        self.symbols = symbols
        self.depth = 0

    def expect(self, token: str) -> None:
        if self.pending[-1] != token:
            raise Unreadable("has brackets that do not match")
        self.pending.pop()

    def sum(self) -> Formula:
        formula = self.product()
        while self.pending[-1] in ("+", "-"):
            formula = _apply(self.pending.pop(), formula, self.product())
        return formula

    def product(self) -> Formula:
        formula = self.signed()
        while self.pending[-1] not in ("", "+", "-", ")"):
            symbol = self.pending.pop() if self.pending[-1] in ("*", "/") else "*"
            formula = _apply(symbol, formula, self.signed())
        return formula

    def signed(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"is nested more than {MAX_NESTING} deep")
        if self.pending[-1] in ("+", "-"):
            formula = _apply(self.pending.pop(), lambda at: 0.0, self.signed())
        else:
            formula = self.atom()
            if self.pending[-1] == "^":
                formula = _apply(self.pending.pop(), formula, self.signed())
        self.depth -= 1
        return formula

    def atom(self) -> Formula:
        token = self.pending.pop()
        if token == "(":
            inner = self.sum()
            self.expect(")")
            return inner
        if token == "frac":
            return _apply("/", self.atom(), self.atom())
        if token in _FUNCTIONS:
            argument = self.atom()
            return lambda at: _FUNCTIONS[token](argument(at))
        if token in self.symbols:
            return lambda at: at[token]
        if re.fullmatch(_NUMERAL, token):
            return lambda at: float(token)
        raise Unreadable(f"has {token!r} where a term should be" if token else "is incomplete")
