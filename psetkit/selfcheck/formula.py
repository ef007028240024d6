"""Formulas typed as text. They are parsed as arithmetic and never run as code."""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from psetkit.selfcheck.notation import plain
from psetkit.selfcheck.refusal import Unreadable, describe

# A number, a symbol, or a function followed by the terms that it is applied to.
Term = float | str | tuple[Any, ...]

MAX_LENGTH = 500
MAX_NESTING = 40
NUMERAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def _root(index: float, value: float) -> float:
    if value < 0 and index % 2 == 1:
        return -math.pow(-value, 1 / index)
    return math.pow(value, 1 / index)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ["sqrt", "cbrt", "exp", "log", "log2", "log10"]},
    **{name: getattr(math, name) for name in ["sin", "cos", "tan", "tanh", "pow"]},
    **{"ln": math.log, "log_2": math.log2, "log_10": math.log10},
    **{"abs": abs, "Abs": abs, "min": min, "max": max},
}
_ARGUMENT_COUNTS = {"log": (1, 2), "pow": (2,), "min": (2, 3, 4), "max": (2, 3, 4)}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
# What may stand before "=": a name such as `c^*`, `R^2(c)` or `E[(y - cf)^2]`.
_LABEL = re.compile(r"\\?[A-Za-z](?:[\w^'{}\\]|\*(?!\w))*(?:\^\(\w+\))?\s*(?:[(\[].*[)\]])?")


@dataclass(frozen=True)
class Formula:
    """A function of a value for each symbol. `doubt` says what could be read in another way."""

    term: Term
    doubt: str = ""

    def __call__(self, at: Mapping[str, float]) -> float:
        """The formula's value."""
        return _value(self.term, at)


def to_formula(text: object, symbols: Sequence[str]) -> Formula:
    """Read Python (`2*c*rho**2`), handwriting (`2 c ρ²`) or simple LaTeX, in these symbols."""
    if isinstance(text, int | float) and not isinstance(text, bool):
        text = repr(text)
    if not isinstance(text, str):
        raise Unreadable(f'is {describe(text)}; give a formula in quotes, such as "2*a + b**2"')
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"is longer than {MAX_LENGTH} characters")
    spellings = _spellings(symbols)
    subscripts = {spelling.partition("_")[2] for spelling in spellings} - {""}
    *lefts, last = plain(text, subscripts).split("=")
    formula = _Parser(last, spellings).formula()
    for place, left in enumerate(lefts):
        if not _only_restates(left.strip(), formula, spellings, first=place == 0):
            raise Unreadable("is an equation; give just the formula, with no `=`")
    return formula


def _value(term: Term, at: Mapping[str, float]) -> float:
    if isinstance(term, tuple):
        function, *terms = term
        return float(function(*(_value(inner, at) for inner in terms)))
    return at[term] if isinstance(term, str) else term


def _spellings(symbols: Sequence[str]) -> dict[str, str]:
    """Each symbol by the ways in which it may be typed."""
    spellings: dict[str, str] = {}
    for symbol in symbols:
        # `lambda` is a word of Python's, so a question spells it some other way.
        full = re.sub(r"^(?:lam|lamda|lmbda)(?![a-z])", "lambda", plain(symbol))
        spellings |= {name.replace("_", ""): symbol for name in (symbol, full)} | {full: symbol}
    return spellings | {symbol: symbol for symbol in symbols}


def _only_restates(left: str, formula: Formula, spellings: dict[str, str], first: bool) -> bool:
    """Whether what stands before "=" is a name for the formula, or another form of it."""
    try:
        other = _Parser(left, spellings).formula()
    except Unreadable:
        return bool(_LABEL.fullmatch(left.replace(" ", "") if first else left))
    if first and isinstance(other.term, str):
        return True
    at = {symbol: 1 / (1.3 + place) for place, symbol in enumerate(spellings.values())}
    try:
        return math.isclose(other(at), formula(at))
    except (ArithmeticError, ValueError):
        return False


def _is_numeral(token: str) -> bool:
    return bool(re.fullmatch(NUMERAL, token))


def _tokens(text: str, spellings: dict[str, str]) -> list[str]:
    names = sorted([*spellings, *_FUNCTIONS, "frac", "root", "pi"], key=len, reverse=True)
    # A name with a digit stuck to it is some other name, and so is one with a stray "e".
    name = rf"(?:{'|'.join(map(re.escape, names))})(?![\d_])"
    token = re.compile(
        rf"{name}|(?:sqrt|frac)(?=\d)|{NUMERAL}|(?<![a-zA-Z])e(?!\w)|e(?=\^)|[-+*/^()\[\]{{}}|,]"
    )
    tokens = []
    for word in re.findall(r"\\?[\w.]+(?:(?<=\d[eE])[-+]\d[\w.]*)?\^?|[^\s\\]", text):
        found = token.findall(word)
        # `\pm` is a command that is not known here, and no product of p and m.
        if "".join(found) != word.lstrip("\\") or (word[0] == "\\" and len(found[0]) == 1):
            symbols = ", ".join(dict.fromkeys(spellings.values()))
            raise Unreadable(f"uses `{word.rstrip('^')[:20]}`; the symbols are {symbols}")
        tokens += found
    return tokens


class _Parser:
    """Recursive descent. Python's own parser cannot read a product written as `2 c rho`."""

    def __init__(self, text: str, spellings: dict[str, str]) -> None:
        self.pending = ["", *reversed(_tokens(text, spellings))]
        self.spellings = spellings
        self.open: list[str] = []
        self.last = ""
        self.depth = 0
        self.doubt = ""

    def formula(self) -> Formula:
        term = self.sum()
        self.expect("")
        return Formula(term, self.doubt)

    def take(self) -> str:
        self.last = self.pending.pop()
        return self.last

    def expect(self, token: str) -> None:
        if self.pending[-1] == ",":
            raise Unreadable("has a comma; give one formula, with a point in any decimal")
        if self.take() != token:
            raise Unreadable("has brackets that do not match")

    def factor_follows(self) -> bool:
        """Whether another factor comes next, with no sign before it."""
        if self.pending[-1] == "|":
            return self.open[-1:] != ["|"]
        return self.pending[-1] not in ("", ",", "^", *_OPERATORS, *_CLOSERS.values())

    def sum(self) -> Term:
        term = self.product()
        while self.pending[-1] in ("+", "-"):
            term = (_OPERATORS[self.take()], term, self.product())
        return term

    def product(self) -> Term:
        term = self.signed()
        while True:
            if self.pending[-1] in ("*", "/"):
                sign, factor = self.take(), self.signed()
                term = (_OPERATORS[sign], term, factor)
                if sign == "/" and self.factor_follows():
                    self.doubt = "write `a/(b c)` or `(a/b) c` for `a/b c`"
            elif self.factor_follows():
                if _is_numeral(self.last) and _is_numeral(self.pending[-1]):
                    raise Unreadable("has two numbers with no sign between them")
                after_numeral, is_frac = _is_numeral(self.last), self.pending[-1] == "frac"
                term = (operator.mul, term, self.signed())
                if after_numeral and is_frac and _is_fraction(term[2]):
                    self.doubt = "put `+` or `*` between a number and a fraction"
            else:
                return term

    def signed(self) -> Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"is nested more than {MAX_NESTING} deep")
        if self.pending[-1] in ("+", "-"):
            term: Term = (operator.neg if self.take() == "-" else operator.pos, self.signed())
        else:
            term = self.atom()
            if self.pending[-1] == "^":
                self.take()
                term = (math.pow, term, self.signed())
        self.depth -= 1
        return term

    def atom(self) -> Term:
        token = self.take()
        if token in _CLOSERS:
            (inner,) = self.bracketed(token, (1,))
            return (abs, inner) if token == "|" else inner
        if token in self.spellings:
            return self.spellings[token]
        if token == "frac":
            return (operator.truediv, self.frac_part(), self.frac_part())
        if token == "root":
            return (_root, self.atom(), self.atom())
        if token in _FUNCTIONS:
            return (_FUNCTIONS[token], *self.arguments(token))
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if _is_numeral(token):
            return float(token)
        raise Unreadable(f"has {token!r} where a term should be" if token else "is incomplete")

    def bracketed(self, opener: str, counts: tuple[int, ...]) -> list[Term]:
        self.open.append(opener)
        terms = [self.sum()]
        while self.pending[-1] == "," and len(terms) < max(counts):
            self.take()
            terms.append(self.sum())
        self.expect(_CLOSERS[self.open.pop()])
        return terms

    def frac_part(self) -> Term:
        # Without braces LaTeX takes one character, so `\frac12` is a half.
        if re.fullmatch(r"\d\d+", digits := self.pending[-1]):
            self.pending[-1:] = [digits[1:], digits[0]]
        return self.atom()

    def arguments(self, function: str) -> list[Term]:
        counts = _ARGUMENT_COUNTS.get(function, (1,))
        if self.pending[-1] in ("(", "[", "{"):
            terms = self.bracketed(self.take(), counts)
        else:
            terms = [self.signed()]
            if self.factor_follows() and not (function == "sqrt" and _is_numeral(self.last)):
                self.doubt = f"put brackets round what `{function}` applies to"
        if len(terms) not in counts:
            raise Unreadable(f"gives `{function}` too few arguments")
        return terms


def _is_fraction(term: Term) -> bool:
    """Whether the term is one number over another, as in `1/2`."""
    match term:
        case (operator.truediv, float(), float()):
            return True
    return False
