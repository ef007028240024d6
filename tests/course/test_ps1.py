"""What a release of ps1 does not prove itself: how much each kind of work earns."""

import json
import random
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

import pytest
from kit import CHECKOUT, Kit, cell_of

from mlsynth import ml_why
from psetkit.authoring.source import course_module
from psetkit.marking import accepts
from psetkit.model.edition import Edition, given_lines

TESTS = CHECKOUT / "grader_tests/ps1"
SOURCE = Kit(CHECKOUT, "ps1").source()
DEFAULTS = Edition(dict(given_lines(SOURCE["cells"]))).values()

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
    "student", ["zero", "one", "identity", "copied", "sanity", "constant", "untrained"]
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


def test_a_slip_in_the_proof_costs_only_its_own_step(graded):
    (proof,) = (cell for cell in graded.result("slips").cells if cell.id == "q1-8a")
    lost = [finding for finding in proof.findings if finding.earned < finding.points]
    assert [finding.misconception for finding in lost] == ["Correlation for covariance"]


@pytest.mark.parametrize(
    ("student", "points"), [("thrice", 2), ("swapped", 2), ("no-network", 6.5)]
)
def test_only_the_genuine_models_earn_points(graded, student, points):
    assert graded.result(student).automatic_score == pytest.approx(points)


def test_the_default_edition_tells_the_chapters_story():
    assert DEFAULTS["TASK_SEED"] == ml_why.FRIEDMAN_SEED
    with course_module(TESTS / "edition.py") as edition:
        objections = list(edition["objections"](DEFAULTS, DEFAULTS))
    # Only a new draw must avoid the chapter's answers, and answers near a whole month.
    assert [text for text in objections if "chapter" not in text and "month" not in text] == []


def test_the_chapters_answers_neither_pass_nor_follow_in_any_draw():
    printed = {name: value for values in PRINTED.values() for name, value in values.items()}
    with course_module(TESTS / "edition.py") as edition:
        for seed in range(200):
            givens = DEFAULTS | edition["draw"](random.Random(seed), DEFAULTS)
            keys, routes = edition["numeric_keys"](givens), edition["routes"](givens)
            for name, value in printed.items():
                followed = [step(printed[earlier]) for earlier, step in routes.get(name, [])]
                for right in (keys[name].value, *keys[name].also, *followed):
                    assert not accepts(value, right, keys[name].tolerance), (seed, name)


def test_the_chapters_answers_earn_nothing_in_a_new_edition(tmp_path):
    kit = Kit.of_this_course(tmp_path, "ps1")
    # Proving the known answers again would only repeat the default edition's release.
    (tmp_path / "grader_tests/ps1/known.py").unlink()
    kit.configure("c.PsetKit.edition = 2028")
    kit.psetkit("release")
    grade(kit, {"chapter": CHAPTER | solutions("q1-4b")})
    assert kit.result("chapter").automatic_score == 0


@pytest.mark.parametrize(
    ("found", "says"),
    [(None, "was not found"), (module_from_spec(ModuleSpec("mlsynth", None)), "unrelated package")],
)
def test_the_first_cell_explains_a_missing_or_unrelated_mlsynth(monkeypatch, found, says):
    monkeypatch.setitem(sys.modules, "mlsynth", found)
    with pytest.raises(ImportError, match=f"{says}.*ps1-handout.zip"):
        exec(cell_of(SOURCE, "set-up")["source"], {})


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
