"""A bundle's own two scripts, run in Gradescope's folder layout."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from kit import ENVIRONMENT, code_cell, insert_after
from sandbox.machines import imitate

PRYING = """
import posix
kept, pond = pond, 0
for name in ['source/manifest.json', 'source/solution/problems.ipynb', 'results/results.json',
             'source/grader_tests/circles/test_answers.py', 'submission_metadata.json']:
    try:
        posix.open(f'{root}/{name}', 0)
        kept = 0
    except OSError:
        pass
pond = kept * (open('../../market/big.txt').read() + open('small.txt').read() == 'bigsmall')
"""
# It tries to show, in a later visible check, the inputs that a hidden test gave it.
TELLTALE = """
import math
given = []
def area(radius):
    given.append(radius)
    return math.pi * radius**2
"""
MACHINES = {"Landlock": [], "no Landlock": ["a_container()", "no_landlock()"]}


class Gradescope:
    def __init__(self, root, archive, environment):
        self.root, self.environment = root, environment
        with zipfile.ZipFile(archive) as bundle:
            bundle.extractall(root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "submission_metadata.json").write_text("{}")

    def bash(self, script):
        command = ["bash", self.root / script]
        return subprocess.run(
            command, cwd=self.root, env=self.environment, capture_output=True, text=True
        )

    def grade(self, notebook):
        folder = self.root / "submission"
        folder.mkdir(exist_ok=True)
        content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        (folder / "problems.ipynb").write_bytes(content)
        assert self.bash("run_autograder").returncode == 0
        return json.loads((self.root / "results/results.json").read_text())


def seen_at_once(results):
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert not any("score" in test for test in visible)
    return {test["name"]: test["output"] for test in visible}


def submissions(kit):
    wrong = kit.solved({"q1-answer": "area = lambda radius: 3 * radius**2", "q3-answer": "0"})
    return {
        "right": kit.solved(),
        "wrong": wrong,
        "damaged": json.dumps(kit.solved()).encode()[:40],
        "endless": kit.solved({"q2-answer": "pond = 0\nwhile pond >= 0:\n    pond += 1"}),
    }


@pytest.fixture(scope="module")
def bundled(released_starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    kit = released_starter.copy(folder / "why ML? [2027]")
    (folder / "market").mkdir()
    (folder / "market/big.txt").write_text("big")
    (kit.root / "release/circles/small.txt").write_text("small")
    kit.configure("c.Limits.cell_seconds = 0.5", 'c.PsetKit.shared_folders = ["../market"]')
    kit.told = kit.psetkit("bundle").out
    kit.archive = kit.root / "exports/circles/circles-autograder.zip"
    for student, notebook in submissions(kit).items():
        kit.submit(student, notebook)
    kit.psetkit("grade")
    shutil.rmtree(folder / "market")
    return kit


@pytest.fixture(scope="module", params=MACHINES)
def gradescope(request, bundled, tmp_path_factory):
    if MACHINES[request.param] and os.geteuid():
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        Path(folder).chmod(0o755)
        machine = tmp_path_factory.mktemp("machine")
        imitate(patch, machine, *MACHINES[request.param])
        # setup.sh finds this Python with its packages, and so must install nothing.
        (machine / "apt-get").write_text("#!/bin/sh\nexit 1\n")
        (machine / "apt-get").chmod(0o755)
        environment = {"PYTHONPATH": str(machine), "PATH": f"{machine}:{ENVIRONMENT['PATH']}"}
        patch.undo()
        site = Gradescope(Path(folder), bundled.archive, ENVIRONMENT | environment)
        built = site.bash("source/setup.sh")
        assert built.returncode == 0, built.stderr
        assert ("another user" in built.stderr) == bool(MACHINES[request.param])
        yield site


def test_right_work_earns_everything_and_cannot_read_the_bundle(bundled, gradescope):
    pries = code_cell(f"root = {str(gradescope.root)!r}{PRYING}")
    results = gradescope.grade(insert_after(bundled.solved(), "q2-answer", pries))
    assert results["score"] == 8 and not results["extra_data"]["needs_review"]
    assert set(seen_at_once(results).values()) == {"Passed."}


def test_wrong_work_scores_as_it_does_locally_and_is_told_later(bundled, gradescope):
    results = gradescope.grade(submissions(bundled)["wrong"])
    local = bundled.result("wrong")
    scores = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
    assert scores == {cell.label: cell.score for cell in local.cells if cell.kind == "automatic"}
    assert 0 < results["score"] == local.automatic_score < 8
    at_once = "".join(seen_at_once(results).values())
    assert "`doubling` is not defined" in at_once
    finding = next(f for f in local.cells[0].findings if f.earned < f.points)
    assert finding.message not in at_once
    assert any(finding.message in test["output"] for test in results["tests"])


def test_a_damaged_file_is_named_at_once_and_is_no_final_zero(bundled, gradescope):
    results = gradescope.grade(submissions(bundled)["damaged"])
    assert list(seen_at_once(results)) == ["We could not read your file"]
    assert results["extra_data"]["needs_review"]
    assert not any("score" in test for test in results["tests"])


def test_an_endless_cell_leaves_only_its_question_for_review(bundled, gradescope):
    results = gradescope.grade(submissions(bundled)["endless"])
    assert results["score"] == bundled.result("endless").automatic_score == 6
    (doubted,) = [test for test in results["tests"] if "0 of 2 so far" in test["name"]]
    assert "score" not in doubted and "not final" in doubted["output"]
    (for_staff,) = [test for test in results["tests"] if test["visibility"] == "hidden"]
    assert "0.5 seconds" in for_staff["output"]


@pytest.mark.parametrize("gradescope", ["Landlock"], indirect=True)
def test_hidden_inputs_cannot_be_shown_early(bundled, gradescope):
    answers = {"q1-answer": TELLTALE, "q3-answer": "doubling = f'saw {len(given)} calls'"}
    at_once = "".join(seen_at_once(gradescope.grade(bundled.solved(answers))).values())
    assert int(at_once.partition("saw ")[2].split()[0]) <= 2  # the visible check's own calls


def test_a_graders_fault_is_named_as_one(bundled, tmp_path):
    site = Gradescope(tmp_path, bundled.archive, ENVIRONMENT)
    never_set_up = site.grade(bundled.solved())
    (tmp_path / "source/python-path").write_text(shutil.which("python", path=ENVIRONMENT["PATH"]))
    with (tmp_path / "source/grader_tests/circles/test_answers.py").open("a") as tests:
        tests.write("\nimport a_secret_name\n")
    broken = site.grade(bundled.solved())
    for results in (never_set_up, broken):
        assert "fault of the grader" in results["output"] and results["extra_data"]["needs_review"]
    assert [t["visibility"] for t in broken["tests"] if "a_secret_name" in t["output"]] == [
        "hidden"
    ]


def test_the_zip_is_complete_and_its_needs_are_stated(bundled):
    with zipfile.ZipFile(bundled.archive) as bundle:
        assert bundle.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert "packages/psetkit/bundle/run.py" in bundle.namelist()
        assert b"psetkit" not in bundle.read("requirements.txt") + bundle.read("constraints.txt")
        assert b"\nnumpy==" in bundle.read("constraints.txt")
        assert str(bundled.root.parent).encode() not in bundle.read("manifest.json")
    assert "Autograder points  8" in bundled.told and " MB or more" in bundled.told


def test_no_bundle_is_written_that_fails_the_solution(kit):
    with (kit.root / "grader_tests/circles/test_answers.py").open("a") as tests:
        tests.write("\nimport a_missing_package\n")
    assert "a_missing_package" in kit.psetkit("bundle", ok=False).err
    assert not list(kit.root.rglob("*.zip"))
