"""Python's dates, times and time zones as plain data."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

TIME_TYPES = (date, time, timedelta)


def pack_zone(zone: tzinfo | None) -> str | float | None:
    """A zone's name, or else its fixed offset in seconds."""
    if zone is None:
        return None
    # zoneinfo, pytz and dateutil each keep the name in a place of their own.
    for attribute in ("key", "zone", "_filename"):
        if name := getattr(zone, attribute, None):
            return str(name).rpartition("zoneinfo/")[2]
    if (offset := zone.utcoffset(None)) is None:
        raise ValueError("a time zone with no name")
    return offset.total_seconds()


def unpack_zone(packed: Any) -> tzinfo | None:
    """The reverse of `pack_zone`. `ZoneInfo` refuses a name that leads out of its database."""
    if isinstance(packed, str):
        return ZoneInfo(packed)
    if packed is None:
        return None
    return timezone(timedelta(seconds=packed)) if packed else UTC


def pack_time(value: date | time | timedelta) -> list[Any]:
    """A date, a time of day, both, or a length of time."""
    if isinstance(value, datetime | time):
        kind = "datetime" if isinstance(value, datetime) else "time"
        return [kind, value.replace(tzinfo=None).isoformat(), pack_zone(value.tzinfo), value.fold]
    if isinstance(value, date):
        return ["date", value.isoformat()]
    return ["timedelta", value.days, value.seconds, value.microseconds]


def unpack_time(packed: list[Any]) -> date | time | timedelta:
    """The reverse of `pack_time`."""
    match packed:
        case ["datetime", text, zone, fold]:
            return datetime.fromisoformat(text).replace(tzinfo=unpack_zone(zone), fold=fold)
        case ["time", text, zone, fold]:
            return time.fromisoformat(text).replace(tzinfo=unpack_zone(zone), fold=fold)
        case ["date", text]:
            return date.fromisoformat(text)
        case ["timedelta", days, seconds, microseconds]:
            return timedelta(days, seconds, microseconds)
    raise ValueError("not a time")
