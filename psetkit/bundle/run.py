"""Grading inside an unpacked bundle: `python -m psetkit.bundle.run {grade,prove} SOURCE`."""

import json
import logging
import sys
import traceback
from pathlib import Path
from typing import Any

from psetkit.base.errors import GraderFault, PsetError
from psetkit.base.files import regular_files, write_whole
from psetkit.bundle import results
from psetkit.bundle.manifest import SOLUTION, Manifest
from psetkit.judge.jobs import Fault, Graded, Submission
from psetkit.judge.pool import JUDGE_ENTRY, judges_for
from psetkit.judge.spec import AssignmentSpec
from psetkit.sandbox.setup import SandboxSetup

_UNFINISHED = "The run was ended from outside. Raise the assignment's timeout or its memory."


class Autograder:
    """A bundle in Gradescope's layout: `source` lies beside `submission` and `results`."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._manifest = Manifest.load(source)

    def judge(self, folder: Path, *, hidden: bool, trusted: bool = False) -> Graded:
        """Grade the files in a folder, with the hidden tests or with the visible checks alone."""
        spec = self._manifest.scored if hidden else self._manifest.visible
        submission = Submission("student", regular_files(folder, self._manifest.ignore))
        with judges_for(self._setup(spec, trusted), spec, 1) as judges:
            ((_, outcome),) = judges.map([submission])
        if isinstance(outcome, Fault):
            raise GraderFault(outcome.message)
        return outcome

    def prove(self) -> None:
        """Stop unless the solution earns every point with this machine's packages."""
        result = self.judge(self._source / SOLUTION, hidden=True, trusted=True).result
        losses = [
            f"- {cell.label}: {finding.title}: {finding.message}"
            for cell in result.cells
            for finding in cell.findings
            if finding.earned < finding.points
        ]
        if losses and self._manifest.solution_earns_all:
            raise GraderFault("\n".join(["The solution loses points in the bundle:", *losses]))

    def _setup(self, spec: AssignmentSpec, trusted: bool) -> SandboxSetup:
        manifest = self._manifest
        return SandboxSetup(
            modules=spec.editions[0].imports(),
            packages=manifest.packages,
            preload=manifest.preload,
            slow_imports=manifest.slow_imports,
            givens=spec.editions[0].edition.givens,
            limits=manifest.limits,
            confined=True,
            trusted=trusted,
            # All of it, since Gradescope's metadata holds the results of earlier submissions.
            course_paths=[str(self._source.parent)],
            personal_paths=[str(Path.home())],
            shared_folders=list(map(str, manifest.shared_folders)),
            records=str(self._source / "records"),
            judge_entry=JUDGE_ENTRY,
        )


def grade(source: Path) -> None:
    """Write valid results at every stage, so that whatever ends the run leaves the truth."""

    def write(content: dict[str, Any]) -> None:
        write_whole(source.parent / "results/results.json", json.dumps(content, indent=1).encode())

    submission = source.parent / "submission"
    shown: list[results.Test] = []
    try:
        write(results.failed(_UNFINISHED, shown))
        autograder = Autograder(source)
        # A run of its own: code that has met a hidden test could print that test's inputs.
        shown = results.shown_at_once(autograder.judge(submission, hidden=False))
        write(results.failed(_UNFINISHED, shown))
        write(results.scored(autograder.judge(submission, hidden=True).result, shown))
    except Exception as error:
        cause = str(error) if isinstance(error, PsetError) else traceback.format_exc()
        write(results.failed(cause, shown))


def main() -> None:
    """What `run_autograder` and `setup.sh` call."""
    logging.basicConfig(format="%(message)s")
    verb, source = sys.argv[1], Path(sys.argv[2]).resolve()
    try:
        if verb == "prove":
            Autograder(source).prove()
        else:
            grade(source)
    except PsetError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
