"""Exercise 1.3: how many months convince a sceptic."""

import math

import pytest
from closed_forms import decimals, factors, known_functions, near
from hypothesis import strategies as st
from numeric_key import Key

from psetkit.marking import Misconception, Wrong, examples, for_all, printed, right, wrong

DRAWS = {
    "MONTHLY_MEAN": lambda rng: rng.randint(25, 55) / 10_000,
    "MONTHLY_SD": lambda rng: rng.randint(80, 130) / 10_000,
    "Z_LENIENT": lambda rng: rng.choice([1.5, 1.65, 1.96]),
    "Z_STRICT": lambda rng: rng.choice([2.5, 2.58, 3.5]),
}

SQUARE_FORGOTTEN = Misconception(
    "The square forgotten",
    "A standard error does not fall in proportion to the months. Undo the root when you solve.",
)
Z_NOT_SQUARED = Misconception(
    "z left out of the square", "When you square the condition, square every factor in it."
)
RATIO_INVERTED = Misconception(
    "Mean and deviation swapped", "A larger mean should shorten the wait, and more noise extend it."
)
Z_IGNORED = Misconception("z ignored", "A stricter sceptic must wait longer.")
MONTHS_ROUNDED = Misconception("Months rounded", "The formula is right, but leave it unrounded.")


def months_needed(mean, sd, z):
    return (z * sd / mean) ** 2


NUMBER_SLIPS = {
    SQUARE_FORGOTTEN: lambda mean, sd, z: z * sd / mean,
    Z_NOT_SQUARED: lambda mean, sd, z: z * (sd / mean) ** 2,
}
SLIPS = NUMBER_SLIPS | {
    RATIO_INVERTED: lambda mean, sd, z: (z * mean / sd) ** 2,
    Z_IGNORED: lambda mean, sd, z: (sd / mean) ** 2,
}
RECORDS = examples(
    st.tuples(decimals(0.001, 0.02, 3), decimals(0.003, 0.05, 3), decimals(1, 4, 2)), 30
)
# These waits are so long that rounding cannot hide how they scale.
for_long_records = for_all(
    mean=decimals(0.001, 0.002, 4), sd=decimals(0.05, 0.09, 3), z=decimals(2, 4, 1), count=6
)


@pytest.mark.cell("q1-3a", share=0.5)
def test_months_needed(student):
    """The months for any record and any sceptic"""
    pairs = zip(student.results("months_needed", RECORDS), RECORDS, strict=True)
    if all(months % 1 == 0 and abs(months - months_needed(*args)) <= 1 for months, args in pairs):
        raise Wrong("Every result is a whole number.", MONTHS_ROUNDED, credit=0.5)
    hint = "Set the mean equal to z standard errors of the average, and solve for the months."
    student.check_function("months_needed", months_needed, RECORDS, mistakes=SLIPS, hint=hint)


@pytest.mark.cell("q1-3a")
@for_long_records
def test_only_the_ratio_matters(student, mean, sd, z):
    """Noise lengthens the wait, whatever the units"""
    cases = (mean, sd, z), (mean, 2 * sd, z), (2 * mean, 2 * sd, z)
    noisier, rescaled = factors(student, "months_needed", *cases)
    assert noisier > 1, "Noisier results should lengthen the wait."
    assert near(rescaled, 1), "Doubling both the mean and the deviation should change nothing."


@pytest.mark.cell("q1-3a")
@for_long_records
def test_half_the_mean(student, mean, sd, z):
    """How the wait grows when the mean is halved"""
    (weaker,) = factors(student, "months_needed", (mean, sd, z), (mean / 2, sd, z))
    assert near(weaker, 4), (
        "Halving the mean changes your result by the wrong factor. "
        "How many more months does it take to halve a standard error?"
    )


def keys(givens):
    lenient, strict = givens["Z_LENIENT"], givens["Z_STRICT"]

    def key(z, *steps):
        args = givens["MONTHLY_MEAN"], givens["MONTHLY_SD"], z
        options = {"unit": "months", "variant": math.ceil, "steps": steps}
        return Key.of_call(months_needed, args, NUMBER_SLIPS, **options)

    from_lenient = "months_lenient", lambda months: months * (strict / lenient) ** 2
    return {"months_lenient": key(lenient), "months_strict": key(strict, from_lenient)}


@pytest.mark.cell("q1-3b")
@pytest.mark.parametrize("sceptic", ["lenient", "strict"])
def test_months(student, givens, sceptic):
    """Months to convince the {sceptic} sceptic"""
    name = f"months_{sceptic}"
    keys(givens)[name].check(student, name)


STRICT = "months_needed(MONTHLY_MEAN, MONTHLY_SD, Z_STRICT)"
ANSWERS = [
    *known_functions(
        "q1-3a-answer",
        "months_needed(mean, sd, z)",
        rights=[
            "z**2 * sd**2 / mean**2",
            "monthly_ratio = mean / sd\nreturn math.pow(z / monthly_ratio, 2)",
            "np.square(np.array([z * sd]) / mean)",
        ],
        wrongs={
            "z * sd / mean": SQUARE_FORGOTTEN,
            "z * (sd / mean) ** 2": Z_NOT_SQUARED,
            "(z * mean / sd) ** 2": RATIO_INVERTED,
            "(sd / mean) ** 2": Z_IGNORED,
            "math.ceil((z * sd / mean) ** 2)": MONTHS_ROUNDED,
            "(z * sd / mean) ** 2 / 12": "not right",
            "12": "It fails for `mean = 0.001, sd = 0.05, z = 2`",
            "None": "not a number",
        },
    ),
    printed("q1-3b-answer", "months_lenient, months_strict = 10.2, 23.0"),
    right("q1-3b-answer", f"months_strict = math.ceil({STRICT})"),
    right("q1-3b-answer", f'months_strict = f"{{{STRICT}:.1f}} months"'),
    right("q1-3b-answer", f'months_strict = f"{{{STRICT} / 12:.3f}} years"'),
    wrong(
        "q1-3b-answer",
        """
        months_lenient = Z_LENIENT * MONTHLY_SD / MONTHLY_MEAN
        months_strict = Z_STRICT * MONTHLY_SD / MONTHLY_MEAN
        """,
        SQUARE_FORGOTTEN,
        earns=1 / 2,
    ),
    wrong("q1-3b-answer", f"months_strict = {STRICT} / Z_STRICT", Z_NOT_SQUARED),
    wrong("q1-3b-answer", "months_strict = True", "not a number"),
]
