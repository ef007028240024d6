"""The choices: the right letter in the source notebook, and the misconception behind each other."""

from psetkit.marking import Misconception

EXCESS_MEANS = {
    "A": Misconception(
        "Fitted noise taken for signal",
        "The truth is everything that the features say about returns; no pattern lies beyond it.",
    ),
    "B": Misconception(
        "The ceiling binds in sample",
        "The ceiling limits forecasts of returns that a model has not seen. These it has seen.",
    ),
    "C": Misconception(
        "Overfitted means useless",
        "A model can fit noise and signal together. The excess does not say which weighs more.",
    ),
    "E": Misconception(
        "Fitted noise is harmless",
        "Errors are squared before they are averaged, so needless ones do not cancel.",
    ),
}
FLAW = {
    "A": Misconception(
        "Negative R² means no information",
        "R² judges a forecast's level and size as well as its direction. Recall 1.1 and 1.5.",
    ),
    "C": Misconception(
        "Noise makes R² negative",
        "The market's swings hurt a forecast of zero just as much. They lower the ceiling "
        "towards zero, never below it.",
    ),
    "D": Misconception(
        "Correlated noise biases slopes",
        "Correlated noise changes how precise the estimates are, but it does not bias them.",
    ),
}
RANKING_REASON = {
    "A": Misconception(
        "Noise straightens the truth",
        "Noise is added to the truth and leaves its shape alone. A linear model stays biased.",
    ),
    "B": Misconception(
        "A weak signal needs a bigger model",
        "Look at the in-sample column: these models already score above the ceiling.",
    ),
    "D": Misconception(
        "Flexible models never win at a weak signal",
        "Ask which part of a model's error shrinks as rows are added, and which part stays.",
    ),
}
WORST_FIRST = Misconception("Worst first", "A higher R² is better, and the best model comes first.")
IN_SAMPLE_RANKING = Misconception(
    "Not ranked out of sample",
    "Only rows that a model has not seen say how it will do on new data.",
)
