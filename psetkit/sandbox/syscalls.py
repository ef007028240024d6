"""The seccomp filter: it closes what Landlock leaves open, and asks the judge about the rest."""

import ctypes
import errno
import fcntl
import os
import socket
import stat
import struct
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import pyseccomp as seccomp

from psetkit.sandbox.libc import PR_SET_NO_NEW_PRIVS, checked, libc, prctl

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    copy_file_range creat close close_range dup dup2 dup3 pipe pipe2 flock
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat symlink symlinkat ftruncate fsync fdatasync fadvise64 umask
    mmap munmap mremap mprotect madvise msync mincore brk membarrier get_mempolicy mbind
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid
    getgroups execve wait4 waitid exit exit_group
"""
# Landlock does not guard a file's mode, owner or dates. These report success and do nothing,
# since `shutil.copy` and its like call them.
_IGNORED = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat"
_UNSUPPORTED = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr fallocate"
_REFUSED = "socket connect bind setsid setpgid ptrace truncate"
_STARTS_TASK = ("clone", "fork", "vfork")
_SIGNALS = ("kill", "tgkill")
_IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIONBIO", "FIONREAD", "FIOCLEX", "FIONCLEX")
_FCNTLS = ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "SETLKW")
_ALREADY_SUPERVISED = (
    "another program already supervises system calls here, and Linux allows only one. "
    "WSL 2 does so with networkingMode=mirrored: take that line out of .wslconfig"
)

# From <linux/seccomp.h>, <linux/prctl.h> and <linux/sched.h>.
_SET_MODE_FILTER, _NEW_LISTENER, _CONTINUE = 1, 8, 1
_RECEIVE, _NOTIFICATION = 0xC0502100, struct.Struct("QIIiIQ6Q")
_RESPOND, _RESPONSE = 0xC0182101, struct.Struct("QqiI")
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_CLONE_THREAD, _CLONE_PARENT_OR_NAMESPACES = 0x10000, 0x7E028000
_ACCESS_MODE, _FILE_TYPE = 0o3, 0o170000


@cache
def _number(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def compile_filter(*, supervised: bool) -> bytes:
    """An allow-list, so a call newer than this code looks unimplemented.

    The judge rules on a supervised process's signals and new tasks. For a user of its own the
    kernel does.
    """
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if _number(name) >= 0:
                rules.add_rule(action, name, *conditions)

    def allow_if(name: str, argument: int, *values: int) -> None:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.EQ, value))

    def masked(argument: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    add(seccomp.ERRNO(errno.EACCES), _REFUSED)
    if supervised:
        add(seccomp.NOTIFY, " ".join([*_STARTS_TASK, *_SIGNALS]))
    else:
        add(seccomp.ALLOW, " ".join(["fork", "vfork", *_SIGNALS]))
        add(seccomp.ALLOW, "clone", masked(0, _CLONE_PARENT_OR_NAMESPACES, 0))
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in range(_ACCESS_MODE + 1):
            for emptying in (0, os.O_TRUNC):
                # Before its version 3, Landlock lets a file be emptied by an open that does not
                # ask to write. Mode 3 asks for neither reading nor writing, so it is never checked.
                is_checked = mode in (os.O_WRONLY, os.O_RDWR) or (mode, emptying) == (0, 0)
                action = seccomp.ALLOW if is_checked else seccomp.ERRNO(errno.EACCES)
                add(action, name, masked(flags, _ACCESS_MODE | os.O_TRUNC, mode | emptying))
    for name, mode in (("mknod", 1), ("mknodat", 2)):
        add(seccomp.ALLOW, name, masked(mode, _FILE_TYPE, stat.S_IFIFO))
    # asyncio needs a pair; a datagram pair could send to any socket on the machine.
    add(seccomp.ALLOW, "socketpair", masked(1, 0xF, socket.SOCK_STREAM))
    allow_if("ioctl", 1, *(getattr(termios, name) for name in _IOCTLS))
    allow_if("fcntl", 1, *(getattr(fcntl, f"F_{name}") for name in _FCNTLS))
    allow_if("prctl", 0, _PR_SET_NAME, _PR_GET_NAME)
    allow_if("prlimit64", 0, 0)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def install_filter(program: bytes, *, supervised: bool) -> list[int]:
    """Returns any descriptor on which the judge is asked, which the student must not keep."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    flags = _NEW_LISTENER if supervised else 0
    listener = libc.syscall(_number("seccomp"), _SET_MODE_FILTER, flags, header)
    if listener < 0 and ctypes.get_errno() == errno.EBUSY:
        raise OSError(_ALREADY_SUPERVISED)
    checked(listener)
    return [listener] if supervised else []


def rule_on_call(listener: int, group: int, has_room: Callable[[bool], bool]) -> None:
    """Allow one waiting call: a new task if there is room, a signal if it stays in the group."""
    request = bytearray(_NOTIFICATION.size)
    with suppress(FileNotFoundError):  # The caller has died.
        fcntl.ioctl(listener, _RECEIVE, request)
        ticket, _, _, call, _, _, first, *_ = _NOTIFICATION.unpack(request)
        if call in map(_number, _SIGNALS):
            refusal = _refuse_signal(ctypes.c_int(first).value, group)
        elif call == _number("clone") and first & _CLONE_PARENT_OR_NAMESPACES:
            refusal = errno.EPERM
        else:
            is_thread = call == _number("clone") and first & _CLONE_THREAD
            refusal = 0 if has_room(not is_thread) else errno.EAGAIN
        flags = 0 if refusal else _CONTINUE
        fcntl.ioctl(listener, _RESPOND, _RESPONSE.pack(ticket, 0, -refusal, flags))


def _refuse_signal(target: int, group: int) -> int:
    try:
        inside = target in (0, -group) or (target > 0 and os.getpgid(target) == group)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
