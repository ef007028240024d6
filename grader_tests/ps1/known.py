"""Known answers to 1.7 (c). Each wrong one is an honest style with one change."""

import inspect
from collections.abc import Callable

from honest_fits import STYLES, by_hand, with_mlsynth
from race_marks import CONSTANT, GRADIENTS_PILE_UP, NOT_LEARNING, OTHER_SETTINGS, WRONG_MODEL

from psetkit.marking import right, wrong

CELL = "q1-7c-answer"


def source(style: Callable[..., object], changes: dict[str, str]) -> str:
    """The code of an honest style, with these pieces of text replaced."""
    code = inspect.getsource(style).replace(f"def {style.__name__}", "def fit_and_predict")
    for old, new in changes.items():
        if old not in code:
            raise ValueError(f"{style.__name__} no longer holds {old!r}.")
        code = code.replace(old, new)
    return code


def same_for_all(predictions: str) -> str:
    """An answer that returns one set of predictions under all three names."""
    return f"""
        def fit_and_predict(X_train, y_train, X_test):
            return dict.fromkeys(["ridge", "trees", "network"], {predictions})
    """


def swapped(one: str, other: str) -> str:
    """An honest answer with two models under each other's names."""
    pairs = (one, other), (other, one)
    return source(
        with_mlsynth, {f'"{old}": fit_{old}': f'"{new}": fit_{old}' for old, new in pairs}
    )


ANSWERS = [
    *(right(CELL, source(style, {"int = 0": f"int = {7 + n}"})) for n, style in enumerate(STYLES)),
    wrong(CELL, same_for_all("np.zeros(len(X_test))"), CONSTANT, earns=0),
    wrong(CELL, same_for_all("np.full(len(X_test), y_train.mean())"), CONSTANT),
    wrong(CELL, same_for_all("np.full(len(X_test), np.nan)"), "NaN"),
    wrong(CELL, same_for_all("y_train"), "has shape"),
    wrong(
        CELL, same_for_all("np.random.default_rng(0).normal(0, 0.01, len(X_test))"), NOT_LEARNING
    ),
    wrong(CELL, same_for_all("mlsynth.fit_ridge(X_train, y_train).predict(X_test)"), WRONG_MODEL),
    wrong(CELL, same_for_all("mlsynth.fit_trees(X_train, y_train).predict(X_test)"), WRONG_MODEL),
    wrong(CELL, swapped("ridge", "trees"), WRONG_MODEL),
    wrong(CELL, swapped("trees", "network"), WRONG_MODEL),
    wrong(CELL, source(with_mlsynth, {'"network"': '"mlp"'}), 'no entry "network"'),
    wrong(CELL, source(by_hand, {'"min_data_in_leaf": 500, ': "", "0.05": "0.1"}), OTHER_SETTINGS),
    wrong(CELL, source(by_hand, {", nn.ReLU()": ""}), WRONG_MODEL),
    wrong(CELL, source(by_hand, {".unsqueeze(1)": ""}), "the same shape"),
    wrong(CELL, source(by_hand, {"optimiser.zero_grad()": "pass"}), GRADIENTS_PILE_UP, 6.5 / 11),
    wrong(CELL, source(by_hand, {"optimiser.step()": "optimiser.step"}), NOT_LEARNING),
    wrong(CELL, "def fit_and_predict(X_train, y_train, X_test):\n    pass", "a dictionary"),
]
