"""The pytest plugin: tests are collected once, then run cell by cell for each student."""

import inspect
import math
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from psetkit.base.errors import GraderFault
from psetkit.marking.student import Student
from psetkit.marking.verdict import Halted, Unanswered, Wrong
from psetkit.model.edition import Edition
from psetkit.model.result import Finding
from psetkit.sandbox.host.session import Session


@dataclass
class Verdict:
    """One grade cell's findings. A later cell that defines one of `names` may change them."""

    findings: list[Finding] = field(default_factory=list)
    unanswered: list[bool] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


class HiddenTests:
    """`serve` is called in place of pytest's own loop, with the tests collected."""

    def __init__(self, serve: Callable[["HiddenTests"], None]) -> None:
        self.by_cell: dict[str, list[pytest.Item]] = defaultdict(list)
        self.problems: list[str] = []
        self._serve = serve
        self._shares: dict[pytest.Item, float] = {}
        self._failure: BaseException | None = None
        self._student: Student | None = None
        self._givens: dict[str, Any] = {}

    def collect_and_serve(self, folder: Path) -> None:
        if not any(folder.glob("test_*.py")):
            self._serve(self)
            return
        # Hypothesis borrows constants from whichever local modules are loaded. Inputs would then
        # depend on how the kit is installed, and could carry a secret seed to a student.
        providers._get_local_constants = lambda: providers._local_constants
        relaxed = {"deadline": None, "suppress_health_check": list(HealthCheck)}
        repeatable = {"derandomize": True, "database": None, "report_multiple_bugs": False}
        settings.register_profile("judge", max_examples=40, **relaxed, **repeatable)  # type: ignore[arg-type]
        settings.load_profile("judge")
        unused = "cacheprovider capture faulthandler logging unraisableexception threadexception"
        options = [f"-pno:{name}" for name in (*unused.split(), "warnings", "terminal")]
        options += ["--assert=plain", "--disable-plugin-autoload", "-c", "/dev/null"]
        options += [f"--rootdir={folder.parent}", f"--confcutdir={folder.parent}"]
        pytest.main([str(folder), *options], plugins=[self])

    def run(self, cell_id: str, points: float, session: Session, edition: Edition) -> Verdict:
        self._student = student = Student(session, edition.options)
        self._givens = edition.values()
        verdict = Verdict(names=student.names_read)
        for item in self.by_cell[cell_id]:
            student.remark, self._failure = "", None
            # Naming the session as the next item keeps its fixtures alive.
            runtestprotocol(item, log=False, nextitem=item.session)  # type: ignore[arg-type]
            worth = points * self._shares[item]
            verdict.findings.append(self._finding(item, worth, student.remark))
            verdict.unanswered.append(isinstance(self._failure, Unanswered))
        return verdict

    def _finding(self, item: Any, worth: float, remark: str) -> Finding:
        title = (inspect.getdoc(item.function) or item.originalname).partition("\n")[0]
        for name, value in getattr(getattr(item, "callspec", None), "params", {}).items():
            title = title.replace(f"{{{name}}}", str(value))
        match failure := self._failure:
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

    @pytest.fixture(name="student")
    def student_fixture(self) -> Student | None:
        return self._student

    @pytest.fixture(name="givens")
    def givens_fixture(self) -> dict[str, Any]:
        return self._givens

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "cell(id, share): the check cell that a test scores")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.problems.append(f"{report.nodeid} could not be collected:\n{report.longrepr}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        stated: dict[pytest.Item, float | None] = {}
        for item in session.items:
            if (marker := item.get_closest_marker("cell")) and marker.args:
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

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        # Taking the exception spares pytest the slow work of describing it.
        if call.excinfo and not self._failure:
            self._failure = call.excinfo.value
            if call.when != "call" and not isinstance(self._failure, Wrong | Halted):
                self._failure = GraderFault(f"Its {call.when} failed: {self._failure!r}")
        failed, call.excinfo = call.excinfo, None
        report = yield
        report.outcome = "failed" if failed else report.outcome
        return report


def _raised_by_library(failure: BaseException) -> bool:
    *_, (frame, _) = traceback.walk_tb(failure.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith(("numpy", "pandas", "torch", "unittest"))
