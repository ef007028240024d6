"""A number or a formula is read whole, or refused with a word on how to write it."""

import codecs
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from psetkit.marking import Wrong
from psetkit.selfcheck.formula import to_formula
from psetkit.selfcheck.refusal import Unreadable
from psetkit.selfcheck.values import to_number
from psetkit.selfcheck.visible import NotYet, Question

x, y, c, rho, sy, lam, nu, tau, beta, alpha, eps, xbar = [1.1 + n / 7 for n in range(12)]
AT = {"x": x, "y": y, "c": c, "rho": rho, "sigma_y": sy, "lambda": lam, "nu": nu, "tau": tau}
AT |= {"beta": beta, "alpha": alpha, "epsilon": eps, "x_bar": xbar, "x_1": 3.0, "Delta": 5.0}
FORMULAS = [
    *[(text, rho**2) for text in (r"\rho^2", "ρ²", "𝜌^2", r"\varrho^{2}", r"$\rho^2$", "R² = ρ²")],
    *[(t, sy**2) for t in (r"\sigma^2_y", "σ²_y", r"\sigma^{2}_{y}", "σᵧ²", r"\sigma_\text{y}^2")],
    *[(text, x / 2) for text in (r"\frac12 x", r"\frac{1}2x", r"\tfrac x 2", "½x", r"x \div 2")],
    *[(text, x ** (1 / 3)) for text in (r"\sqrt[3]{x}", "∛x", "cbrt(x)", "x^{1/3}", r"\sqrt[3]x")],
    *[(text, 2**0.5 * x) for text in (r"\sqrt2 x", "√2·x", r"\sqrt{2}\,x", "math.sqrt(2)*x")],
    *[(text, math.exp(-x)) for text in ("e^{-x}", r"\exp(-x)", r"\mathrm{e}^{-x}", "e⁻ˣ")],
    *[
        (text, y - x)
        for text in ("|x - y|", r"\left|x - y\right|", r"\lvert x-y \rvert", "||x|-y|")
    ],
    *[(text, math.log2(x)) for text in ("log(x, 2)", r"\log_2 x", r"\log_{2}(x)", "np.log2(x)")],
    *[(text, xbar) for text in (r"\bar{x}", r"\overline x", "x̄", "xbar")],
    ("λ", lam),
    (r"\lambda \nu \tau \beta \alpha \varepsilon", lam * nu * tau * beta * alpha * eps),
    (r"\frac{\beta}{\alpha} \times \left(\nu\right)", beta / alpha * nu),
    ("ϵ Δ x₁⁴", eps * 5 * 81),
    ("x⁻¹ + y¹⁰", 1 / x + y**10),
    ("2πx", math.tau * x),
    (r"\ln x^2", 2 * math.log(x)),
    ("max(x, y) pow(x, 2)", y * x * x),
    ("1e-3x + 2E2", x / 1000 + 200),
    ("x +\n\ty", x + y),
    ("MSE = E[(y - x)^2] = x + x = 2x", 2 * x),
    (r"c^* = \rho", rho),
    (r"c = \rho", rho),
]


@pytest.mark.parametrize(("text", "value"), FORMULAS, ids=lambda text: ascii(text)[:30])
def test_a_formula_is_read_as_typed_in_raw_or_ordinary_quotes(text, value):
    ordinary = re.sub(r"\\[abfnrtv]", lambda found: codecs.decode(found[0], "unicode_escape"), text)
    for typed in (text, ordinary):
        with Question("1", {"f": typed}) as check:
            formula = check.formula("f", list(AT))
        assert formula(AT) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        *[(t, "equation") for t in ("c x = y", "c = x or c = y", "x <= y", "f = x = y", "x == y")],
        *[(text, "two ways") for text in ("x/2y", "1/2 x", "log 2x", "√xy", r"2\frac12 x")],
        *[(text, "symbols are") for text in ("x2", "x_2", "x!", "5%", "x $", r"x \pm y", "x'")],
        *[(text, "comma") for text in ("x, y", "0,5 x", "sqrt(x, y)")],
        (r"\cy", "symbols are"),
        ("f*2 = x", "equation"),
        ("1 000 x", "two numbers"),
        ("(x]", "brackets"),
        ("max(x)", "too few"),
        (r"\frac" * 90, "incomplete"),
    ],
)
def test_a_formula_that_would_be_misread_is_refused(text, says):
    with pytest.raises(NotYet, match=says), Question("1", {"f": text}) as check:
        check.formula("f", list(AT))


def test_a_symbol_that_python_reserves_is_read_from_its_letter():
    assert [to_formula("2λ", [name])({name: 4}) for name in ("lam", "lambda_", "λ")] == [8] * 3


@pytest.mark.parametrize(
    ("text", "options", "number"),
    [
        *[(t, {}, 0.0025) for t in ("25 basis points", "25bps", r"0.25\%", "2.5‰", "0.25 pct")],
        *[
            (t, {}, 0.0025)
            for t in ("2.5×10⁻³", "2.5 x 10^-3", "2.5\times10^{-3}", "\frac{1}{400}")
        ],
        *[
            (t, {}, 1500)
            for t in ("1.5k", "1.5 thousand", "1,500", "1 500", "about 1500.", "$1500$")
        ],
        *[(text, {}, math.tau) for text in ("2 pi", "2π", r"2\pi")],
        *[("10²", {}, 100), ("1½", {}, 1.5), ("√2", {}, 2**0.5), ("−3 million", {}, -3e6)],
        *[(t, {"unit": "months"}, 24) for t in ("24 months", "2 years", "8 quarters", "24 mo.")],
        ("1.92 years", {"name": "months_strict"}, 23.04),
        ("24 Months", {"name": "months_strict"}, 24),
        ("1.9 standard errors", {"unit": "standard error"}, 1.9),
        ("19.6 m²", {"unit": ["square metres", "m^2"]}, 19.6),
        ("-$1.5 million", {"unit": ["dollars", "$"]}, -1.5e6),
        ("0.25%", {"unit": "basis points"}, 25),
        ("25 bp", {"name": "spread_bp"}, 25),
        ("300 K", {"unit": "K"}, 300),
    ],
)
def test_a_number_is_read_with_its_unit(text, options, number):
    assert to_number(text, **options) == pytest.approx(number)


@pytest.mark.parametrize("unit", ["", "stocks"])
@pytest.mark.parametrize(
    "text",
    [
        *("1.92 years", "3 dozen", "1.5m", "2 pints", "5 squared", "$5", "10-12", "1 1/2", "(5)"),
        *("2 or 3", "3 ± 1", "<5", "1/2pi", "1.23(4)", "1,2,3", "5 stocks or fewer", "2 = 3"),
        "1" + " " * 300 + "million",
    ],
    ids=lambda text: text[:20],
)
def test_a_number_that_would_be_misread_is_refused(text, unit):
    with (
        pytest.raises(NotYet, match=r"give the number|write one like"),
        Question("1", {"n": text}) as check,
    ):
        check.number("n", unit=unit)


@given(st.text("0123456789 .,%kxe^-/()\\{}$½²π√month", max_size=12) | st.text(max_size=120))
def test_any_text_is_a_number_or_a_clear_refusal(text):
    try:
        assert math.isfinite(to_number(text, "months"))
    except Unreadable as refusal:
        assert str(refusal)


def test_the_judge_reads_the_unit_here_and_in_what_follows(notebook):
    work = notebook("wait = '2 years'\nlater = 25")
    assert work.credit(lambda s: s.check_number("wait", 12, unit="months")) == 0
    assert work.credit(lambda s: s.check_number("later", 13, follows=lambda: s.number("wait") + 1))


@pytest.mark.parametrize(("answer", "doubted"), [("19.6 square metres", True), ("7 acres", False)])
def test_a_right_number_in_a_unit_that_the_set_never_states_goes_to_a_person(
    notebook, answer, doubted
):
    with pytest.raises(Wrong) as failure:
        notebook(f"pond = {answer!r}").student.check_number("pond", 19.63)
    assert (getattr(failure.value.__context__, "kind", "") == "CannotCross") == doubted
