"""The kit away from its checkout: a wheel, and a handout with nothing else installed."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from kit import CHECKOUT, ENVIRONMENT

SITE = Path(sysconfig.get_path("purelib"))
RUN_NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        shell.run_cell("".join(cell["source"]))
"""


def environment_without(folder, *hidden):
    """A new environment with this one's libraries, but not the checkout or the hidden ones."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    for entry in SITE.iterdir():
        if not any(name in entry.name for name in ("psetkit", "__pycache__", *hidden)):
            (site / entry.name).symlink_to(entry)
    return folder / "bin/python", site


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_wheel_holds_no_secret_and_runs_a_course(tmp_path):
    ignore = shutil.ignore_patterns(".*", "demo", "build", "*.egg-info")
    tree = shutil.copytree(CHECKOUT, tmp_path / "tree", ignore=ignore)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=tree)
    python, site = environment_without(tmp_path / "env")
    with zipfile.ZipFile(next(tree.glob("dist/*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(site)
    assert {name.split("/")[0].split("-")[0] for name in names} == {"psetkit", "mlsynth"}
    assert not [name for name in names if name.endswith(".ipynb") or "grader_tests" in name]

    course = tmp_path / "course"
    course.mkdir()
    for verb in ("new", "release", "handout", "simulate", "grade", "feedback", "export", "report"):
        told = run(python, "-m", "psetkit", verb, "circles", cwd=course)
        assert verb != "grade" or "synthetic-0001    8.00 / 8" in told


def test_a_handout_runs_alone_unzipped_or_not(released_ps1, tmp_path):
    kit = released_ps1.copy(tmp_path / "course")
    kit.psetkit("handout")
    python, _ = environment_without(tmp_path / "env", "nbgrader", "pytest", "hypothesis", "msgspec")
    handout = kit.root / "handouts/ps1-handout.zip"
    shutil.unpack_archive(handout, tmp_path / "my work")
    folder = tmp_path / "my work/ps1"
    assert {path.name for path in (folder / "psetkit").iterdir()} == {"__init__.py", "selfcheck"}

    (folder / "exercises.ipynb").write_text(json.dumps(kit.solved()))
    solved = run(python, "-c", RUN_NOTEBOOK, "exercises.ipynb", cwd=folder)
    assert "Nothing is missing" in solved and "Error" not in solved

    # As in Colab: the notebook beside the unopened zip.
    shutil.copy(kit.path("release"), handout.parent)
    blank = run(python, "-c", RUN_NOTEBOOK, "exercises.ipynb", cwd=handout.parent)
    assert "✓" not in blank and "Error" not in blank
    assert "✗ 1.1 (a): `r2_at_scale` is not answered yet" in blank
    assert "✗ 1.4 (c): no written answer" in blank
