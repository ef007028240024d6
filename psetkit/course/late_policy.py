"""The settings for late work, and how they count days."""

import math
import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Dict, Float, Int, TraitError, Unicode, validate
from traitlets.config import Configurable

from psetkit.base.errors import PsetError
from psetkit.base.text import fold
from psetkit.course.settings import CONFIG_FILE

DAY = timedelta(days=1)
MAX_EXTENSION_DAYS = 1000


class LatePolicy(Configurable):
    """`c.LatePolicy.…` in the configuration. By default, lateness is shown and costs nothing."""

    timezone = Unicode(help="Of due dates and of the LMS, such as Europe/London.").tag(config=True)
    due = Dict(help="By assignment, such as '2027-01-15 23:59'.").tag(config=True)
    extensions = Dict(Dict(), help="By assignment and student: days, or a date.").tag(config=True)
    days_late = Dict(Dict(Int(min=0)), help="By assignment and student.").tag(config=True)
    percent_per_day = Float(0, min=0, max=100, help="Of the points on offer.").tag(config=True)
    grace_minutes = Float(0, min=0, help="So little lateness is not counted.").tag(config=True)
    late_mark_days = Int(
        None, allow_none=True, min=0, help="What a late mark with no time counts as."
    ).tag(config=True)

    def check(self, assignments: Collection[str]) -> None:
        """Refuse a date or an extension that cannot be read, or a misspelt assignment."""
        # A name may be that of an assignment still to be written, but not a near miss.
        spelt = {fold(assignment): assignment for assignment in assignments}
        for name in {*self.due, *self.extensions, *self.days_late} - {*assignments}:
            if meant := spelt.get(fold(str(name))):
                raise PsetError(f"{CONFIG_FILE}: c.LatePolicy names {name!r}. Write {meant!r}.")
        for typed in self.due.values():
            self.moment(typed)
        for given in (given for each in self.extensions.values() for given in each.values()):
            if not isinstance(given, int | float):
                self.moment(given)
            elif not 0 <= given <= MAX_EXTENSION_DAYS:
                raise PsetError(
                    f"{CONFIG_FILE}: an extension is 0 to {MAX_EXTENSION_DAYS} days, not {given}."
                )

    @property
    def zone(self) -> tzinfo:
        """The course's time zone, or UTC if it has none."""
        return ZoneInfo(self.timezone) if self.timezone else UTC

    @validate("timezone")
    def _known_zone(self, proposal: dict[str, Any]) -> str:
        name: str = proposal["value"]
        try:
            ZoneInfo(name or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise TraitError(
                f"c.LatePolicy.timezone is {name!r}, not a time zone such as 'America/New_York'."
            ) from error
        return name

    def moment(self, typed: object) -> datetime:
        """A deadline in UTC. A date alone lasts to its end, and 23:59 to the end of the minute."""
        text = str(typed).strip()
        try:
            moment = datetime.fromisoformat(text)
        except ValueError as error:
            raise PsetError(
                f"{CONFIG_FILE}: write c.LatePolicy's date {text!r} as in '2027-01-15 23:59'."
            ) from error
        if ":" not in text:
            moment = datetime.combine(date.fromisoformat(text[:10]), time.max)
        elif not re.search(r"\d[ T]\d\d:\d\d:", text) and moment.minute == 59:
            moment = moment.replace(second=59, microsecond=999_999)
        if moment.tzinfo is None and not self.timezone:
            raise PsetError(f"{CONFIG_FILE}: set c.LatePolicy.timezone, to say when {text} is.")
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)

    def days_after(self, moment: datetime, days: float) -> datetime:
        """The moment so many days later by the wall clock, also when the clocks change."""
        return (moment.astimezone(self.zone) + days * DAY).astimezone(UTC) if days else moment

    def count_days(self, due: datetime, submitted: datetime) -> int:
        """The days late. Every day that has begun counts."""
        submitted -= timedelta(minutes=self.grace_minutes)
        days = max(0, math.floor((submitted - due) / DAY) - 1)
        while submitted > self.days_after(due, days):
            days += 1
        return days
