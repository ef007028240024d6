"""What a release of ps1 does not prove itself: how much each kind of work earns."""

import json
import sys

import nbclient
import nbformat
import pytest
from kit import CHECKOUT, Kit, cell_of

from psetkit.authoring.beside_tests import course_module

TESTS = CHECKOUT / "grader_tests/ps1"
SOURCE = Kit(CHECKOUT, "ps1").source()

PRINTED = {
    "q1-1b": {"r2_optimal": 0.0025, "r2_overscaled": -0.0075},
    "q1-2b": {"n_eff_high_corr": 3.7, "n_eff_low_corr": 19.3},
    "q1-3b": {"months_lenient": 10.2, "months_strict": 23.0},
    "q1-4a": {"excess": 0.0073},
    "q1-5c": {"window_se": 0.0029, "window_z": 1.9, "expected_cost": 0.0034},
    "q1-5d": {"realised_cost": 0.0067},
}
CHAPTER = {
    cell: "\n".join(f"{name} = {value}" for name, value in values.items())
    for cell, values in PRINTED.items()
}
FUNCTIONS = {
    "q1-1a": "r2_at_scale",
    "q1-2a": "effective_n",
    "q1-3a": "months_needed",
    "q1-5a": "standard_error",
    "q1-5b": "intercept_cost",
    "q1-6b": "demean_by_month",
    "q1-7b": "snr_for",
    "q1-8c": "sabotage",
}
STEPS = ["mse_formula", "r2_formula", "best_scale", "best_r2", "break_even_scale"]


def solutions(*cells):
    return {cell: cell_of(SOURCE, f"{cell}-answer")["source"] for cell in cells}


USES_OWN_FUNCTIONS = solutions("q1-1b", "q1-2b", "q1-3b", "q1-5c", "q1-5d")
PASSES_RESULTS_ON = USES_OWN_FUNCTIONS | {
    "q1-5c": "window_se = standard_error(MARKET_VOL, WINDOW_MONTHS)\n"
    "expected_cost = intercept_cost(WINDOW_MEAN, MEAN_SQUARE)",
    "q1-5d": "realised_cost = expected_cost",
}


def stubs(result):
    functions = {cell: f"{name} = lambda *args: {result}" for cell, name in FUNCTIONS.items()}
    formulas = " = ".join([*STEPS, repr(result if result.isdigit() else "c")])
    return functions | PASSES_RESULTS_ON | {"q1-8a": formulas}


def race(ridge, trees, network):
    code = f"""
def fit_and_predict(X, y, new):
    def fitted(name):
        return getattr(mlsynth, "fit_" + name)(X, y).predict(new)
    return dict(ridge={ridge}, trees={trees}, network={network})
"""
    return {"q1-7c": code}


# Each passes the visible check of its cell.
SANITY_CASES_ONLY = {
    "q1-1a": "r2_at_scale = lambda rho, k: 0.3 if k else 0",
    "q1-2a": "effective_n = lambda n, rho_bar: 1 if rho_bar else n",
    "q1-3a": "months_needed = lambda mean, sd, z: sd",
    "q1-5a": "standard_error = lambda vol, months: vol if months == 1 else vol / 2",
    "q1-5b": "intercept_cost = lambda error, mean_square: abs(error)",
    "q1-6b": "demean_by_month = lambda returns: returns + [[-0.02], [0.02]]",
    "q1-7b": "snr_for = lambda bayes_r2: bayes_r2",
    "q1-8c": "sabotage = lambda forecast: forecast / 2",
}
NONSENSE = {
    "q1-1a": "r2_at_scale = lambda rho, k: rho * k / 7 + 0.001",
    "q1-2a": "effective_n = lambda n, rho_bar: n / 50 + rho_bar",
    "q1-3a": "months_needed = lambda mean, sd, z: sd * 1000 + 0.5",
    "q1-5a": "standard_error = lambda vol, months: vol / 9 + months / 1e5",
    "q1-5b": "intercept_cost = lambda error, mean_square: mean_square + abs(error)",
}
ONE_SLIP_EACH = {
    "q1-1a": "r2_at_scale = lambda rho, k: rho * k * (2 - k)",
    "q1-2a": "effective_n = lambda n, rho_bar: n / (1 + n * rho_bar)",
    "q1-3a": "months_needed = lambda mean, sd, z: z * sd / mean",
    "q1-5a": "standard_error = lambda vol, months: vol / months",
    "q1-5b": "intercept_cost = lambda error, mean_square: abs(error) / mean_square",
    "q1-6b": "demean_by_month = lambda r: r - np.median(r, axis=1, keepdims=True)",
    "q1-7b": "snr_for = lambda bayes_r2: (1 - bayes_r2) / bayes_r2",
}
PROOF_WITH_ONE_SLIP = """
mse_formula = "sigma_y**2 - 2*c*rho + c**2*sigma_f**2"
r2_formula = "(2*c*rho - c**2*sigma_f**2) / sigma_y**2"
best_scale = "rho / sigma_f**2"
best_r2 = "rho**2 / (sigma_f*sigma_y)**2"
break_even_scale = "2*rho / sigma_f**2"
"""
FRIEDMANS_FORMULA = "0.07 * mlsynth.friedman._signal(*(new.T / 12**0.5 + 0.5)) / 4.9 - 0.2"
CLASS = {
    "chapter": CHAPTER,
    "zero": stubs("0"),
    "one": stubs("1"),
    "identity": stubs("args[0]"),
    "copied": {"q1-5c": "expected_cost = 0.9", "q1-5d": "realised_cost = 0.9"},
    "sanity": SANITY_CASES_ONLY,
    "nonsense": NONSENSE | USES_OWN_FUNCTIONS,
    "typical-window": {
        "q1-5c": "window_se = MARKET_VOL / WINDOW_MONTHS**0.5\n"
        "window_z = WINDOW_MEAN / window_se\n"
        "expected_cost = window_se**2 / MEAN_SQUARE",
        **solutions("q1-5d"),
    },
    "slips": ONE_SLIP_EACH | USES_OWN_FUNCTIONS | {"q1-8a": PROOF_WITH_ONE_SLIP},
    "constant": race(*["np.zeros(len(new))"] * 3),
    "untrained": race(*[FRIEDMANS_FORMULA] * 3),
    "thrice": race(*["fitted('ridge')"] * 3),
    "swapped": race("fitted('ridge')", "fitted('network')", "fitted('trees')"),
    "no-network": race("fitted('ridge')", "fitted('trees')", "np.zeros(len(new))"),
}


def grade(kit, students):
    for student, answers in students.items():
        notebook = kit.blank()
        for cell, code in answers.items():
            cell_of(notebook, f"{cell}-answer")["source"] = code
        kit.submit(student, notebook)
    kit.psetkit("grade")
    return kit


def shares(kit, student):
    """By check cell, the part of its points that the student earned."""
    cells = [cell for cell in kit.result(student).cells if cell.kind == "automatic"]
    return {cell.id: round(cell.score / cell.max_score, 3) for cell in cells}


@pytest.fixture(scope="module")
def graded(released_ps1, tmp_path_factory):
    return grade(released_ps1.copy(tmp_path_factory.mktemp("class") / "course"), CLASS)


def test_the_chapters_answers_pass_in_the_default_edition(graded):
    earned = shares(graded, "chapter")
    assert {cell: earned[cell] for cell in PRINTED} == dict.fromkeys(PRINTED, 1)


@pytest.mark.parametrize(
    "student", ["zero", "one", "identity", "copied", "sanity", "nonsense", "constant", "untrained"]
)
def test_what_is_no_attempt_earns_nothing(graded, student):
    assert {cell: share for cell, share in shares(graded, student).items() if share} == {}


def test_the_sanity_cases_alone_pass_the_visible_checks(capsys):
    namespace = {}
    exec(cell_of(SOURCE, "set-up")["source"], namespace)
    for cell, code in SANITY_CASES_ONLY.items():
        exec(f"{code}\n{cell_of(SOURCE, cell)['source']}", namespace)
    assert capsys.readouterr().out.count("✓") == len(SANITY_CASES_ONLY)


def test_one_slip_costs_part_of_a_function_and_nothing_after_it(graded):
    earned = shares(graded, "slips")
    assert [cell for cell in ONE_SLIP_EACH if not 0 < earned[cell] < 1] == []
    assert [cell for cell in USES_OWN_FUNCTIONS if earned[cell] != 1] == []


def test_the_cost_of_a_typical_window_answers_c_but_not_d(graded):
    earned = shares(graded, "typical-window")
    assert (earned["q1-5c"], earned["q1-5d"]) == (1, 0)


def test_a_slip_in_the_proof_costs_only_its_own_step(graded):
    (proof,) = (cell for cell in graded.result("slips").cells if cell.id == "q1-8a")
    lost = [finding for finding in proof.findings if finding.earned < finding.points]
    assert [finding.misconception for finding in lost] == ["Correlation for covariance"]


@pytest.mark.parametrize(
    ("student", "points"), [("thrice", 2), ("swapped", 2), ("no-network", 6.5)]
)
def test_only_the_genuine_models_earn_points(graded, student, points):
    assert graded.result(student).automatic_score == pytest.approx(points)


@pytest.mark.parametrize(("edition", "exercise", "points"), [(2028, "1.6", 87), (None, "1.4", 92)])
def test_an_exercise_that_a_later_one_draws_on_can_be_left_out(tmp_path, edition, exercise, points):
    kit = Kit.of_this_course(tmp_path, "ps1")
    # These known answers train models, and the default edition's release has proved them.
    (tmp_path / "grader_tests/ps1/known.py").unlink()
    kit.configure(
        f"c.PsetKit.edition = {edition}", f"c.PsetKit.leave_out = {{'ps1': ['{exercise}']}}"
    )
    kit.psetkit("release")
    text = "\n".join(cell["source"] for cell in kit.blank()["cells"])
    assert f"There are {points} points" in text
    assert f"Exercise {exercise}" not in text
    assert f"**{exercise} (a)**" not in text
    if edition:
        assert grade(kit, {"chapter": CHAPTER}).result("chapter").automatic_score == 0


def test_run_all_reaches_the_end_of_a_half_done_notebook(released_ps1):
    notebook = released_ps1.blank()
    # These call functions that are not written yet, and the last function is broken.
    answers = USES_OWN_FUNCTIONS | {"q1-8c": "def sabotage(forecast):\n    return forcast"}
    for cell, code in answers.items():
        cell_of(notebook, f"{cell}-answer")["source"] = code
    (output,) = nbclient.execute(nbformat.from_dict(notebook)).cells[-1].outputs
    assert "1.1 (a)" in output.text


def calibrate(monkeypatch, *args):
    monkeypatch.setattr(sys, "argv", ["calibrate.py", *map(str, args)])
    with course_module(TESTS / "calibrate.py") as script:
        script["main"]()


def test_honest_runs_with_new_training_seeds_pass(monkeypatch, capsys):
    calibrate(monkeypatch, "verify", "--runs", 6)
    assert "6 of 6 honest runs pass" in capsys.readouterr().out


def test_the_stored_calibration_covers_a_rerun_of_its_first_seeds(monkeypatch, tmp_path):
    calibrate(monkeypatch, "derive", "--runs", 3, "--output", tmp_path / "rerun.json")
    rerun = json.loads((tmp_path / "rerun.json").read_text())["figures"]
    stored = json.loads((TESTS / "calibration.json").read_text())["figures"]
    for signal, figures in stored.items():
        for name, figure in figures.items():
            (low, high), (least, most) = figure["range"], rerun[signal][name]["range"]
            assert low <= least <= most <= high, (signal, name)
