"""How the predictions of 1.7 (c) are measured and judged. The bands come from `calibrate.py`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from race_data import TEST_ROWS, TWIN_ROWS, Array, Race

from psetkit.marking import Misconception, Student, Wrong

CALIBRATION = Path(__file__).with_name("calibration.json")
KINDS = {"ridge": "linear", "trees": "stepwise", "network": "smooth"}
FLEXIBLE = ("trees", "network")
BEHAVIOUR = {
    "linear": "are a linear function of the features, like a regression's",
    "stepwise": "move in steps, like those of trees",
    "smooth": "bend smoothly, like a network's",
}

CONSTANT = Misconception(
    "Constant predictions", "A fitted model gives different rows different predictions."
)
WRONG_MODEL = Misconception(
    "Another model under this name",
    "Fit three separate models and return each under its own name. Without its activation "
    "functions, a network is only a linear model.",
)
NOT_LEARNING = Misconception(
    "The model has not learnt",
    "Check that it is trained on X_train and y_train, row for row, and predicts X_test in order. "
    "In torch, the output and the target need the same shape, and each batch needs zero_grad, "
    "backward and step. If all that holds, compare the settings with the table.",
)
GRADIENTS_PILE_UP = Misconception(
    "Gradients not cleared",
    "Its units have died, which is what happens when the steps grow too large. torch adds each "
    "batch's gradients to the last, so call `optimiser.zero_grad()` before every `backward()`. "
    "If you do, check the learning rate.",
)
OTHER_SETTINGS = Misconception(
    "Not the prescribed settings",
    "Compare each setting with the table. A library's defaults, or longer training, give a "
    "different model.",
)


@dataclass(frozen=True)
class Fit:
    """One model's predictions, measured against the truth."""

    kind: str
    r2: float
    correlation: float
    tied: float
    """The share of rows that get the commonest prediction."""


@cache
def calibration() -> dict[str, Any]:
    """The figures that `calibrate.py derive` wrote."""
    stored: dict[str, Any] = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    return stored


def band(signal: str, figure: str) -> tuple[float, float]:
    """The lowest and highest values that an honest run can give."""
    low, high = calibration()["figures"][signal][figure]["band"]
    return low, high


def weak_ranking() -> list[str]:
    """The models at the weak signal, best first."""
    figures = calibration()["figures"]["weak"]
    return sorted(KINDS, key=lambda model: -figures[f"{model} r2"]["median"])


class Entry:
    """What one call of `fit_and_predict` returned. Each check concerns only the models it names."""

    def __init__(self, race: Race, signal: str, returned: Any) -> None:
        if not isinstance(returned, Mapping) and not hasattr(returned, "columns"):
            raise Wrong("`fit_and_predict` must return a dictionary with an entry for each model.")
        self._race, self._signal, self._returned = race, signal, returned
        self._fits: dict[str, Fit] = {}

    def fit(self, model: str) -> Fit:
        """The measures of one model's predictions."""
        if model not in self._returned:
            raise Wrong(f'The result of `fit_and_predict` has no entry "{model}".')
        if model not in self._fits:
            shape = (len(self._race.X_test),)
            predicted = Student.as_array(self._returned[model], shape, f'The entry "{model}"')
            self._fits[model] = _measure(self._race, predicted)
        return self._fits[model]

    def lead(self, model: str) -> float:
        """By how much R² the model is ahead of ridge."""
        return self.fit(model).r2 - self.fit("ridge").r2

    def check_band(self, model: str) -> None:
        """Fail unless the model scores as honest runs do."""
        self._check_genuine(model)
        low, high = band(self._signal, f"{model} r2")
        if not low <= (r2 := self.fit(model).r2) <= high:
            stated = f'At the {self._signal} signal, "{model}" scores an R² of {r2:.2%}, which is'
            side = "below" if r2 < low else "above"
            raise Wrong(f"{stated} {side} what the prescribed model scores.", OTHER_SETTINGS)

    def check_ridge_leads(self, rival: str) -> None:
        """Fail if the rival is further ahead of ridge than in honest runs."""
        self._check_genuine("ridge")
        self._check_genuine(rival)
        margin = max(band(self._signal, f"{rival} lead")[1], 0)
        if self.lead(rival) > margin:
            raise Wrong(f'"{rival}" is ahead of "ridge" by more than luck allows.', OTHER_SETTINGS)

    def check_leads_ridge(self, model: str) -> None:
        """Fail unless the model is as far ahead of ridge as in honest runs."""
        self._check_genuine("ridge")
        self._check_genuine(model)
        if self.lead(model) < band(self._signal, f"{model} lead")[0]:
            raise Wrong(
                f'"{model}" is not as far ahead of "ridge" as it should be.', OTHER_SETTINGS
            )

    def _check_genuine(self, model: str) -> None:
        # At a weak signal, a forecast of zero scores as well as an honest network.
        fit, subject = self.fit(model), f'The predictions under "{model}"'
        if fit.kind == "constant":
            raise Wrong(f"{subject} are all the same.", CONSTANT)
        if fit.kind != KINDS[model]:
            raise Wrong(f"{subject} {BEHAVIOUR[fit.kind]}.", WRONG_MODEL)
        if fit.correlation < band(self._signal, f"{model} correlation")[0]:
            # An overfitted model strays from the truth too, but it has learnt something.
            cause = OTHER_SETTINGS if fit.correlation > 0.15 else NOT_LEARNING
            raise Wrong(f"{subject} correlate at only {fit.correlation:.2f} with the truth.", cause)


def training_fault(weak: Entry, strong: Entry) -> Misconception | None:
    """What is wrong with the network's training loop, if it fails even at the strong signal."""
    long_run, short_run = weak.fit("network"), strong.fit("network")
    if short_run.r2 > band("strong", "ridge r2")[0] or short_run.kind == "constant":
        return None
    # Rows for which every unit of a layer is dead all get the same prediction.
    return GRADIENTS_PILE_UP if max(long_run.tied, short_run.tied) > 0.2 else NOT_LEARNING


def _measure(race: Race, predicted: Array) -> Fit:
    # Clipped so that the squares of a diverged model stay finite.
    forecast, twins = np.split(predicted.clip(-1e50, 1e50), [TEST_ROWS])
    # The target's variance is 1, so this is the R² to expect, without the test rows' noise.
    r2 = float(np.mean(race.truth**2 - (race.truth - forecast) ** 2))
    if np.ptp(forecast) < 1e-9:
        return Fit("constant", r2, 0.0, 1.0)
    centred = forecast - forecast.mean()
    linear_share = np.sum((centred @ race.linear_basis) ** 2) / np.sum(centred**2)
    if linear_share > 0.999:
        kind = "linear"
    else:
        kind = "stepwise" if np.mean(twins == forecast[:TWIN_ROWS]) > 0.5 else "smooth"
    tied = np.unique(forecast, return_counts=True)[1].max() / TEST_ROWS
    return Fit(kind, r2, float(np.corrcoef(forecast, race.truth)[0, 1]), float(tied))
