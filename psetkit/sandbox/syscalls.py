"""The seccomp filter: it closes what Landlock leaves open, and asks the judge about the rest."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress

import pyseccomp as seccomp

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    copy_file_range open openat creat close close_range dup dup2 dup3 pipe pipe2 flock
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

# From <linux/seccomp.h>, <linux/prctl.h> and <linux/sched.h>.
_SET_MODE_FILTER, _NEW_LISTENER, _CONTINUE = 1, 8, 1
_RECEIVE, _NOTIFICATION = 0xC0502100, struct.Struct("QIIiIQ6Q")
_RESPOND, _RESPONSE = 0xC0182101, struct.Struct("QqiI")
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_CLONE_PARENT_OR_NAMESPACES = 0x7E028000

libc = ctypes.CDLL(None, use_errno=True)


def _number(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def compile_filter() -> bytes:
    """An allow-list, so a call newer than this code looks unimplemented."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if _number(name) >= 0:
                rules.add_rule(action, name, *conditions)

    def allow_if(name: str, argument: int, *values: int) -> None:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.EQ, value))

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED)
    add(seccomp.ERRNO(errno.EACCES), _REFUSED)
    add(seccomp.NOTIFY, " ".join([*_STARTS_TASK, *_SIGNALS]))
    # asyncio needs a pair; a datagram pair could send to any socket on the machine.
    add(seccomp.ALLOW, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow_if("ioctl", 1, *(getattr(termios, name) for name in _IOCTLS))
    allow_if("fcntl", 1, *(getattr(fcntl, f"F_{name}") for name in _FCNTLS))
    allow_if("prctl", 0, _PR_SET_NAME, _PR_GET_NAME)
    allow_if("prlimit64", 0, 0)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def install_filter(program: bytes) -> int:
    """Returns the descriptor on which the judge is asked, which the student must not keep."""
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    return checked(libc.syscall(_number("seccomp"), _SET_MODE_FILTER, _NEW_LISTENER, header))


def rule_on_call(listener: int, group: int, has_room: Callable[[], bool]) -> None:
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
            refusal = 0 if has_room() else errno.EAGAIN
        fcntl.ioctl(
            listener, _RESPOND, _RESPONSE.pack(ticket, 0, -refusal, _CONTINUE * (not refusal))
        )


def _refuse_signal(target: int, group: int) -> int:
    try:
        inside = target in (0, -group) or (target > 0 and os.getpgid(target) == group)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
