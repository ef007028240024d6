"""Times as Moodle and D2L write them: by the local clock, in the teacher's language."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from psetkit.base.text import fold

LANGUAGES = """
    en af ar bg bs ca cs da de el es et eu fi fr gl he hi hr hu id is it ja ko lt lv mk ms nb
    nl pl pt ro ru sk sl sq sr sr_Latn sv tr uk zh zh_Hant
"""
# The hour may be unpadded with nothing after it, and strptime would read `110 PM` as 11:0 PM.
TIME = re.compile(
    r"(?P<date>.*?\d.*?\d\D*?)(?<=\D)(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)"
    r"(?:[:_](?P<second>\d\d))?(?P<after>\D*)"
)
WORD = re.compile(r"[^\s\d,;:()/_-]+")
O_CLOCK = ("uhr", "uur", "h", "hs", "hrs")
MAX_LENGTH = 200


class _Words(NamedTuple):
    """One language's folded words for the months, the weekdays and the halves of the day."""

    months: dict[str, int]
    weekdays: dict[str, int]
    halves: dict[str, str]


def read_clock(text: str) -> datetime | None:
    """The time that the text is. None unless it is one certain time: 01/02/2027 is not."""
    return _read(text, in_sentence=False)


def find_clock(sentence: str) -> datetime | None:
    """As `read_clock`, for a time with words round it, such as "Extension granted until: …"."""
    return _read(re.sub(r"^\D*[:：]", "", sentence), in_sentence=True)


def _read(text: str, in_sentence: bool) -> datetime | None:
    match = len(text) <= MAX_LENGTH and TIME.fullmatch(unicodedata.normalize("NFKC", text))
    if not match or not (day := _read_date(match["date"])):
        return None
    hour = int(match["hour"])
    after = _words(match["after"].replace(". m", ".m"))
    before = _words(re.split(r"\d", match["date"])[-1])
    half = next(filter(None, map(_half_of_day, after[:1] + before[-1:])), None)
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    # Any other word after the time may name a time zone.
    if not in_sentence and any(word not in O_CLOCK and not _half_of_day(word) for word in after):
        return None
    try:
        return datetime(*day.timetuple()[:3], hour, int(match["minute"]), int(match["second"] or 0))
    except ValueError:
        return None


def _read_date(text: str) -> date | None:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if len(numbers) == 3:
        first, second, last = numbers
        orders = [(first, second, last), (last, second, first)]
        if "/" in text or "-" in text:  # Only with these may the month come first.
            orders.append((last, first, second))
        possible = {_date(*order) for order in orders} - {None}
        return possible.pop() if len(possible) == 1 else None
    if len(numbers) != 2:
        return None
    # "listopada" is November in Polish and October in Croatian. The weekday tells which.
    words, english = _words(text), _vocabulary("en")
    in_english = all(word in english.months or word in english.weekdays for word in words)
    readings = {
        reading
        for language in (["en"] if in_english else LANGUAGES.split())
        for reading in _readings(_vocabulary(language), words, max(numbers), min(numbers))
    }
    days = {day for day, borne_out in readings if borne_out} or {day for day, _ in readings}
    return days.pop() if len(days) == 1 else None


def _readings(
    known: _Words, words: list[str], year: int, number: int
) -> Iterator[tuple[date, bool]]:
    """Each date that the words may be in one language, and whether a weekday bears it out."""
    for word in words:
        if day := _date(year, known.months.get(word, 0), number):
            weekdays = [known.weekdays.get(other) for other in words if other != word]
            yield day, day.weekday() in weekdays


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1990 < year < 2200 else None
    except (ValueError, OverflowError):
        return None


def _words(text: str) -> list[str]:
    return [folded for word in WORD.findall(text) if (folded := fold(word))]


@cache
def _half_of_day(word: str) -> str | None:
    halves = (_vocabulary(language).halves.get(word) for language in LANGUAGES.split())
    return next(filter(None, halves), None)


@cache
def _vocabulary(language: str) -> _Words:
    from babel import Locale

    locale, known = Locale.parse(language), _Words({}, {}, {})
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in locale.months[context][width].items():
                # Catalan has "de gener" and "d’abril".
                known.months[fold(name)] = known.months[fold(name.split()[-1])] = number
            for number, name in locale.days[context][width].items():
                known.weekdays[_words(name)[0]] = number
            for half, name in locale.day_periods[context][width].items():
                if half in ("am", "pm"):
                    known.halves[fold(name)] = half
    return known
