"""Part 4: the student's own model, against the truth of markets that they have not seen."""

import numpy as np
import pytest
from hidden_markets import CREDIT, arguments, hidden_markets, reference_share, share, truth
from ladder import LADDER

from psetkit.marking import Wrong, written, wrong

# A fault of level or size is named when mending it would gain this much of the ceiling.
WORTH_MENDING = 0.04
LEVEL = (
    "Your forecasts do not average zero, as the truth does. A model of raw returns learns the "
    "market's luck: take each month's average out of the target."
)
TOO_BOLD = (
    "Your forecasts are too large for what they know, so they are fitting noise. Shrink them, or "
    "make the model less flexible, and choose how much on months that it was not fitted to."
)
TOO_TIMID = (
    "Your forecasts point the right way but are too small. Loosen the penalty or train for longer, "
    "and undo any rescaling of the target."
)
NO_SIGNAL = (
    "Your forecasts hardly move with the truth. Start from `plain_ridge`, and check with "
    "`practise` that each change helps. Which columns matter differs from market to market."
)
NEXT_STEP = {
    0.4: "Straight lines miss most of this truth. Try a model that can bend, such as small trees.",
    0.55: "Most of your loss is variance. As in Part 3, try smaller trees or a stronger penalty.",
    0.72: (
        "Now take noise out of the target. An industry's shock is shared by its stocks, so it can "
        "be subtracted. Then weight each stock by one over its variance."
    ),
    max(CREDIT): (
        "If the target is already clean and weighted, narrow the search: find the few features "
        "that matter, and refit on those alone, with smooth curves or only pairs of features."
    ),
    1.0: "You found nearly all that can be found.",
}


def forecasts(student, markets):
    """A forecast for each market, and the first failure. A market that fails gets zeros."""
    results, failures = [], []
    for market in markets:
        shape = truth(market).shape
        try:
            returned = student.call("forecast_returns", *arguments(market))
            results.append(student.as_array(returned, shape, "The result of `forecast_returns`"))
        except Wrong as failure:
            results.append(np.zeros(shape))
            failures.append(failure)
    if len(failures) == len(markets):
        raise failures[0]
    return results, failures


def diagnosis(markets, results):
    """Advice on a fault that no better model is needed to mend, if there is one."""
    level_losses, size_losses, multiples, correlations = [], [], [], []
    for market, forecast in zip(markets, results, strict=True):
        mu = truth(market)
        f = np.clip(forecast / mu.std(), -1e6, 1e6)
        level = f.mean(axis=1, keepdims=True)
        spread, covariance = np.mean((f - level) ** 2) + 1e-12, np.mean((f - level) * mu) / mu.std()
        level_losses.append(np.mean(level**2))
        # Proposition 1.6: what the best multiple of the forecast would gain.
        multiples.append(covariance / spread)
        size_losses.append((1 - multiples[-1]) ** 2 * spread)
        correlations.append(covariance / np.sqrt(spread))
    if np.mean(correlations) < 0.2:
        return NO_SIGNAL
    if max(np.mean(level_losses), np.mean(size_losses)) < WORTH_MENDING:
        return ""
    if np.mean(level_losses) > np.mean(size_losses):
        return LEVEL
    return TOO_BOLD if np.mean(multiples) < 1 else TOO_TIMID


@pytest.mark.cell("q4a")
def test_open_task(student, givens):
    """Your model, on eight hidden markets"""
    markets = hidden_markets(givens["SEED"])
    results, failures = forecasts(student, markets)
    if failures:
        advice = f"Your function failed on {len(failures)} of the markets, for a share of 0 there. "
        advice += str(failures[0])
    else:
        advice = diagnosis(markets, results) or NEXT_STEP
    student.check_measure(
        "Share of the ceiling",
        np.mean(list(map(share, markets, results))),
        credit=CREDIT,
        references={rung: reference_share(givens["SEED"], rung) for rung in LADDER},
        advice=advice,
    )


def returning(forecast):
    return f"""
    def forecast_returns(features, returns, industry, new_features):
        ridge = plain_ridge(features, returns, industry, new_features)
        return {forecast}
    """


ANSWERS = [
    wrong("q4a-answer", returning("ridge"), NEXT_STEP[0.4]),
    wrong("q4a-answer", returning("0 * ridge"), NO_SIGNAL, earns=0),
    wrong("q4a-answer", returning("3 * ridge"), TOO_BOLD),
    wrong("q4a-answer", returning("ridge / 4"), TOO_TIMID),
    wrong("q4a-answer", returning("ridge + 0.004"), LEVEL),
    written(
        "q4b",
        "I fit small trees to returns less their industry's mean. Weighting by volatility gained "
        "0.1, because wild stocks are mostly noise. I chose the depth on four practice markets, so "
        "I expect a little less on the hidden ones.",
    ),
    written("q4b", "I used LightGBM and tried settings until the score was good."),
]
