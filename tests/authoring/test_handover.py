"""An nbgrader site's own settings are honoured or refused by name."""

import json
import shutil
import zipfile

import nbformat
import pytest
from kit import Kit, cell_of, code_cell, insert_after
from nbclient import NotebookClient
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException

from psetkit.course import Course


@pytest.mark.parametrize(
    ("converter", "setting", "told"),
    [
        (Autograde, "c.Autograde.autograde_preprocessors = []", "autograde_preprocessors"),
        (Autograde, "c.Autograde.sanitize_preprocessors.append('a.B')", "sanitize_preprocessors"),
        (Autograde, "c.BaseConverter.pre_convert_hook = print", "BaseConverter.pre_convert_hook"),
        (GenerateFeedback, "c.GenerateFeedback.post_convert_hook = print", "post_convert_hook"),
        (Autograde, "c.CourseDirectory.notebook_id = 'problems'", "--notebook problems"),
    ],
)
def test_a_step_that_would_be_skipped_is_refused(kit, converter, setting, told):
    kit.submit("ada", kit.solved())
    shutil.copytree(kit.root / "submitted", kit.root / "autograded")
    shutil.copy(kit.path("source"), kit.root / "source/circles/second.ipynb")
    kit.configure(setting, "c.CourseDirectory.assignment_id = 'circles'")
    course = Course.open(kit.root)
    with pytest.raises(NbGraderException, match=told):
        converter(course.directory, config=course.config).start()
    assert kit.scores() == {}


def test_generate_runs_its_hooks_and_says_that_the_exchange_is_behind(kit, tmp_path):
    (tmp_path / "exchange").mkdir()
    kit.configure(
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
        "def hook(assignment, student, notebooks):",
        "    Path(notebooks[0]).with_name('made.txt').write_text(assignment)",
        "c.GenerateAssignment.pre_convert_hook = hook",
    )
    course = Course.open(kit.root)
    formgrader = NbGraderAPI(course.directory, config=course.config)
    assert formgrader.release_assignment("circles")["success"]
    told = formgrader.generate_assignment("circles")["log"]
    assert (kit.root / "release/circles/made.txt").read_text() == "circles"
    assert "still fetch the earlier version" in told and "Released" not in told


def test_new_never_writes_into_the_course_of_a_global_setting(kit, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    (tmp_path / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(kit.root)!r}")
    empty, existing = (Kit(tmp_path / name, "second") for name in ("empty", "existing"))
    empty.root.mkdir()
    empty.psetkit("new")
    assert empty.path("source").exists()
    existing.root.mkdir()
    existing.configure("c.CourseDirectory.course_id = 'other'")
    assert "another course" in existing.psetkit("new", ok=False).err
    assert not (kit.root / "source/second").exists()


def test_a_handout_lists_packages_by_the_names_that_pip_knows(kit):
    kit.configure("c.PsetKit.handout_requirements = ['NumPy>=2', 'lightgbm']")
    notebook = kit.blank() | {
        "cells": [code_cell("import os, numpy, sklearn.tree, tools, unheard")]
    }
    kit.path("release").write_text(json.dumps(notebook))
    (kit.root / "release/circles/tools.py").write_text("def read():\n    import yaml")
    kit.psetkit("handout")
    with zipfile.ZipFile(kit.root / "handouts/circles-handout.zip") as handout:
        lines = handout.read("circles/requirements.txt").decode().splitlines()
        guide = handout.read("circles/START-HERE.md").decode()
    packages = [line for line in lines if not line.startswith("#")]
    assert packages == ["jupyterlab>=4", "NumPy>=2", "lightgbm", "scikit-learn", "PyYAML"]
    assert any("unheard" in line for line in lines)
    assert "libomp" in guide and "torch" not in guide
    assert "nothing to hand in" in guide and "hidden tests" not in guide


def test_run_all_reaches_the_summary_of_a_blank(kit):
    notebook = nbformat.read(kit.path("release"), 4)
    cell_of(notebook, "q2-answer")["source"] = "pond = area(RADIUS)"
    NotebookClient(notebook).execute()
    assert "0 of 4" in cell_of(notebook, "summary")["outputs"][0]["text"]


def test_validate_copes_with_a_copied_cell(kit):
    notebook = kit.solved()
    insert_after(notebook, "q2-answer", cell_of(notebook, "q2-answer") | {"id": "copy"})
    assert "Success" in kit.nbgrader("validate", kit.submit("ada", notebook)).out
