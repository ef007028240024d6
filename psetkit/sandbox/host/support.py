"""What to do and say when the best confinement cannot be had."""

import logging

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
