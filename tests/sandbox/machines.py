"""Imitations of other machines. `imitate` has the template run them as it starts."""

import ctypes
import errno
import os
import sys
from pathlib import Path

libc = ctypes.CDLL(None, use_errno=True)


def imitate(patch, folder, *calls):
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text("\n".join([Path(__file__).read_text(), *calls]))
    patch.setenv("PYTHONPATH", str(folder))


def _filter(action, *calls):
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in calls:
        rules.add_rule(action, call)
    rules.load()


def not_root():
    os.geteuid = lambda: 1000


def landlock_abi(version):
    import py_landlock.landlock

    py_landlock.landlock.get_abi_version = lambda: version


def no_landlock():
    import pyseccomp

    _filter(pyseccomp.ERRNO(errno.ENOSYS), 444, 445, 446)


def landlock_forbids_nothing():
    import py_landlock.landlock

    py_landlock.landlock.restrict_self = lambda *_: None


def landlock_ignores_grants_of(folder):
    import py_landlock.landlock

    add_rule = py_landlock.landlock.add_rule

    def add_some(ruleset, rule):
        if not Path(folder).is_relative_to(Path(f"/proc/self/fd/{rule.parent_fd}").readlink()):
            add_rule(ruleset, rule)

    py_landlock.landlock.add_rule = add_some


def scopes_are_refused():
    import py_landlock.landlock

    create = py_landlock.landlock.create_ruleset

    def create_unscoped(attributes):
        if attributes.scoped:
            raise py_landlock.RulesetError("unknown scope")
        return create(attributes)

    py_landlock.landlock.get_abi_version = lambda: 6
    py_landlock.landlock.create_ruleset = create_unscoped


def a_seccomp_listener():
    import pyseccomp

    _filter(pyseccomp.NOTIFY, "acct")


def a_container():
    """Python is open to every user, as in /usr or /opt, and nothing may be mounted."""
    import pyseccomp

    import psetkit

    needed = [Path(path).resolve() for path in (sys.base_prefix, sys.prefix, psetkit.__path__[0])]
    ways = sorted({step for path in needed for step in (path, *path.parents)})
    if closed := [folder for folder in ways if not folder.stat().st_mode & 1]:
        assert libc.unshare(0x20000) == libc.mount(b"none", b"/", None, 0x44000, None) == 0
    for folder in closed:  # A copy that only this process sees stands in for the closed folder.
        handles = {step: os.open(step, os.O_PATH) for step in ways if step.parent == folder}
        assert libc.mount(b"tmpfs", bytes(folder), b"tmpfs", 0, b"mode=0755") == 0
        for step, handle in handles.items():
            step.mkdir()
            assert libc.mount(b"/proc/self/fd/%d" % handle, bytes(step), None, 0x5000, None) == 0
            os.close(handle)
    _filter(pyseccomp.ERRNO(errno.EPERM), "unshare", "mount")


def a_disk_with(megabytes):
    real = os.statvfs

    def small(path):
        disk = list(real(path))
        disk[3] = disk[4] = megabytes * 2**20 // disk[1]
        return os.statvfs_result(disk)

    os.statvfs = small
