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
def plans(draw):
    """n_months, first_test, test_size, gap and window. Two training months are always left."""
    gap, history = draw(st.integers(0, 6)), draw(st.integers(2, 20))
    n_months = gap + history + draw(st.integers(1, 24))
    window = draw(st.none() | st.integers(1, 16))
    return n_months, gap + history, draw(st.integers(1, 8)), gap, window


def read_splits(student, *plan):
    """The student's splits as lists of months, and the call that gave them."""
    call = f"`walk_forward{plan}`"
    returned = student.call("walk_forward", *plan)
    with student.expecting(f"{call} is not a list of pairs (training months, test months)."):
        splits = [(list(map(int, train)), list(map(int, test))) for train, test in returned]
    return [(train, test) for train, test in splits if test], call


def attempted_splits(student, plan):
    """As `read_splits`, on enough months that a slip in the last block leaves others to judge."""
    n_months, first_test, test_size, *rest = plan
    n_months += 2 * test_size
    splits, call = read_splits(student, n_months, first_test, test_size, *rest)
    assert len(splits) >= 2, f"{call} should give several splits."
    assert splits[-1][1][-1] >= n_months - test_size - 1, f"{call} stops long before the end."
    assert all(train for train, _ in splits), f"{call} has a split with no training months."
    return splits, call


@pytest.mark.cell("q1")
@for_all(plan=plans())
def test_blocks(student, plan):
    """The test blocks cover every month from the first test on, once"""
    n_months, first_test, test_size, *_ = plan
    splits, call = read_splits(student, *plan)
    months = list(range(first_test, n_months))
    expected = [months[at : at + test_size] for at in range(0, len(months), test_size)]
    blocks = [test for _, test in splits]
    if blocks != expected:
        in_last = blocks[: len(expected) - 1] == expected[:-1] and len(months) % test_size
        slip = LAST_BLOCK if in_last else None
        raise Wrong(f"{call} tests {blocks[:30]}, where it should test {expected}.", slip)


@pytest.mark.cell("q1")
@for_all(plan=plans())
def test_gap(student, plan):
    """Training stops a gap before each block"""
    gap = plan[3]
    splits, call = attempted_splits(student, plan)
    for train, test in splits:
        if (left_out := test[0] - max(train) - 1) != gap:
            slips = {gap - 1: GAP_OFF_BY_ONE, gap + 1: GAP_OFF_BY_ONE, 0: NO_GAP}
            stated = f"{call} trains up to month {max(train)} for the block from month {test[0]}."
            raise Wrong(stated, slips.get(left_out))


@pytest.mark.cell("q1")
@for_all(plan=plans())
def test_window(student, plan):
    """Training goes back as far as the window allows, and no further"""
    *_, gap, window = plan
    splits, call = attempted_splits(student, plan)
    for train, test in splits:
        stop = max(train) + 1
        start = max(0, stop - window) if window else 0
        if train != list(range(start, stop)):
            slips = {start + gap: GAP_IN_WINDOW, 0: NO_WINDOW}
            slip = BEFORE_THE_START if train[0] < 0 else slips.get(train[0])
            stated = f"{call} trains on {train[:60]} for the block from month {test[0]}."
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
    wrong("q1-answer", variant(oldest="0"), NO_WINDOW, earns=2 / 3),
    wrong(
        "q1-answer", variant(oldest="stop - window if window else 0"), BEFORE_THE_START, earns=2 / 3
    ),
]
