"""Reading an answer as a number or a choice, the same way in the notebook and in the judge."""

import math
import operator
import re
from decimal import Decimal
from numbers import Real
from typing import Any

from psetkit.selfcheck.formula import to_formula
from psetkit.selfcheck.notation import plain
from psetkit.selfcheck.refusal import Unreadable, describe
from psetkit.selfcheck.units import Unit, factor

MAX_LENGTH = 100
_ROUGHLY = re.compile(r"^(?:[≈~]|about|approx(?:imately|\.)?|roughly)\s*", re.IGNORECASE)
_CURRENCY = re.compile(r"^([-+]?)\s*\\?([$£€¥])(.*)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*(?![\d,])")
_LETTER = re.compile(r"(?:option|answer)?\W*([a-z])\W*", re.IGNORECASE)


class UnknownUnit(Unreadable):
    """A `number` is followed by words that are not the question's unit."""

    def __init__(self, text: str, number: float, unit: Unit) -> None:
        wanted = unit if isinstance(unit, str) else unit[0]
        how = f"give the number of {wanted}" if wanted else "give the number alone"
        super().__init__(f"is {describe(text)}, whose unit cannot be read; {how}")
        self.number = number


def to_number(value: Any, unit: Unit = "", name: str = "") -> float:
    """A finite number from any ordinary type, or from text such as "0.25%" or "2 years".

    Text is read in the question's `unit`, or else in one that the variable's `name` holds.
    """
    if hasattr(type(value), "shape") and math.prod(value.shape) == 1:
        value = getattr(value, "values" if hasattr(value, "iloc") else "", value)
        if getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M"):
            raise Unreadable("is a date or a length of time, not a number")
        value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str):
        number = _from_text(value, unit, name)
    elif _is_real(value):
        try:
            number = float(value)
        except (OverflowError, ValueError):
            number = math.inf
    else:
        raise Unreadable(f"is {describe(value)}, not a number")
    if not math.isfinite(number):
        raise Unreadable(f"is {number}, not a finite number")
    return number


def _is_real(value: Any) -> bool:
    if hasattr(type(value), "free_symbols"):  # SymPy
        return bool(value.is_number and value.is_real)
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _from_text(text: str, unit: Unit, name: str) -> float:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"is longer than {MAX_LENGTH} characters; give the number alone")
    typed = _CURRENCY.sub(r"\1\3 \2", _ROUGHLY.sub("", plain(text))).replace("{,}", ",")
    typed = _THOUSANDS.sub(lambda found: found[0].replace(found[1], ""), typed)
    typed = re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=\d)\s*x\s*(?=10\^)", "*", typed))
    # The number is the longest start of the text that can be read, and the rest is its unit.
    units = re.finditer(r"(?<![a-zA-Z])[^\d\s.,+\-*/^(){}\[\]]", typed)
    for start in reversed([*(found.start() for found in units), len(typed)]):
        if (number := _arithmetic(typed[:start])) is None:
            continue
        if (scale := factor(typed[start:], unit, name)) is None:
            raise UnknownUnit(text, number, unit)
        return float(f"{number * scale:.15g}") if scale != 1 else number
    raise Unreadable(f"is {describe(text)}, which does not read as a number; write one like 0.25")


def _arithmetic(text: str) -> float | None:
    """The value of a numeral, or of one product, quotient, power or root."""
    try:
        formula = to_formula(text, [])
        # "10-12" is more likely a range than a subtraction.
        is_sum = isinstance(formula.term, tuple) and formula.term[0] in (operator.add, operator.sub)
        # An accountant's "(5)" is negative, and a physicist's "1.23(4)" has an error of 0.04.
        is_bracketed = re.fullmatch(r"[-+\d.\s]*\([\d.\s]+\)\s*", text)
        return None if is_sum or is_bracketed or formula.doubt or "=" in text else formula({})
    except (ArithmeticError, ValueError):
        return None


def to_letter(value: object, letters: str) -> str:
    """One option's capital letter, from "b", "(B)", "B." or a list holding just one of these."""
    if isinstance(value, list | tuple | set) and len(value) == 1:
        (value,) = value
    match = _LETTER.fullmatch(value.strip()) if isinstance(value, str) else None
    if match is None or match[1].upper() not in letters:
        options = ", ".join(f'"{letter}"' for letter in letters)
        raise Unreadable(f"is {describe(value)}; give just one of {options}")
    return match[1].upper()
