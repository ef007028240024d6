"""Part 1: the properties of walk-forward splits. Each is tested apart, so a slip costs once."""

import pytest
from hypothesis import strategies as st

from psetkit.marking import Misconception, Wrong, for_all, right, wrong

LAST_BLOCK = Misconception(
    "The last block", "The last block ends with the last month, even if that makes it shorter."
)
NO_GAP = Misconception("No gap", "Training must stop `gap` months before the block begins.")
GAP_OFF_BY_ONE = Misconception(
    "Gap off by one", "Exactly `gap` months lie between the last training month and the block."
)
GAP_IN_WINDOW = Misconception(
    "The gap eats the window", "Count the window back from the gap, not from the block."
)
NO_WINDOW = Misconception("No window", "With a `window`, keep only that many of the latest months.")
BEFORE_THE_START = Misconception(
    "Months before month 0",
    "Where the history is shorter than the window, training starts at month 0. A negative month "
    "would count from the end of the array, which is the future.",
)


@st.composite
def calls(draw, whole_blocks=0):
    """n_months, first_test, test_size, gap and window. Even a slip leaves months to train on."""
    gap, test_size = draw(st.integers(0, 6)), draw(st.integers(1, 8))
    first_test = gap + draw(st.integers(2, 20))
    n_months = first_test + whole_blocks * test_size + draw(st.integers(1, 24))
    return n_months, first_test, test_size, gap, draw(st.none() | st.integers(gap + 1, 16))


def read_splits(student, arguments):
    """The student's splits, as lists of months."""
    returned = student.call("walk_forward", *arguments)
    with student.expecting("`walk_forward` must give pairs (training months, test months)."):
        splits = [(list(map(int, train)), list(map(int, test))) for train, test in returned]
    return [(train, test) for train, test in splits if test]


def attempted_splits(student, arguments):
    """Splits that are whole enough to judge, even if the last block is wrong or missing."""
    n_months, _, test_size, *_ = arguments
    splits = read_splits(student, arguments)
    assert len(splits) >= 2, "`walk_forward` gives too few splits."
    assert splits[-1][1][-1] >= n_months - test_size - 1, "The blocks stop long before the end."
    assert all(train for train, _ in splits), "A split has no training months."
    return splits


@pytest.mark.cell("q1")
@for_all(arguments=calls())
def test_blocks(student, arguments):
    """The test blocks cover every month from the first test on, once"""
    n_months, first_test, test_size, *_ = arguments
    months = list(range(first_test, n_months))
    expected = [months[at : at + test_size] for at in range(0, len(months), test_size)]
    blocks = [test for _, test in read_splits(student, arguments)]
    if blocks != expected:
        in_last = blocks[: len(expected) - 1] == expected[:-1] and len(months) % test_size
        stated = f"Your test blocks are {blocks[:30]}, and should be {expected}."
        raise Wrong(stated, LAST_BLOCK if in_last else None)


@pytest.mark.cell("q1")
@for_all(arguments=calls(whole_blocks=2))
def test_gap(student, arguments):
    """Training stops a gap before each block"""
    gap = arguments[3]
    for train, test in attempted_splits(student, arguments):
        if (left_out := test[0] - max(train) - 1) != gap:
            slips = {gap - 1: GAP_OFF_BY_ONE, gap + 1: GAP_OFF_BY_ONE, 0: NO_GAP}
            stated = f"The block from month {test[0]} is trained up to month {max(train)}."
            raise Wrong(stated, slips.get(left_out))


@pytest.mark.cell("q1")
@for_all(arguments=calls(whole_blocks=2))
def test_window(student, arguments):
    """Training goes back as far as the window allows, and no further"""
    *_, gap, window = arguments
    for train, test in attempted_splits(student, arguments):
        stop = max(train) + 1
        start = max(0, stop - window) if window else 0
        if train != list(range(start, stop)):
            slips = {stop + gap - window: GAP_IN_WINDOW, 0: NO_WINDOW} if window else {}
            slip = BEFORE_THE_START if train[0] < 0 else slips.get(train[0])
            stated = f"The block from month {test[0]} is trained on {train[:60]}."
            raise Wrong(stated, slip if train[0] != start else None)


def variant(
    starts="range(first_test, n_months, test_size)",
    stop="t - gap",
    oldest="max(0, stop - window) if window else 0",
    end="min(t + test_size, n_months)",
):
    return f"""
    def walk_forward(n_months, first_test, test_size, gap=0, window=None):
        splits = []
        for t in {starts}:
            stop = {stop}
            splits.append((list(range({oldest}, stop)), list(range(t, {end}))))
        return splits
    """


WHOLE_BLOCKS = "range(first_test, n_months - test_size + 1, test_size)"
FROM_THE_BLOCK = "max(0, t - window) if window else 0"
GENERATOR = """
def walk_forward(n_months, first_test, test_size, gap=0, window=None):
    for t in range(first_test, n_months, test_size):
        yield range(t - gap)[-(window or t):], range(n_months)[t : t + test_size]
"""
ANSWERS = [
    right("q1-answer", variant()),
    right("q1-answer", GENERATOR),
    wrong("q1-answer", variant(end="t + test_size"), LAST_BLOCK, earns=2 / 3),
    wrong("q1-answer", variant(WHOLE_BLOCKS), LAST_BLOCK, earns=2 / 3),
    wrong("q1-answer", variant(stop="t"), NO_GAP, earns=2 / 3),
    wrong("q1-answer", variant(stop="t - gap - 1"), GAP_OFF_BY_ONE, earns=2 / 3),
    wrong("q1-answer", variant(oldest=FROM_THE_BLOCK), GAP_IN_WINDOW, earns=2 / 3),
    wrong("q1-answer", variant(oldest="0"), NO_WINDOW, earns=2 / 3),
    wrong(
        "q1-answer", variant(oldest="stop - window if window else 0"), BEFORE_THE_START, earns=2 / 3
    ),
]
