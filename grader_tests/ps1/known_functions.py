"""Known answers to the parts that ask for a short function."""

from textwrap import dedent, indent

import array_slips as slips
import closed_forms as forms

from psetkit.marking import right, wrong
from psetkit.marking.known import Known
from psetkit.marking.verdict import PER_CENT, Misconception

EQUALS_EVERYTHING = 'type("Anything", (), {"__eq__": lambda self, other: True})()'


def function(
    cell: str, signature: str, rights: list[str], wrongs: dict[str, str | Misconception]
) -> list[Known]:
    """Each answer is an expression to return, or a whole body."""

    def source(answer: str) -> str:
        body = dedent(answer).strip() if "return " in answer else f"return {answer}"
        return f"def {signature}:\n{indent(body, '    ')}"

    return [
        *(right(f"{cell}-answer", source(answer)) for answer in rights),
        *(wrong(f"{cell}-answer", source(answer), says) for answer, says in wrongs.items()),
    ]


ANSWERS = [
    *function(
        "q1-1a",
        "r2_at_scale(rho, k)",
        rights=[
            "rho**2 * (1 - (k - 1) ** 2)",
            "c = k * rho\nreturn 1 - (1 - 2 * c * rho + c * c)",
            "np.polyval([-1, 2, 0], k) * np.square(rho)",
            "round(k * (2 - k) * rho * rho, 6)",
        ],
        wrongs={
            "rho * (2 * k - k**2)": forms.RHO_FOR_RHO_SQUARED,
            "rho**2": forms.SCALE_IGNORED,
            "(k * rho) ** 2": forms.BIGGER_IS_BETTER,
            "k * rho**2 - (k * rho) ** 2": forms.CROSS_TERM_HALVED,
            "2 * k * rho - k**2": forms.K_FOR_C,
            "max(0, rho**2 * k * (2 - k))": forms.R2_FLOORED,
            "100 * rho**2 * k * (2 - k)": PER_CENT,
            "rho ^ 2 * (2 * k - k ^ 2)": "raised TypeError",
            "0": "not right",
            "rho": "not right",
            EQUALS_EVERYTHING: "not a number",
        },
    ),
    *function(
        "q1-2a",
        "effective_n(n, rho_bar)",
        rights=[
            "1 / (rho_bar + (1 - rho_bar) / n)",
            "n**2 / (n + n * (n - 1) * rho_bar)",
            """
            covariance = np.full((n, n), rho_bar)
            np.fill_diagonal(covariance, 1)
            return 1 / covariance.mean()
            """,
        ],
        wrongs={
            "n / (1 + n * rho_bar)": forms.N_FOR_N_MINUS_ONE,
            "n * (1 - rho_bar)": forms.LINEAR_DISCOUNT,
            "n / (1 + (n - 1) * rho_bar**2)": forms.CORRELATION_SQUARED,
            "1 + (n - 1) * rho_bar": forms.INFLATION_FACTOR,
            "n**2 / (n + n * (n - 1) / 2 * rho_bar)": forms.PAIRS_COUNTED_ONCE,
            "n / 1 + (n - 1) * rho_bar": "not right",
            "1 / rho_bar": "raised ZeroDivisionError",
            "n": "more correlation should leave fewer",
            "True": "not a number",
        },
    ),
    *function(
        "q1-3a",
        "months_needed(mean, sd, z)",
        rights=[
            "z**2 * sd**2 / mean**2",
            "monthly_ratio = mean / sd\nreturn math.pow(z / monthly_ratio, 2)",
            "np.square(np.array([z * sd]) / mean)",
        ],
        wrongs={
            "z * sd / mean": forms.SQUARE_FORGOTTEN,
            "z * (sd / mean) ** 2": forms.Z_NOT_SQUARED,
            "(z * mean / sd) ** 2": forms.RATIO_INVERTED,
            "(sd / mean) ** 2": forms.Z_IGNORED,
            "math.ceil((z * sd / mean) ** 2)": forms.MONTHS_ROUNDED,
            "(z * sd / mean) ** 2 / 12": "not right",
            "12": "not right",
            "None": "not a number",
        },
    ),
    *function(
        "q1-5a",
        "standard_error(vol, months)",
        rights=["vol * months**-0.5", "np.sqrt(vol**2 / months)", "np.float32(vol / months**0.5)"],
        wrongs={
            "vol / months": forms.ROOT_FORGOTTEN,
            "vol**2 / months": forms.VARIANCE_FOR_ERROR,
            "vol * math.sqrt(months)": forms.SUM_FOR_AVERAGE,
            "100 * vol / math.sqrt(months)": PER_CENT,
            "vol / math.sqrt(months / 12)": "not right",
            "vol": "A longer window",
            'float("nan")': "not a finite number",
        },
    ),
    *function(
        "q1-5b",
        "intercept_cost(error, mean_square)",
        rights=[
            "error * error / mean_square",
            "(error / np.sqrt(mean_square)) ** 2",
            "(mean_square + error**2) / mean_square - 1",
        ],
        wrongs={
            "error / mean_square": forms.ERROR_NOT_SQUARED,
            "error**2": forms.COST_NOT_SCALED,
            "error**2 / mean_square**2": forms.SQUARED_TWICE,
            "-(error**2) / mean_square": forms.GAIN_FOR_LOSS,
            "100 * error**2 / mean_square": PER_CENT,
            "1 - error**2 / mean_square": "not right",
            "abs(error)": "wrong factor",
        },
    ),
    *function(
        "q1-7b",
        "snr_for(bayes_r2)",
        rights=[
            "1 / (1 / bayes_r2 - 1)",
            "signal, noise = bayes_r2, 1 - bayes_r2\nreturn signal / noise",
            "np.reciprocal(1.0 - bayes_r2) - 1",
        ],
        wrongs={
            "bayes_r2": forms.SNR_FOR_R2,
            "(1 - bayes_r2) / bayes_r2": forms.NOISE_TO_SIGNAL,
            "math.sqrt(bayes_r2 / (1 - bayes_r2))": forms.AMPLITUDE_RATIO,
            "bayes_r2 / (1 + bayes_r2)": forms.CONVERTED_BACKWARDS,
            "0.0101 / 0.9899": "not right",
            "1": "mirror",
        },
    ),
    *function(
        "q1-6b",
        "demean_by_month(returns)",
        rights=[
            "(returns.T - returns.mean(axis=1)).T",
            "[[r - sum(month) / len(month) for r in month] for month in returns]",
            "returns -= np.mean(returns, axis=1)[:, None]\nreturn returns.astype(np.float32)",
            """
            import pandas as pd
            frame = pd.DataFrame(returns)
            return frame.sub(frame.mean(axis=1), axis=0)
            """,
            """
            import torch
            tensor = torch.tensor(returns)
            return tensor - tensor.mean(dim=1, keepdim=True)
            """,
        ],
        wrongs={
            "returns": slips.UNCHANGED,
            "returns - returns.mean(axis=0)": slips.WRONG_AXIS,
            "returns - returns.mean()": slips.GRAND_MEAN,
            "returns - np.median(returns, axis=1, keepdims=True)": slips.MEDIAN,
            "((returns.T - returns.mean(axis=1)) / returns.std(axis=1)).T": slips.STANDARDISED,
            "returns - returns.mean(axis=1)": slips.MISALIGNED,
            "returns.mean(axis=1, keepdims=True) - returns": "should get a higher value",
            "np.zeros_like(returns)": "keep the differences between stocks",
            "returns.mean(axis=1)": "has shape",
            "returns * np.nan": "NaN",
            "None": "not an array of numbers",
        },
    ),
    *function(
        "q1-8c",
        "sabotage(forecast)",
        rights=[
            "2.01 * forecast",
            "forecast / forecast.std()",
            "[10 * value for value in forecast]",
            "ranks = forecast.argsort().argsort()\nreturn ranks - ranks.mean()",
        ],
        wrongs={
            "forecast": slips.UNCHANGED,
            "2 * forecast": slips.TOO_MILD,
            "forecast / 10": slips.TOO_MILD,
            "-forecast": slips.ORDER_CHANGED,
            "np.ones_like(forecast)": slips.ORDER_CHANGED,
            "forecast + 0.05": slips.SHIFTED,
            "3 * forecast + 0.05": slips.SHIFTED,
            "3": "has shape",
        },
    ),
]
