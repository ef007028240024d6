"""The steps of the proof in 1.8 (a), and the usual slips in each."""

from closed_forms import CROSS_TERM_HALVED, RHO_FOR_RHO_SQUARED

from psetkit.marking import Misconception

SYMBOLS = {"c": (0.2, 3.0), "rho": (0.05, 0.9), "sigma_y": (0.3, 3.0), "sigma_f": (0.3, 3.0)}

MSE = "sigma_y**2 - 2*c*rho*sigma_y*sigma_f + c**2*sigma_f**2"
R2 = f"1 - ({MSE}) / sigma_y**2"
BEST_SCALE = "rho * sigma_y / sigma_f"
BEST_R2 = "rho**2"
BREAK_EVEN = f"2 * {BEST_SCALE}"

CORRELATION_FOR_COVARIANCE = Misconception(
    "Correlation for covariance", "E[yf] is a covariance, which carries the units of y and of f."
)
CROSS_TERM_ADDED = Misconception(
    "Cross term added", "A forecast that moves with the return should lower the error."
)
SCALE_NOT_SQUARED = Misconception("Scale not squared", "Squaring c·f squares the c as well.")
UNEXPLAINED_SHARE = Misconception(
    "Unexplained share for R²", "This is the share of the mean square that is left unexplained."
)
NOT_NORMALISED = Misconception(
    "Gain in squared error for R²", "R² has no units: measure the gain against the lazy rival."
)
DEVIATIONS_SWAPPED = Misconception(
    "Deviations swapped", "Check the units: c·f must be in the units of y."
)
UNIT_DEVIATIONS = Misconception(
    "Unit deviations assumed", "That holds in the units of 1.1. Here the deviations are general."
)
VARIANCE_MATCHED = Misconception(
    "Forecast as volatile as returns", "A weak signal deserves less confidence than a strong one."
)
TRIVIAL_ROOT = Misconception(
    "The trivial root", "A scale of zero does score zero, but the parabola has a second root."
)

MSE_SLIPS = {
    CORRELATION_FOR_COVARIANCE: "sigma_y**2 - 2*c*rho + c**2*sigma_f**2",
    CROSS_TERM_HALVED: "sigma_y**2 - c*rho*sigma_y*sigma_f + c**2*sigma_f**2",
    CROSS_TERM_ADDED: "sigma_y**2 + 2*c*rho*sigma_y*sigma_f + c**2*sigma_f**2",
    SCALE_NOT_SQUARED: "sigma_y**2 - 2*c*rho*sigma_y*sigma_f + c*sigma_f**2",
    UNIT_DEVIATIONS: "1 - 2*c*rho + c**2",
}
R2_SLIPS = {
    UNEXPLAINED_SHARE: f"({MSE}) / sigma_y**2",
    NOT_NORMALISED: f"sigma_y**2 - ({MSE})",
    UNIT_DEVIATIONS: "2*c*rho - c**2",
}
BEST_SCALE_SLIPS = {
    DEVIATIONS_SWAPPED: "rho * sigma_f / sigma_y",
    UNIT_DEVIATIONS: "rho",
    VARIANCE_MATCHED: "sigma_y / sigma_f",
}
BEST_R2_SLIPS = {RHO_FOR_RHO_SQUARED: "rho", NOT_NORMALISED: "rho**2 * sigma_y**2"}
BREAK_EVEN_SLIPS = {
    TRIVIAL_ROOT: "0",
    UNIT_DEVIATIONS: "2 * rho",
    DEVIATIONS_SWAPPED: "2 * rho * sigma_f / sigma_y",
}
