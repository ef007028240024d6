"""Times as Moodle and D2L write them: by the local clock, in the teacher's language."""

import re
import unicodedata
from datetime import datetime
from functools import cache

from babel.dates import get_month_names

from psetkit.base.text import fold

LANGUAGES = "en de fr es pt it nl sv da nb fi pl cs ca ro hu tr ru uk el id"
# The hour may be unpadded with nothing after it, and strptime would read `110 PM` as 11:0 PM.
TIME = re.compile(
    r"(?P<date>.*?)[\s,T]+(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)(?:[:_](?P<second>\d\d))?"
    r"\s*(?:(?P<half>[ap])\.? ?m\.?)?",
    re.IGNORECASE,
)


def read_clock(text: str) -> datetime | None:
    """None unless the text is one certain time: 01/02/2027 is not."""
    if len(text) > 100 or not (match := TIME.fullmatch(unicodedata.normalize("NFKC", text))):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", match["date"])]
    if len(numbers) == 2 and (month := _month(match["date"])):
        numbers = [max(numbers), month, min(numbers)]
    if len(numbers) != 3 or not 1990 < numbers[0] < 2200:
        return None
    year, month, day = numbers
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    try:
        return datetime(year, month, day, hour, int(match["minute"]), int(match["second"] or 0))
    except ValueError:
        return None


def _month(text: str) -> int | None:
    # From the end, since a short weekday can look like a month.
    words = [fold(word) for word in reversed(re.findall(r"[^\W\d_]+", text))]
    found = (_months(language).get(word) for language in LANGUAGES.split() for word in words)
    return next(filter(None, found), None)


@cache
def _months(language: str) -> dict[str, int]:
    return {
        fold(name): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
