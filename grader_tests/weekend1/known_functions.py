"""Known answers to the four questions that ask for a function."""

from textwrap import dedent, indent

import slips

from psetkit.marking import Misconception, right, wrong
from psetkit.marking.known import Known
from psetkit.marking.verdict import PER_CENT

SIGNATURES = {
    "q4a": "monthly_r2(returns, forecast)",
    "q9a": "mean_correlation(shocks)",
    "q16b": "first_alarm(r2, ic, spread)",
    "q17a": "crowding_experiment(n_stocks, start, half_life, seed)",
}


def function(cell: str, body: str, says: str | Misconception = "") -> Known:
    """A right answer, or a wrong one if it `says` something."""
    code = f"def {SIGNATURES[cell]}:\n{indent(dedent(body).strip(), '    ')}"
    return wrong(f"{cell}-answer", code, says) if says else right(f"{cell}-answer", code)


def rolling(series: str, window: int, floor: float, month: str = "") -> str:
    return f"""
        means = np.convolve({series}, np.ones({window}) / {window}, "valid")
        low = np.flatnonzero(means < {floor})
        return {month or f"low[0] + {window - 1}"} if len(low) else None
    """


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


ERRORS = "((returns - forecast) ** 2).sum(axis=1)"

FUNCTIONS = [
    function("q4a", "return r2_against_zero(returns, forecast, axis=1)"),
    function("q4a", "return np.array([r2_against_zero(y, f) for y, f in zip(returns, forecast)])"),
    function(
        "q4a",
        """
        import pandas as pd
        y, f = pd.DataFrame(returns), pd.DataFrame(forecast)
        return 1 - (y - f).pow(2).mean(axis="columns") / y.pow(2).mean(axis="columns")
        """,
    ),
    function(
        "q4a", f"return 1 - {ERRORS} / (returns.shape[1] * returns.var(axis=1))", slips.AGAINST_MEAN
    ),
    function(
        "q4a", f"return 1 - {ERRORS} / (returns**2).sum(axis=1).mean()", slips.POOLED_DENOMINATOR
    ),
    function(
        "q4a",
        "return np.array([np.corrcoef(y, f)[0, 1] ** 2 for y, f in zip(returns, forecast)])",
        slips.SQUARED_CORRELATION,
    ),
    function("q4a", "return 100 * r2_against_zero(returns, forecast, axis=1)", PER_CENT),
    function("q4a", "return r2_against_zero(returns, forecast, axis=0)", "has shape"),
    function("q4a", "return r2_against_zero(returns, forecast)", "has shape"),
    function("q4a", f"return {ERRORS} / (returns**2).sum(axis=1)", "one month's stocks"),
    function(
        "q9a",
        """
        n = shocks.shape[1]
        return (np.corrcoef(shocks.T).sum() - n) / (n * n - n)
        """,
    ),
    function(
        "q9a",
        """
        c = np.corrcoef(shocks.T)
        np.fill_diagonal(c, np.nan)
        return round(float(np.nanmean(c)), 4)
        """,
    ),
    function(
        "q9a",
        """
        z = (shocks - shocks.mean(axis=0)) / shocks.std(axis=0)
        n = z.shape[1]
        return (z.sum(axis=1).var() - n) / (n * (n - 1))
        """,
    ),
    function("q9a", "return np.corrcoef(shocks.T).mean()", slips.DIAGONAL),
    function(
        "q9a",
        "return np.corrcoef(shocks)[np.triu_indices(len(shocks), 1)].mean()",
        slips.ACROSS_MONTHS,
    ),
    function(
        "q9a",
        "return abs(np.corrcoef(shocks.T))[np.triu_indices(shocks.shape[1], 1)].mean()",
        slips.ABSOLUTE,
    ),
    function(
        "q9a", "return np.cov(shocks.T)[np.triu_indices(shocks.shape[1], 1)].mean()", "not right"
    ),
    function("q16b", rolling("r2", 24, 0.0025)),
    function("q16b", rolling("ic", 24, 0.062)),
    function("q16b", rolling("r2", 20, 0.002, month="int(low[0]) + 20")),
    function(
        "q16b",
        """
        level = 0.006
        for month, score in enumerate(r2):
            level += (score - level) / 12
            if level < 0.0021:
                return month
        """,
    ),
    function("q16b", "return None", slips.BLIND),
    function("q16b", "return 72", slips.JUMPY),
    function("q16b", rolling("r2", 1, 0), slips.JUMPY),
    function("q16b", rolling("r2", 6, 0), slips.JUMPY),
    function("q16b", rolling("spread", 12, 0.003), slips.BLIND),
    function("q16b", rolling("r2", 24, 0.0025, month="max(low[0] + 23, 84)"), slips.SLOW),
    function("q16b", rolling("r2", 24, 0.0025, month="low[0] + 14"), slips.HINDSIGHT),
    function(
        "q16b",
        """
        if r2[-36:].mean() < 0.003:
            return min(int(np.argmax(np.cumsum(r2 - 0.003))) + 15, len(r2) - 1)
        """,
        slips.HINDSIGHT,
    ),
    function("q16b", "return bool(r2[-24:].mean() < 0.002)", "month's number"),
    function("q17a", crowding()),
    function("q17a", crowding("np.cov(x, mu)[0, 1] / np.var(x)")),
    function("q17a", crowding("round(x @ mu / (x @ x), 6)")),
    function("q17a", crowding("x @ y / (x @ x)"), slips.REALISED),
    function("q17a", crowding("np.corrcoef(x, mu)[0, 1]"), slips.NOT_A_SLOPE),
    function("q17a", crowding("np.mean(x * mu)"), slips.NOT_A_SLOPE),
    function("q17a", crowding("100 * x @ mu / (x @ x)"), PER_CENT),
    function("q17a", crowding(ageing="flip_from=start"), slips.FLIPPED),
    function("q17a", crowding(ageing="decay_from=start"), slips.DEFAULT_HALF_LIFE),
    function(
        "q17a",
        crowding(ageing="decay_from=start, half_life=half_life, hold_ceiling=True"),
        slips.HELD,
    ),
    function("q17a", crowding(size="n_stocks=n_stocks, n_months=60"), "`seed`"),
    function("q17a", crowding(order="crowded, control"), "first series"),
]
