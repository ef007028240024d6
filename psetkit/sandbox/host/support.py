"""Whether this machine can confine student code."""

import sys

CANNOT_CONFINE = """\
Student code cannot be confined here ({cause}).
Confinement needs Linux 5.13 or later with Landlock enabled, and libseccomp 2.5 or later.
Grade on such a machine or in a virtual machine, or, if you trust every submission, pass
--unconfined (with plain nbgrader: --PsetKit.unconfined=True)."""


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
