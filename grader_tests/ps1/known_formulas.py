"""Known answers to the proof in 1.8 (a)."""

import proof_steps as steps

from psetkit.marking import right, wrong

CELL = "q1-8a-answer"
SLIPS = {
    "mse_formula": steps.MSE_SLIPS,
    "r2_formula": steps.R2_SLIPS,
    "best_scale": steps.BEST_SCALE_SLIPS,
    "best_r2": steps.BEST_R2_SLIPS,
    "break_even_scale": steps.BREAK_EVEN_SLIPS,
}

ANSWERS = [
    right(
        CELL,
        """
        mse_formula = "(c*sigma_f - rho*sigma_y)**2 + (1 - rho**2)*sigma_y**2"
        r2_formula = "rho**2 - (c*sigma_f/sigma_y - rho)**2"
        best_scale = "rho*sigma_y*sigma_f / sigma_f**2"
        """,
    ),
    right(
        CELL,
        """
        mse_formula = "σ_y² − 2 c ρ σ_y σ_f + c² σ_f²"
        best_r2 = "ρ²"
        break_even_scale = "2ρσ_y/σ_f"
        """,
    ),
    right(
        CELL,
        r"""
        r2_formula = r"2c\rho\frac{\sigma_f}{\sigma_y} - c^2\frac{\sigma_f^2}{\sigma_y^2}"
        best_scale = r"c^* = \frac{\rho \sigma_y}{\sigma_f}"
        best_r2 = "rho^2"
        """,
    ),
    *(
        wrong(CELL, f'{name} = "{formula}"', misconception)
        for name, slips in SLIPS.items()
        for misconception, formula in slips.items()
    ),
    wrong(CELL, 'mse_formula = "E[(y - c*f)**2]"', "the symbols are"),
    wrong(CELL, 'best_scale = "rho*(sigma_y/sigma_f"', "brackets"),
    wrong(CELL, "best_r2 = None", "give a formula in quotes"),
]
