"""Question 17: the crowding experiment, on other panels."""

from functools import cache, partial

import numpy as np
import pytest
from known_function import known_function

from mlsynth import make_panel
from psetkit.marking import PER_CENT, PER_CENT_CREDIT, Misconception, Wrong, wrong

REALISED = Misconception(
    "Premium from realised returns", "Regress the truth: in one month's returns, noise buries it."
)
NOT_A_SLOPE = Misconception(
    "Correlation or covariance for a slope", "A slope is a covariance over the variance of x0."
)
FLIPPED = Misconception("Flip for decay", "A crowd wears a signal down; it does not reverse it.")
HELD = Misconception("Ceiling held", "Nothing should make up for the lost signal.")
DEFAULT_HALF_LIFE = Misconception("Half-life ignored", "Pass `half_life` on to `make_panel`.")
CROWDING_SIGN = {
    "B": Misconception(
        "Crowding as a stale model", "The reward has left the truth. What could a refit find?"
    ),
    "C": Misconception(
        "Crowding as a flip", "Look at how the crowded line falls, and where it levels off."
    ),
    "D": Misconception(
        "Crowding in the inputs", "Ranks are evenly spread by construction, crowd or no crowd."
    ),
}

# Stocks, start, half-life and seed. Few stocks keep the student's four panels cheap.
CROWDS = [(40, 11, 7.5, 604_113), (27, 32, 15, 88_270)]
PREMIUM_ROUNDING = 5.1e-6
AGEING_SLIPS = {
    FLIPPED: lambda start, half_life: {"flip_from": start},
    DEFAULT_HALF_LIFE: lambda start, half_life: {"decay_from": start},
    HELD: lambda start, half_life: decay(start, half_life) | {"hold_ceiling": True},
}


def control(start, half_life):
    return {}


def decay(start, half_life):
    return {"decay_from": start, "half_life": half_life}


def covariance(panel, values):
    return (panel.features[..., 0] * values).mean(axis=1)


def slope(panel, values):
    return covariance(panel, values) / panel.features[..., 0].var(axis=1)


def with_ddof(panel):
    """`np.cov` over `np.var`: their divisors differ, which is too small a slip to charge for."""
    n = panel.truth.shape[1]
    return slope(panel, panel.truth) * n / (n - 1)


def correlation(panel):
    spreads = panel.features[..., 0].std(axis=1) * panel.truth.std(axis=1)
    return covariance(panel, panel.truth) / spreads


# Ways of measuring the premium, each with what is wrong with it.
MEASURES = {
    lambda panel: slope(panel, panel.truth): None,
    with_ddof: None,
    lambda panel: 100 * slope(panel, panel.truth): PER_CENT,
    lambda panel: slope(panel, panel.returns): REALISED,
    lambda panel: covariance(panel, panel.truth): NOT_A_SLOPE,
    correlation: NOT_A_SLOPE,
}


@cache
def premiums(measure, ageing):
    return [
        measure(make_panel(seed=seed, n_stocks=n, n_months=60, **ageing(start, half_life)))
        for n, start, half_life, seed in CROWDS
    ]


def experiment(student):
    """The student's control series and crowded series, for each case."""
    subject = "The result of `crowding_experiment`"
    results = student.call_each("crowding_experiment", CROWDS)
    return np.stack([student.as_array(pair, (2, 60), subject) for pair in results], axis=1)


def measure_used(series, ageing):
    for measure in MEASURES:
        if np.abs(series - premiums(measure, ageing)).max() <= PREMIUM_ROUNDING:
            return measure
    return None


@pytest.mark.cell("q17a")
def test_control(student):
    """The premium of x0 in the control"""
    measure = measure_used(student.once(experiment)[0], control)
    stated = "The first series is not the monthly slope of the control's truth on x0."
    if measure is None:
        raise Wrong(f"{stated} Draw 60 months, with the given `n_stocks` and `seed`.")
    if slip := MEASURES[measure]:
        raise Wrong(stated, slip, PER_CENT_CREDIT if slip == PER_CENT else 0)


@pytest.mark.cell("q17a")
def test_crowded(student):
    """The premium of x0 once the crowd arrives"""
    crowded = student.once(experiment)[1]
    # A slip in the measure has already been charged for, in the control.
    used = measure_used(crowded, decay)
    if used and (not MEASURES[used] or used == measure_used(student.once(experiment)[0], control)):
        return
    stated = "The second series is not the premium of x0 in the crowded panel."
    for slip, ageing in AGEING_SLIPS.items():
        if measure_used(crowded, ageing):
            raise Wrong(stated, slip)
    raise Wrong(f"{stated} It is the control's twin, with x0 decaying from month `start`.")


@pytest.mark.cell("q17b")
def test_crowding_sign(student):
    """How crowding shows"""
    student.check_choice("crowding_sign", "A", CROWDING_SIGN)


def crowding(
    measure: str = "np.polyfit(x, mu, 1)[0]",
    ageing: str = "decay_from=start, half_life=half_life",
    size: str = "n_stocks=n_stocks, n_months=60, seed=seed",
    order: str = "control, crowded",
) -> str:
    return f"""
        control = make_panel({size})
        crowded = make_panel({size}, {ageing})
        return [
            [{measure} for x, mu, y in zip(p.features[:, :, 0], p.truth, p.returns)]
            for p in ({order})
        ]
    """


known = partial(
    known_function, "q17a-answer", "crowding_experiment(n_stocks, start, half_life, seed)"
)
ANSWERS = [
    known(crowding()),
    known(crowding("np.cov(x, mu)[0, 1] / np.var(x)")),
    known(crowding("round(x @ mu / (x @ x), 6)")),
    known(crowding("x @ y / (x @ x)"), REALISED),
    known(crowding("np.corrcoef(x, mu)[0, 1]"), NOT_A_SLOPE),
    known(crowding("np.mean(x * mu)"), NOT_A_SLOPE),
    known(crowding("100 * x @ mu / (x @ x)"), PER_CENT),
    known(crowding(ageing="flip_from=start"), FLIPPED),
    known(crowding(ageing="decay_from=start"), DEFAULT_HALF_LIFE),
    known(
        crowding(ageing="decay_from=start, half_life=half_life, hold_ceiling=True"),
        HELD,
    ),
    known(crowding(size="n_stocks=n_stocks, n_months=60"), "`seed`"),
    known(crowding(order="crowded, control"), "first series"),
    *(wrong("q17b-answer", f'crowding_sign = "{o}"', says) for o, says in CROWDING_SIGN.items()),
]
