"""The mistakes that the feedback can name."""

from psetkit.marking import Misconception

OTHER_YEARS = Misconception(
    "Training and test years mixed up", "That belongs to the other stretch of years."
)
AGAINST_MEAN = Misconception(
    "R² against the mean",
    "That measures against the mean, as scikit-learn's `r2_score` does. Our rival forecasts zero.",
)
POPULATION = Misconception(
    "Population ceiling for the sample's",
    "That is the setting of the simulation. Score the truth on the returns that were drawn.",
)
AGAINST_TRUTH = Misconception(
    "Scored against the truth", "A forecast is scored on the realised returns, noise and all."
)
ON_DEMEANED = Misconception(
    "Scored on demeaned returns", "The models train on demeaned returns but are scored on raw ones."
)
NO_ROOT = Misconception(
    "R² for a correlation",
    "R² and correlation are on different scales: look again at Exercise 1.1.",
)
ROOT_OF_PER_CENT = Misconception(
    "Root of a percentage", "Turn the percentage into a fraction before you work with it."
)
FUTURE_MEAN = Misconception(
    "Means taken from the test years", "Nobody knew the test years' means when the test began."
)
POOLED_MEAN = Misconception(
    "One mean for all stocks", "Give each stock its own mean, taken over the training months."
)
POOLED_DENOMINATOR = Misconception(
    "One denominator for all months", "Each month is compared with its own squared returns."
)
SQUARED_CORRELATION = Misconception(
    "Squared correlation for R²", "A squared correlation ignores scale and can never be negative."
)
COUNT = Misconception("Count for a share", "That counts months. Divide by how many there are.")
WINNING = Misconception("Winning months", "That is the share of months in which the truth wins.")
UPSIDE_DOWN = Misconception("Ratio upside down", "The ceiling is the whole and the score the part.")
GENERALISATION_GAP = Misconception(
    "In-sample less out-of-sample",
    "That compares the trees with themselves. Compare them with the truth in the training years.",
)
DIAGONAL = Misconception(
    "Diagonal included", "A stock's correlation with itself is 1, and is not a pair."
)
ACROSS_MONTHS = Misconception(
    "Months correlated, not stocks", "`np.corrcoef` correlates rows, and the rows here are months."
)
ABSOLUTE = Misconception("Signs dropped", "A negative correlation lowers the average.")
DISCOUNTED = Misconception(
    "Effective number as a discount",
    "Shared noise does more than take a share off: work out the variance of the average.",
)
RHO_SQUARED = Misconception(
    "Correlation squared", "A covariance is proportional to the correlation, not to its square."
)
NOT_RAW = Misconception("Wrong forecasts", "That scores `forecast`. Score `raw_forecast`.")
REVERSED = Misconception("Difference reversed", "The lead is the trees' score less ridge's.")
NOT_SQUARED = Misconception(
    "The square forgotten", "A standard error falls with the square root of the number of months."
)
ONE_ERROR = Misconception("One standard error", "The mean must be two standard errors from zero.")
UNPAIRED = Misconception(
    "Months not paired",
    "The two models meet the same noise each month. Take the difference first, then its spread.",
)
NOT_AGED = Misconception("Unchanged panel", "That scores on `test`. Use the returns of `aged`.")
WHOLE_DECADE = Misconception("Whole decade", "That pools all 120 months. Split them at the flip.")

HINDSIGHT = Misconception(
    "Alarm with hindsight",
    "Return the month in which the evidence is complete, and use no figure from later months.",
)
BLIND = Misconception(
    "Alarm blind to the flip",
    "Watch a series that a flip moves, with a threshold that a broken model will reach.",
)
JUMPY = Misconception(
    "Alarm too jumpy", "Even the truth has bad runs. Watch the scores, and gather more evidence."
)
SLOW = Misconception(
    "Alarm too slow", "Ask for a little less evidence, or forget old months sooner."
)

REALISED = Misconception(
    "Premium from realised returns", "Regress the truth: in one month's returns, noise buries it."
)
NOT_A_SLOPE = Misconception(
    "Correlation or covariance for a slope", "A slope is a covariance over the variance of x0."
)
FLIPPED = Misconception("Flip for decay", "A crowd wears a signal down; it does not reverse it.")
HELD = Misconception("Ceiling held", "Nothing should make up for the lost signal.")
DEFAULT_HALF_LIFE = Misconception("Half-life ignored", "Pass `half_life` on to `make_panel`.")


def _options(**by_letter: tuple[str, str]) -> dict[str, Misconception]:
    return {letter: Misconception(*words) for letter, words in by_letter.items()}


# For each choice, what is wrong with each wrong option. Letters are those of the source notebook.
OPTIONS = {
    "why_ceilings_differ": _options(
        A=("The truth overfits", "The truth was planted, not fitted, so it cannot overfit."),
        B=("Decay assumed", "Nothing ages in this panel: μ is the same function throughout."),
        D=("Longer means higher", "More months make a score more precise, not higher."),
    ),
    "why_zero": _options(
        B=("Zero beats every mean", "On any sample, no constant beats that sample's own mean."),
        C=("Zero as the easy rival", "Look at the sign of the past mean's score against zero."),
        D=(
            "Past mean taken for zero",
            "Compare the size of the past mean's score with the ceiling.",
        ),
    ),
    "why_ranking_differs": _options(
        A=(
            "Linear truth assumed",
            "Ridge's squared bias shows how much of the truth is not linear.",
        ),
        B=("Too few rows", "The stocks have six times as many rows. What does each row tell?"),
        C=("Noise depends on the model", "The noise term is the same for every model."),
    ),
    "excess_cause": _options(
        A=("Overfitting as bias", "Rigidity keeps a model from the data; it cannot raise its fit."),
        C=("Calm years", "The truth was scored on the same years, with the same noise."),
        D=("Better than the truth", "The truth holds all that the characteristics can foretell."),
    ),
    "why_few_stocks": _options(
        B=(
            "Effective number applied to everything",
            "A shock that all stocks share cancels when they are compared with one another.",
        ),
        C=("Tails for correlation", "Independent shocks average away, however heavy their tails."),
        D=("Persistence for correlation", "This number is about stocks within a single month."),
    ),
    "why_raw_fails": _options(
        A=("Signal lost", "Correlate ridge's two forecasts: they rank the stocks alike."),
        B=("Luck taken for change", "The market's true expected return is zero in every month."),
        C=("Shift taken for scale", "Compare the two forecasts' spreads, and then their means."),
    ),
    "flip_account": _options(
        A=("Model failure as no signal", "Look at what the truth scores after the flip."),
        B=("Input drift assumed", "Ranks fill the same range in every month."),
        D=(
            "Interaction as correlation",
            "An interaction is in the returns, not between the inputs.",
        ),
    ),
    "which_to_trade": _options(
        A=("Flexible always wins", "Look at the sign of the trees' lead with two years."),
        C=("Learning curve reversed", "Which model has more to gain from a longer history?"),
        D=("Simple always wins", "Look at the sign of the trees' lead with ten years."),
    ),
    "what_to_watch": _options(
        A=("Watching the inputs", "The inputs were the same with and without the flip."),
        B=("Watching the forecasts", "Forecasts depend on the inputs alone, which did not change."),
        C=("One bad month", "Question 4 shows how often the truth itself loses to zero."),
    ),
    "crowding_sign": _options(
        B=("Crowding as a stale model", "The reward has left the truth. What could a refit find?"),
        C=("Crowding as a flip", "Look at how the crowded line falls, and where it levels off."),
        D=("Crowding in the inputs", "Ranks are evenly spread by construction, crowd or no crowd."),
    ),
    "real_ceiling": _options(
        A=("In-sample score as ceiling", "Question 8 shows a model passing the ceiling in sample."),
        B=("Noise is learnable", "No amount of data foretells what the features do not hold."),
        D=(
            "No predictability",
            "Honest out-of-sample scores on real stocks are small but positive.",
        ),
    ),
    "published_best": _options(
        A=("Best score as upper bound", "No model can expect to score above the ceiling."),
        C=(
            "Best score as the ceiling",
            "On finite data even a network pays for bias and variance.",
        ),
        D=("Laboratory ceiling carried over", "A ceiling belongs to the data, not to the method."),
    ),
}
