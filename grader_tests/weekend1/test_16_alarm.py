"""Question 16: the monitoring rule, on decades that the student has not seen."""

import math
from functools import cache, partial

import numpy as np
import pytest
from known_function import known_function

from mlsynth import disk_cache
from mlsynth.monitoring import track_records
from psetkit.marking import Misconception, Wrong, wrong

HIDDEN_DRAW = 0x6B1E0D94C27A48F3A5D8E7310C9F42B6
PAIRS = 150
DETECTION_MONTHS = 36
# The prompt asks for 10% and 75%. These limits are 2.7 standard errors or more beyond them.
MOST_FALSE, FEWEST_CAUGHT = 0.25, 0.60
LEAST_SKILL = 0.2
SHORTEST_RECORD = 48
REPLAYS = 30

HINDSIGHT = Misconception(
    "Alarm with hindsight",
    "Return the month in which the evidence is complete, and use no figure from later months.",
)
BLIND = Misconception(
    "Alarm blind to the flip",
    "Watch a series that a flip moves, with a threshold that a broken model will reach.",
)
JUMPY = Misconception(
    "Alarm too jumpy", "Even the truth has bad runs. Watch the scores, and gather more evidence."
)
SLOW = Misconception(
    "Alarm too slow", "Ask for a little less evidence, or forget old months sooner."
)
WHAT_TO_WATCH = {
    "A": Misconception(
        "Watching the inputs", "The inputs were the same with and without the flip."
    ),
    "B": Misconception(
        "Watching the forecasts", "Forecasts depend on the inputs alone, which did not change."
    ),
    "C": Misconception(
        "One bad month", "Question 4 shows how often the truth itself loses to zero."
    ),
}


@pytest.mark.cell("q16a")
def test_what_to_watch(student):
    """What an alarm should watch"""
    student.check_choice("what_to_watch", "D", WHAT_TO_WATCH)


def alarms(student, decades):
    results = student.call_each("first_alarm", [tuple(decade) for decade in decades])
    return [None if result is None else as_month(student, result) for result in results]


def as_month(student, result):
    try:
        month = student.as_number(result, "The result of `first_alarm`")
    except Wrong as failure:
        raise Wrong(f"{failure} Return a month's number, or None.") from None
    # 120 allows for a rule that names the month after its evidence is complete.
    if month not in range(121):
        raise Wrong(f"`first_alarm` returned {month:g}. Return a month's number, or None.")
    return int(month)


def refuse_hindsight(student, quiet, flipped, months):
    """Replay alarms, from the earliest to the latest, with other futures and with none."""
    sounded = sorted((month, n) for n, month in enumerate(months) if month is not None)
    decades, replays = [*quiet, *flipped], []
    for month, n in sounded[:: math.ceil(len(sounded) / REPLAYS)]:
        decade, end = decades[n], month + 1
        for others in quiet, flipped:
            future = others[(n + 1) % PAIRS][:, end:]
            replays.append((np.hstack([decade[:, :end], future]), month, "changed"))
        # A rule need not work on a record shorter than its docstring promises.
        replays.append((decade[:, : max(end, SHORTEST_RECORD)], month, "cut off"))
    again = alarms(student, [decade for decade, _, _ in replays])
    for (_, month, how), replayed in zip(replays, again, strict=True):
        if replayed != month:
            raise Wrong(
                f"`first_alarm` chose month {month} of one decade, but gave another answer when "
                f"the later months were {how}.",
                HINDSIGHT,
            )


def performance(quiet, flipped, flips, student):
    """The shares of quiet decades with an alarm, and of flips that are caught in time."""
    months = alarms(student, [*quiet, *flipped])
    false = np.mean([month is not None for month in months[:PAIRS]])
    pairs = zip(months[PAIRS:], flips, strict=True)
    caught = np.mean([month in range(flip, flip + DETECTION_MONTHS) for month, flip in pairs])
    stated = f"Your rule sounds in {false:.0%} of quiet decades and catches {caught:.0%} of flips."
    if caught - false < LEAST_SKILL:
        raise Wrong(stated, JUMPY if false > MOST_FALSE else BLIND)
    refuse_hindsight(student, quiet, flipped, months)
    return false, caught, stated


@cache
def trial(seed):
    """One callable for each edition, so that both tests share a single run of the rule."""
    with disk_cache():
        records = track_records(seed=seed, n_pairs=PAIRS, draw=HIDDEN_DRAW)
    quiet = [np.array(record[:3]) for record in records if record.flip is None]
    flipped = [np.array(record[:3]) for record in records if record.flip is not None]
    flips = [record.flip for record in records if record.flip is not None]
    return partial(performance, quiet, flipped, flips)


@pytest.fixture
def rates(student, givens):
    return student.once(trial(givens["SEED"]))


@pytest.mark.cell("q16b")
def test_false_alarms(rates):
    """The alarm leaves a healthy model alone"""
    false, _, stated = rates
    if false > MOST_FALSE:
        raise Wrong(stated, JUMPY)


@pytest.mark.cell("q16b")
def test_detection(rates):
    """The alarm catches a flip within three years"""
    _, caught, stated = rates
    if caught < FEWEST_CAUGHT:
        raise Wrong(stated, SLOW)


def rolling(series: str, window: int, floor: float, month: str = "") -> str:
    return f"""
        means = np.convolve({series}, np.ones({window}) / {window}, "valid")
        low = np.flatnonzero(means < {floor})
        return {month or f"low[0] + {window - 1}"} if len(low) else None
    """


known = partial(known_function, "q16b-answer", "first_alarm(r2, ic, spread)")
ANSWERS = [
    *(wrong("q16a-answer", f'what_to_watch = "{o}"', says) for o, says in WHAT_TO_WATCH.items()),
    known(rolling("r2", 24, 0.0025)),
    known(rolling("ic", 24, 0.062)),
    known(rolling("r2", 20, 0.002, month="int(low[0]) + 20")),
    known(
        """
        level = 0.006
        for month, score in enumerate(r2):
            level += (score - level) / 12
            if level < 0.0021:
                return month
        """,
    ),
    known("return None", BLIND),
    known("return 72", JUMPY),
    known(rolling("r2", 1, 0), JUMPY),
    known(rolling("r2", 6, 0), JUMPY),
    known(rolling("spread", 12, 0.003), BLIND),
    known(rolling("r2", 24, 0.0025, month="max(low[0] + 23, 84)"), SLOW),
    known(rolling("r2", 24, 0.0025, month="low[0] + 14"), HINDSIGHT),
    known(
        """
        if r2[-36:].mean() < 0.003:
            return min(int(np.argmax(np.cumsum(r2 - 0.003))) + 15, len(r2) - 1)
        """,
        HINDSIGHT,
    ),
    known("return bool(r2[-24:].mean() < 0.002)", "month's number"),
    # Each of these looks ahead in its own way.
    *(
        known(body, HINDSIGHT, earns=0)
        for body in [
            "return 47 if ic[47:].mean() < 0.066 and ic[:72].mean() < 0.08 else None",
            "return 47 if r2[47:84].mean() < 0.002 else None",
            rolling("r2", 24, 0.0025, month="low[0] + 22"),
            rolling("r2", 24, 0.0025, month="min(low[0] + 23, 47)"),
            rolling("r2", 18, "0.0025 - 9 * (r2[-48:].mean() > 0.003)"),
            rolling("r2", 24, "0.0025 - 9 * (len(r2) == 120 and r2[72:].mean() > 0.003)"),
        ]
    ),
    # These learn from the record's own first months, and name the month in other ways.
    known(rolling("r2", 24, "0.0025 + 0.01 * r2[:12].mean()", month="float(low[0] + 23)")),
    known(
        """
        assert len(r2) >= 48
        for month in range(23, len(r2)):
            if r2[month - 23 : month + 1].mean() < 0.0025:
                return np.int32(month)
        """
    ),
]
