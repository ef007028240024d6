"""Known answers to the parts that ask for a number, a choice or the ranking."""

import closed_forms as forms
import numeric_keys as keys
import options
from known_functions import EQUALS_EVERYTHING

from psetkit.marking import right, wrong
from psetkit.marking.verdict import PER_CENT

NUMBERS = [
    right("q1-1b-answer", 'r2_optimal = f"{RHO**2:.3%}"'),
    right("q1-1b-answer", 'r2_overscaled = float(f"{RHO**2 * K * (2 - K):.2g}")'),
    right("q1-1b-answer", "from fractions import Fraction\nr2_optimal = Fraction(str(RHO)) ** 2"),
    wrong("q1-1b-answer", "r2_optimal = RHO", forms.RHO_FOR_RHO_SQUARED),
    wrong("q1-1b-answer", "r2_optimal = 100 * RHO**2", PER_CENT),
    wrong("q1-1b-answer", "r2_overscaled = RHO**2", forms.SCALE_IGNORED),
    wrong("q1-1b-answer", "r2_overscaled = (K * RHO) ** 2", forms.BIGGER_IS_BETTER),
    wrong("q1-1b-answer", "r2_overscaled = 0", "not right"),
    wrong("q1-1b-answer", 'r2_optimal = float("nan")', "not a finite number"),
    wrong("q1-1b-answer", f"r2_optimal = {EQUALS_EVERYTHING}", "not a number"),
    right("q1-2b-answer", "n_eff_high_corr = round(effective_n(N_STOCKS, RHO_BAR_HIGH), 1)"),
    right("q1-2b-answer", "n_eff_low_corr = np.float32(effective_n(N_STOCKS, RHO_BAR_LOW))"),
    wrong("q1-2b-answer", "n_eff_high_corr = N_STOCKS * (1 - RHO_BAR_HIGH)", forms.LINEAR_DISCOUNT),
    wrong("q1-2b-answer", "n_eff_low_corr = effective_n(N_STOCKS, RHO_BAR_HIGH)", "not right"),
    wrong("q1-2b-answer", "n_eff_low_corr = N_STOCKS", "not right"),
    wrong("q1-2b-answer", "n_eff_high_corr = None", "not a number"),
    right(
        "q1-3b-answer",
        """
        months_lenient = math.ceil(months_needed(MONTHLY_MEAN, MONTHLY_SD, Z_LENIENT))
        months_strict = math.ceil(months_needed(MONTHLY_MEAN, MONTHLY_SD, Z_STRICT))
        """,
    ),
    right(
        "q1-3b-answer",
        'months_strict = f"{months_needed(MONTHLY_MEAN, MONTHLY_SD, Z_STRICT):.1f} months"',
    ),
    wrong(
        "q1-3b-answer",
        "months_lenient = Z_LENIENT * MONTHLY_SD / MONTHLY_MEAN",
        forms.SQUARE_FORGOTTEN,
    ),
    wrong(
        "q1-3b-answer",
        "months_strict = Z_STRICT * (MONTHLY_SD / MONTHLY_MEAN) ** 2",
        forms.Z_NOT_SQUARED,
    ),
    wrong("q1-3b-answer", "months_strict = True", "not a number"),
    right("q1-4a-answer", 'excess = f"{TREES_IN_SAMPLE - CEILING_TRAIN:.2%}"'),
    right("q1-4a-answer", "excess = np.diff([CEILING_TRAIN, TREES_IN_SAMPLE])"),
    wrong("q1-4a-answer", "excess = TREES_IN_SAMPLE - CEILING_TEST", keys.WRONG_CEILING),
    wrong("q1-4a-answer", "excess = TREES_IN_SAMPLE / CEILING_TRAIN", keys.RATIO_FOR_DIFFERENCE),
    wrong("q1-4a-answer", "excess = CEILING_TRAIN - TREES_IN_SAMPLE", keys.EXCESS_REVERSED),
    wrong("q1-4a-answer", "excess = 100 * (TREES_IN_SAMPLE - CEILING_TRAIN)", PER_CENT),
    right(
        "q1-5c-answer",
        """
        window_se = round(MARKET_VOL / WINDOW_MONTHS**0.5, 4)
        window_z = round(WINDOW_MEAN / window_se, 1)
        """,
    ),
    right("q1-5c-answer", 'expected_cost = f"{WINDOW_MEAN**2 / MEAN_SQUARE:.2%}"'),
    wrong("q1-5c-answer", "window_se = MARKET_VOL / WINDOW_MONTHS", forms.ROOT_FORGOTTEN),
    wrong("q1-5c-answer", "window_z = abs(WINDOW_MEAN) / MARKET_VOL", keys.VOL_FOR_ERROR),
    wrong("q1-5c-answer", "expected_cost = WINDOW_MEAN**2", forms.COST_NOT_SCALED),
    wrong("q1-5c-answer", "expected_cost = -(WINDOW_MEAN**2) / MEAN_SQUARE", forms.GAIN_FOR_LOSS),
    wrong("q1-5c-answer", "expected_cost = 100 * WINDOW_MEAN**2 / MEAN_SQUARE", PER_CENT),
    right(
        "q1-5d-answer",
        "realised_cost = ((TEST_MEAN - WINDOW_MEAN) ** 2 - TEST_MEAN**2) / MEAN_SQUARE",
    ),
    right(
        "q1-5d-answer",
        """
        terms = [WINDOW_MEAN**2 / MEAN_SQUARE, -2 * WINDOW_MEAN * TEST_MEAN / MEAN_SQUARE]
        realised_cost = sum(round(term, 4) for term in terms)
        """,
    ),
    wrong("q1-5d-answer", "realised_cost = WINDOW_MEAN**2 / MEAN_SQUARE", keys.CROSS_TERM_DROPPED),
    wrong(
        "q1-5d-answer",
        "realised_cost = WINDOW_MEAN * (WINDOW_MEAN + 2 * TEST_MEAN) / MEAN_SQUARE",
        keys.CROSS_TERM_SIGN,
    ),
    wrong(
        "q1-5d-answer",
        "realised_cost = WINDOW_MEAN * (WINDOW_MEAN - TEST_MEAN) / MEAN_SQUARE",
        forms.CROSS_TERM_HALVED,
    ),
    wrong(
        "q1-5d-answer",
        "realised_cost = (WINDOW_MEAN - TEST_MEAN) ** 2 / MEAN_SQUARE",
        keys.BASELINE_FORGOTTEN,
    ),
    right("q1-8b-answer", "return_corr = round((TRUTH_CORR**2 * CEILING_TEST) ** 0.5, 3)"),
    right("q1-8b-answer", "return_corr = TRUTH_CORR * round(CEILING_TEST**0.5, 3)"),
    wrong("q1-8b-answer", "return_corr = TRUTH_CORR * CEILING_TEST", keys.CEILING_FOR_CORRELATION),
    wrong("q1-8b-answer", "return_corr = CEILING_TEST**0.5", keys.TRUTHS_CORRELATION),
    wrong("q1-8b-answer", "return_corr = TRUTH_CORR", "not right"),
]

CHOICES = [
    right("q1-4b-answer", 'excess_means = "d"'),
    right("q1-6a-answer", 'flaw = ["B"]'),
    right("q1-7d-answer", 'ranking_reason = "c"'),
    *(
        wrong(f"{cell}-answer", f'{name} = "{letter}"', misconception)
        for cell, name, distractors in [
            ("q1-4b", "excess_means", options.EXCESS_MEANS),
            ("q1-6a", "flaw", options.FLAW),
            ("q1-7d", "ranking_reason", options.RANKING_REASON),
        ]
        for letter, misconception in distractors.items()
    ),
    wrong("q1-4b-answer", 'excess_means = list("ABCDE")', "give just one"),
    wrong("q1-6a-answer", f"flaw = {EQUALS_EVERYTHING}", "give just one"),
]

RANKINGS = [
    right("q1-7a-answer", 'ranking = ("Ridge", "Trees", "Network")'),
    right("q1-7a-answer", 'ranking = "ridge > trees > network"'),
    right("q1-7a-answer", 'ranking = weak_signal["out_of_sample"].nlargest(3).index'),
    wrong("q1-7a-answer", 'ranking = ["network", "trees", "ridge"]', options.WORST_FIRST),
    wrong("q1-7a-answer", 'ranking = ["trees", "network", "ridge"]', options.IN_SAMPLE_RANKING),
    wrong("q1-7a-answer", 'ranking = "ridge"', "each of the three names"),
    wrong("q1-7a-answer", 'ranking = {"ridge", "trees", "network"}', "in order"),
]

ANSWERS = NUMBERS + CHOICES + RANKINGS
