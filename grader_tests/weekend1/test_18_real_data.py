"""Questions 18 and 19: the ceiling on real data. The verdict's written answers are here too."""

import pytest

from psetkit.marking import Misconception, written, wrong

REAL_CEILING = {
    "A": Misconception(
        "In-sample score as ceiling", "Question 8 shows a model passing the ceiling in sample."
    ),
    "B": Misconception(
        "Noise is learnable", "No amount of data foretells what the features do not hold."
    ),
    "D": Misconception(
        "No predictability", "Honest out-of-sample scores on real stocks are small but positive."
    ),
}
PUBLISHED_BEST = {
    "A": Misconception(
        "Best score as upper bound", "No model can expect to score above the ceiling."
    ),
    "C": Misconception(
        "Best score as the ceiling", "On finite data even a network pays for bias and variance."
    ),
    "D": Misconception(
        "Laboratory ceiling carried over", "A ceiling belongs to the data, not to the method."
    ),
}


@pytest.mark.cell("q18a")
def test_real_ceiling(student):
    """The ceiling on real data"""
    student.check_choice("real_ceiling", "C", REAL_CEILING)


@pytest.mark.cell("q19")
def test_published_best(student):
    """What the published record suggests"""
    student.check_choice("published_best", "B", PUBLISHED_BEST)


ANSWERS = [
    *(wrong("q18a-answer", f'real_ceiling = "{o}"', says) for o, says in REAL_CEILING.items()),
    *(wrong("q19-answer", f'published_best = "{o}"', says) for o, says in PUBLISHED_BEST.items()),
    written(
        "q14",
        "No model could score even 1% here, and the trees get most of what there is. Half a year "
        "live would separate them from zero, but we would wait years to separate them from ridge.",
    ),
    written(
        "q14", "The trees score about 1.4%, twice the ceiling, so we should trade them at once."
    ),
    written(
        "q18b",
        "I would compare it with the best published scores, about 0.4%. Ten times that is more "
        "likely a leak than a discovery, so I would check when each feature was really known.",
    ),
    written("q18b", "4% is still very low, so I would try a larger network."),
    written(
        "q20",
        "There is almost no signal, far less independent data than it seems, and the pattern moves "
        "as soon as people trade on it.",
    ),
    written("q20", "Financial data are very noisy."),
]
