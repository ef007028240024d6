"""Handing out one question's answers so that no two markers get the same."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import groupby

# A page renews its hold every few seconds, or once a minute from a tab in the background.
HOLD_SECONDS = 150


@dataclass
class Hold:
    """The answers that one browser tab has: the one shown, the next, and any being saved."""

    marker: str
    answers: set[str]
    until: float


class Desk:
    """Who holds which answer. Pages say again what they hold, so a restart loses nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._holds: dict[str, Hold] = {}
        self.lock = threading.RLock()

    def hold(self, tab: str, marker: str, answers: Collection[str]) -> dict[str, str]:
        """Let a tab hold just these answers. Returns who has those that were not free."""
        with self.lock:
            others = self.holders(but=tab)
            free = {answer for answer in answers if answer not in others}
            self._holds[tab] = Hold(marker, free, self._clock() + HOLD_SECONDS)
            return {answer: others[answer] for answer in answers if answer in others}

    def holders(self, but: str = "") -> dict[str, str]:
        """The marker who holds each answer, leaving out one tab."""
        with self.lock:
            now = self._clock()
            self._holds = {tab: hold for tab, hold in self._holds.items() if hold.until > now}
            holds = [hold for tab, hold in self._holds.items() if tab != but]
            return {answer: hold.marker for hold in holds for answer in hold.answers}

    def take(self, tab: str, order: list[str], wanted: Collection[str], after: str) -> str | None:
        """Add a free, wanted answer to what a tab holds: the one that follows `after`, if it can.

        A marker who starts, or runs into another, goes to the middle of the longest free stretch.
        Each then reads like answers in a row.
        """
        with self.lock:
            held, mine = self.holders(), self._holds[tab].answers
            place = order.index(after) + 1 if after in order else 0
            line = [key for key in (*order[place:], *order[:place]) if key in wanted]
            line = [key for key in line if key not in mine]
            stretches = [
                list(keys) for taken, keys in groupby(line, held.__contains__) if not taken
            ]
            if not stretches:
                return None
            alone = held.keys() <= mine
            if alone or (place and line[0] not in held):
                answer = stretches[0][0]
            else:
                longest = max(stretches, key=len)
                answer = longest[len(longest) // 2]
            mine.add(answer)
            return answer
