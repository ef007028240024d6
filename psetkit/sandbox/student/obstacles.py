"""Telling what confinement or a limit did to student code from the code's own errors."""

import errno
import socket
from pathlib import PurePath

_DENIED = "access was denied"
_NO_NETWORK = "there is no network"
_TOO_MANY_TASKS = "too many processes or threads were running"
_BY_ERRNO = {
    errno.EACCES: _DENIED,
    errno.EPERM: _DENIED,
    errno.EROFS: _DENIED,
    errno.EXDEV: "a file could not be moved between folders",
    errno.EAGAIN: _TOO_MANY_TASKS,
    errno.EFBIG: "a file passed the limit on size",
    errno.ENOSPC: "the disk was full",
    errno.EDQUOT: "the disk was full",
    errno.EMFILE: "too many files were open",
    errno.ENOMEM: "memory ran out",
    errno.ENOSYS: "a system call is not allowed",
    errno.ENOTSUP: "a system call is not allowed",
}
# Libraries written in C or C++ pass on the system's words without its number.
_BY_WORDS = {
    "Permission denied": _DENIED,
    "attempt to write a readonly database": _DENIED,
    "can't start new thread": _TOO_MANY_TASKS,
    "File too large": _BY_ERRNO[errno.EFBIG],
    "can't allocate memory": _BY_ERRNO[errno.ENOMEM],
    "failed to map segment": _BY_ERRNO[errno.ENOMEM],
    "Function not implemented": _BY_ERRNO[errno.ENOSYS],
}
# Libraries look in these for optional settings, and manage without them.
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr", "/var")
_MOST_KEPT = 5
_denials: list[str] = []


def obstacle(error: BaseException) -> str:
    """What stood in the way of the code that raised this, or nothing if the error is its own."""
    seen = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        if found := _describe(link):
            return found
        seen.add(id(link))
        link = link.__cause__ or link.__context__
    return ""


def note_denial(error: PermissionError) -> None:
    """Remember a denied file, since the student's code may catch the error and hide it."""
    path = PurePath(str(error.filename))
    if len(_denials) < _MOST_KEPT and not any(map(path.is_relative_to, _SYSTEM_FOLDERS)):
        _denials.append(_describe(error))


def take_obstacles() -> list[str]:
    """The denials of files since the last call, whether or not they ended in an error."""
    taken = list(dict.fromkeys(_denials))
    _denials.clear()
    return taken


def _describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return _BY_ERRNO[errno.ENOMEM]
    if isinstance(error, socket.gaierror | socket.herror):
        return _NO_NETWORK
    if isinstance(error, OSError) and error.errno in _BY_ERRNO:
        where = f" ({str(error.filename)[:200]})" if error.filename else ""
        return _BY_ERRNO[error.errno] + where
    texts = [argument for argument in error.args if isinstance(argument, str)]
    return next((told for words, told in _BY_WORDS.items() for text in texts if words in text), "")
