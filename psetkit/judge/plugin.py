"""The pytest plugin: tests are collected once, then run cell by cell for each student."""

import inspect
import math
import os
import re
import traceback
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from psetkit.base.errors import GraderFault
from psetkit.base.files import digest_text
from psetkit.judge.reach import Reach
from psetkit.judge.spec import AssignmentSpec
from psetkit.judge.verdict import Outcome, Verdict
from psetkit.marking.student import Student
from psetkit.marking.verdict import Halted, Unanswered, Wrong
from psetkit.model.edition import Edition
from psetkit.model.result import Finding
from psetkit.sandbox.host.session import Session, Stopped, StudentError, stop_failure

_READS_FIGURES = re.compile(r"\.(figure|plot)s?\(")


class HiddenTests:
    """`serve` is called in place of pytest's own loop, with the tests collected."""

    def __init__(self, spec: AssignmentSpec, serve: Callable[["HiddenTests"], None]) -> None:
        self.by_cell: dict[str, list[pytest.Item]] = defaultdict(list)
        self.problems: list[str] = []
        self._spec = spec
        self._serve = serve
        self._working_folder = Path.cwd()
        self._shares: dict[pytest.Item, float] = {}
        self._student: Student | None = None
        self._edition = spec.editions[0].edition

    def collect_and_serve(self) -> None:
        """Start pytest, which returns when the last job is done."""
        # Hypothesis borrows constants from whichever local modules are loaded. Inputs would then
        # depend on how the kit is installed, and could carry a secret seed to a student.
        providers._get_local_constants = lambda: providers._local_constants
        relaxed = {"deadline": None, "suppress_health_check": list(HealthCheck)}
        repeatable = {"derandomize": True, "database": None, "report_multiple_bugs": False}
        settings.register_profile("judge", max_examples=40, **relaxed, **repeatable)  # type: ignore[arg-type]
        settings.load_profile("judge")
        folder = self._spec.tests
        unused = "cacheprovider capture faulthandler logging unraisableexception threadexception"
        options = [f"-pno:{name}" for name in (*unused.split(), "warnings", "terminal")]
        options += ["--assert=plain", "--disable-plugin-autoload", "-c", "/dev/null"]
        options += ["--rootdir=..", f"--confcutdir={folder.parent}"]
        # pytest refuses a path that has `[` or `::` in it, as a course's may. So start inside.
        os.chdir(folder)
        pytest.main([*(self._spec.test_files or ["."]), *options], plugins=[self])

    @cached_property
    def digests(self) -> dict[str, str]:
        """By question, a hash of its tests and all that they reach. Empty outside a class's run."""
        if not self._spec.scoring_files:
            return {}
        reach = Reach(self._spec.scoring_files)
        return {
            cell_id: digest_text(
                [(item.nodeid, self._shares[item]) for item in items],
                reach.digest(re.split(r"::|\[", item.nodeid)[1] for item in items),
            )[:24]
            for cell_id, items in self.by_cell.items()
        }

    @cached_property
    def read_figures(self) -> bool:
        """Whether a test may look at what a cell has drawn."""
        files = self._spec.tests.rglob("*.py")
        return any(_READS_FIGURES.search(file.read_text("utf-8", "replace")) for file in files)

    def run(self, cell_id: str, points: float, session: Session, edition: Edition) -> Verdict:
        """Run one check cell's tests on a student's process."""
        self._student = student = Student(session, edition.options)
        self._edition = edition
        session.asked.clear()
        outcomes = []
        for item in self.by_cell[cell_id]:
            student.begin_test()
            asked_before = len(session.asked)
            failure = _run_item(item)
            student.end_test(failure)
            finding = _finding(item, failure, points * self._shares[item], student.remark)
            finding.measure = student.measured
            # A test that asks for nothing shares an earlier test's results.
            names = session.asked[asked_before:] or session.asked[:]
            outcomes.append(_outcome(finding, names, failure))
        return Verdict(outcomes, student.names_read.union(session.asked))

    @pytest.fixture(name="student")
    def student_fixture(self) -> Student | None:
        """The answers of the student who is being judged."""
        return self._student

    @pytest.fixture(name="givens")
    def givens_fixture(self) -> dict[str, Any]:
        """The givens of that student's edition."""
        return self._edition.values()

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        """Go back among the data files, before any of the tests' code runs."""
        os.chdir(self._working_folder)

    def pytest_configure(self, config: pytest.Config) -> None:
        """Declare the `cell` mark."""
        config.addinivalue_line("markers", "cell(id, share): the check cell that a test scores")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Keep the reason why a file could not be collected."""
        if not report.passed:
            self.problems.append(f"{report.nodeid} could not be collected:\n{report.longrepr}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Sort the tests by cell, work out their shares, and serve."""
        stated: dict[pytest.Item, float | None] = {}
        for item in session.items:
            if (marker := item.get_closest_marker("cell")) and marker.args:
                if marker.args[0] in self._spec.editions[0].left_out:
                    continue
                self.by_cell[marker.args[0]].append(item)
                stated[item] = marker.kwargs.get("share", (*marker.args, None)[1])
            else:
                self.problems.append(f'{item.nodeid} has no `@pytest.mark.cell("id")`.')
        for cell_id, items in self.by_cell.items():
            shares = [stated[item] for item in items]
            rest = (1 - sum(filter(None, shares))) / (shares.count(None) or 1)
            self._shares |= {item: stated[item] or rest for item in items}
            values = [self._shares[item] for item in items]
            if min(values) < 1e-9 or not math.isclose(sum(values), 1, abs_tol=1e-6):
                self.problems.append(
                    f"The shares of the tests of cell {cell_id} do not add up to 1."
                )
        self._serve(self)
        return True


def _run_item(item: Any) -> BaseException | None:
    """Set up, run and tear down one test, without pytest's reports. Returns what it raised."""
    hooks, failure = item.ihook, None
    item._initrequest()  # Its fixtures are made anew for each student.
    try:
        _run_fixtures("setup", hooks.pytest_runtest_setup, item=item)
        hooks.pytest_runtest_call(item=item)
    except BaseException as raised:
        failure = raised
    try:
        # Naming the session as the next item keeps its fixtures alive.
        _run_fixtures("teardown", hooks.pytest_runtest_teardown, item=item, nextitem=item.session)
    except BaseException as raised:
        failure = failure or raised
    return failure


def _run_fixtures(phase: str, hook: Callable[..., object], **arguments: object) -> None:
    """Run a test's fixtures. Unless they judge an answer, their failure is not the student's."""
    try:
        hook(**arguments)
    except (Wrong, Halted):
        raise
    except BaseException as error:
        raise GraderFault(f"Its {phase} failed: {error!r}") from error


def _finding(item: Any, failure: BaseException | None, worth: float, remark: str) -> Finding:
    title = (inspect.getdoc(item.function) or item.originalname).partition("\n")[0]
    for name, value in getattr(getattr(item, "callspec", None), "params", {}).items():
        title = title.replace(f"{{{name}}}", str(value))
    match failure:
        case None:
            return Finding(title, worth, worth, remark)
        case Wrong():
            mistake = failure.misconception.name if failure.misconception else ""
            return Finding(title, worth * failure.credit, worth, str(failure), mistake)
        case AssertionError() if _raised_by_library(failure):
            # numpy.testing and its like print the expected value.
            return Finding(title, 0.0, worth, "The result is not right.")
        case AssertionError() | Halted() | pytest.fail.Exception():
            return Finding(title, 0.0, worth, str(failure) or "The result is not right.")
    trace = "".join(traceback.format_exception(failure, limit=-3))
    raise GraderFault(f"The hidden test {item.nodeid} broke:\n{trace}")


def _outcome(finding: Finding, names: list[str], failure: BaseException | None) -> Outcome:
    """The finding, with whatever went wrong in the student's process to make the test fail."""
    outcome = Outcome(finding, names, unanswered=isinstance(failure, Unanswered))
    while failure and not isinstance(failure, StudentError | Stopped):
        failure = failure.__context__
    if isinstance(failure, Stopped):
        outcome.failure = stop_failure("The call", failure)
    elif isinstance(failure, StudentError) and failure.kind == "Unanswered":
        outcome.missing = failure.name
    elif isinstance(failure, StudentError):
        outcome.failure = failure.failure
    return outcome


def _raised_by_library(failure: BaseException) -> bool:
    *_, (frame, _) = traceback.walk_tb(failure.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith(("numpy", "pandas", "torch", "unittest"))
