"""Question 16: the monitoring rule, on decades that the student has not seen."""

from functools import cache, partial

import numpy as np
import pytest
import slips

from mlsynth.monitoring import track_records
from psetkit.marking import Wrong
from psetkit.selfcheck.values import Unreadable, describe, to_number

HIDDEN_DRAW = 0x6B1E0D94C27A48F3A5D8E7310C9F42B6
PAIRS = 150
DETECTION_MONTHS = 36
# The prompt asks for 10% and 75%. These limits are 2.7 standard errors or more beyond them.
MOST_FALSE, FEWEST_CAUGHT = 0.25, 0.60
LEAST_SKILL = 0.2
SHORTEST_RECORD = 48
REPLAYS = 20


def alarms(student, series):
    results = student.call_each("first_alarm", series)
    return [None if result is None else as_month(result) for result in results]


def as_month(result):
    try:
        month = to_number(result)
    except Unreadable:
        month = None
    # 120 allows for a rule that names the month after its evidence is complete.
    if month not in range(121):
        shown = describe(result) if month is None else f"{month:g}"
        raise Wrong(f"`first_alarm` returned {shown}. Return a month's number, or None.")
    return int(month)


def refuse_hindsight(student, records, months):
    """Replay some decades as far as the alarm, and as far as the month before."""
    pairs = zip(records, months, strict=True)
    sounded = [(record, month) for record, month in pairs if month and month >= SHORTEST_RECORD]
    sounded = sounded[:REPLAYS]
    cut = [[series[: month + end] for series in r[:3]] for r, month in sounded for end in (1, 0)]
    again = alarms(student, cut) if cut else []
    for (_, month), at, before in zip(sounded, again[::2], again[1::2], strict=True):
        if at != month or before not in (None, month):
            raise Wrong(
                f"`first_alarm` chose month {month} of one decade, but gave another answer when "
                "that record was cut off there.",
                slips.HINDSIGHT,
            )


def performance(records, student):
    """The shares of quiet decades with an alarm, and of flips that are caught in time."""
    months = alarms(student, [record[:3] for record in records])
    false, caught = [], []
    for record, month in zip(records, months, strict=True):
        if record.flip is None:
            false.append(month is not None)
        else:
            caught.append(month is not None and 0 <= month - record.flip < DETECTION_MONTHS)
    false, caught = np.mean(false), np.mean(caught)
    stated = f"Your rule sounds in {false:.0%} of quiet decades and catches {caught:.0%} of flips."
    if caught - false < LEAST_SKILL:
        raise Wrong(stated, slips.JUMPY if false > MOST_FALSE else slips.BLIND)
    refuse_hindsight(student, records, months)
    return false, caught, stated


@cache
def trial(seed):
    """One callable for each edition, so that both tests share a single run of the rule."""
    return partial(performance, track_records(seed=seed, n_pairs=PAIRS, draw=HIDDEN_DRAW))


@pytest.fixture
def rates(student, givens):
    return student.once(trial(givens["SEED"]))


@pytest.mark.cell("q16b")
def test_false_alarms(rates):
    """The alarm leaves a healthy model alone"""
    false, _, stated = rates
    if false > MOST_FALSE:
        raise Wrong(stated, slips.JUMPY)


@pytest.mark.cell("q16b")
def test_detection(rates):
    """The alarm catches a flip within three years"""
    _, caught, stated = rates
    if caught < FEWEST_CAUGHT:
        raise Wrong(stated, slips.SLOW)
