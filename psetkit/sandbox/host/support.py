"""What to do and say when the best confinement cannot be had."""

import logging
import sys

from psetkit.base.errors import GraderFault
from psetkit.sandbox.setup import ConfinementReport, SandboxSetup

log = logging.getLogger("psetkit")
_ADVICE = """\
Confinement needs libseccomp 2.5 or later, and either root or Linux 5.13 or later with Landlock.
Python and the course must be on one of Linux's own file systems, not a folder of the host's.
Grade on such a machine or in a virtual machine. If you trust every submission, use
`psetkit grade --unconfined` (with plain nbgrader: --PsetKit.unconfined=True)."""


def accept_confinement(report: ConfinementReport, setup: SandboxSetup) -> None:
    """Refuse to run students' code unconfined, and say so when a lesser way is taken."""
    causes = "".join(f"\n- {failure}" for failure in report.failures)
    if not causes:
        return
    if report.method:
        log.warning("Student code runs as %s. See docs/confinement.md.%s", report.method, causes)
    elif setup.trusted:
        log.warning("Your code runs unconfined. Students' code cannot be confined here:%s", causes)
    else:
        raise GraderFault(f"Student code cannot be confined here:{causes}\n{_ADVICE}")


def confinement_problem() -> str:
    """The cause, or nothing if all is well."""
    if sys.platform != "linux":
        return f"the system is {sys.platform}"
    try:
        import pyseccomp
        from py_landlock import get_abi_version

        get_abi_version()
    except Exception as error:  # Each library has errors of its own, some at import.
        return f"{type(error).__name__}: {error}"
    return "" if pyseccomp.get_api() >= 5 else "seccomp cannot notify a supervisor"
