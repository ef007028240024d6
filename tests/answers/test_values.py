"""What counts as the right number, letter or formula."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from psetkit.marking import accepts
from psetkit.sandbox.wire import Packer, Unpacker
from psetkit.selfcheck.formula import to_formula
from psetkit.selfcheck.refusal import Unreadable
from psetkit.selfcheck.values import to_letter, to_number

SYMBOLS = ["c", "rho", "sigma_y", "sigma_f"]
AT = {"c": 1.3, "rho": 0.4, "sigma_y": 2.0, "sigma_f": 0.7}
SIZES = st.floats(1e-6, 1e6) | st.floats(-1e6, -1e-6)


def across_the_wire(value):
    return Unpacker(lambda *handle: object())(msgpack.decode(msgpack.encode(Packer(id)(value))))


@pytest.mark.parametrize(
    "value",
    [
        *(0.0025, np.float32(0.0025), Fraction(1, 400), Decimal("0.0025"), np.array([[0.0025]])),
        *(pd.Series([0.0025]), pd.DataFrame({"a": [0.0025]}), np.array(0.0025)),
        *("0.25%", " 0,25 % ", "1/400", "2.5e-3", "25 bp", "≈ .0025", "0.25 per cent"),
    ],
    ids=repr,
)
def test_the_notebook_and_the_judge_read_any_ordinary_type(value):
    assert to_number(value) == pytest.approx(0.0025)
    assert to_number(across_the_wire(value)) == pytest.approx(0.0025)


@pytest.mark.parametrize(
    "value",
    [None, True, np.True_, math.nan, math.inf, 10**400, "", "1/0", "2 or 3", [1, 2], object(), 1j],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_number_is_refused(value):
    for form in (value, across_the_wire(value)):
        with pytest.raises(Unreadable):
            to_number(form)


@given(SIZES, st.integers(2, 8))
def test_the_key_passes_at_two_or_more_figures(key, figures):
    assert accepts(float(f"{key:.{figures}g}"), key)


@given(SIZES, st.floats(1.06, 100))
def test_a_value_six_per_cent_off_never_passes(key, factor):
    assert not any(accepts(value, key) for value in (key * factor, key / factor, -key, 0))


def test_one_letter_is_a_choice_and_several_are_not():
    assert {to_letter(value, "ABC") for value in ("b", " (B) ", "B.", ["b"], "option b")} == {"B"}
    for value in ("AB", ["A", "B"], "D", 2, None):
        with pytest.raises(Unreadable):
            to_letter(value, "ABC")


@pytest.mark.parametrize(
    "text",
    [
        "2*c*rho*sigma_f/sigma_y - c**2 * (sigma_f/sigma_y)**2",
        "R^2 = (2cρσ_yσ_f − c²σ_f²) / σ_y²",
        r"$\frac{2 c \rho \sigma_{y} \sigma_f - c^{2}\sigma_f^2}{\sigma_y^2}$",
        "rho^2 - (rho - c sigmaf / np.sqrt(sigma_y**2))^2",
        "-(c*sigma_f)**2 * sigma_y**-2 + 2.0 c rho sigma_f sigma_y^-1",
    ],
)
def test_a_formula_may_be_typed_in_any_usual_way(text):
    assert to_formula(text, SYMBOLS)(AT) == pytest.approx(0.4**2 - (0.4 - 1.3 * 0.35) ** 2)


@given(st.text("c rho_+-*/^()[]{}\\.12e²ρ=", max_size=30) | st.text(max_size=600))
def test_any_text_is_a_formula_or_a_clear_refusal(text):
    try:
        assert callable(to_formula(text, SYMBOLS))
    except Unreadable as refusal:
        assert str(refusal)
