"""Reading an answer as a number or a choice, the same way in the notebook and in the judge."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any

_NUMBER = re.compile(
    r"[≈~]?\s*(?P<digits>[-+]?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
    r"(?:\s*/\s*(?P<divisor>\d+\.?\d*))?\s*(?P<unit>%|[a-z][a-z ]*)?"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SCALES = {"%": 100, "percent": 100, "per cent": 100, "bp": 10_000, "bps": 10_000}
_LETTER = re.compile(r"(?:option|answer)?\W*([a-z])\W*", re.IGNORECASE)


class Unreadable(ValueError):
    """An answer is not of the kind asked for. The message completes "`name` …"."""


def describe(value: object) -> str:
    if value is None:
        return "None"
    if isinstance(value, str | bool):
        return repr(value[:40] if isinstance(value, str) else value)
    return f"a value of type {getattr(value, 'type_name', type(value).__name__)}"


def to_number(value: Any) -> float:
    """A finite number from any ordinary type, or from text such as "0.25%" or "1/400"."""
    if hasattr(value, "shape") and math.prod(value.shape) == 1:
        value = getattr(value, "values" if hasattr(value, "iloc") else "", value)
        value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str):
        number = _from_text(value)
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        try:
            number = float(value)
        except (OverflowError, ValueError):
            number = math.inf
    else:
        raise Unreadable(f"is {describe(value)}, not a number")
    if not math.isfinite(number):
        raise Unreadable(f"is {number}, not a finite number")
    return number


def _from_text(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text[:200]).replace("−", "-").replace("–", "-")
    if match := _NUMBER.fullmatch(plain.strip().lower()):
        digits = match["digits"]
        digits = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
        divisor = float(match["divisor"] or 1) * _SCALES.get(match["unit"], 1)
        if divisor and digits.count(".") <= 1:
            return float(digits) / divisor
    raise Unreadable(f"is {describe(text)}, which does not read as a number")


def to_letter(value: object, letters: str) -> str:
    """One option's capital letter, from "b", "(B)", "B." or a list holding just one of these."""
    if isinstance(value, list | tuple | set) and len(value) == 1:
        (value,) = value
    match = _LETTER.fullmatch(value.strip()[:40]) if isinstance(value, str) else None
    if match is None or match[1].upper() not in letters:
        options = ", ".join(f'"{letter}"' for letter in letters)
        raise Unreadable(f"is {describe(value)}; give just one of {options}")
    return match[1].upper()
