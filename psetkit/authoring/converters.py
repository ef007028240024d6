"""Settings of nbgrader's converters, whose loops psetkit replaces. None is ignored in silence."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from traitlets.utils.importstring import import_item

from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.course.settings import CONFIG_FILE

log = logging.getLogger("psetkit")
_HOOKS = ("pre_convert_hook", "post_convert_hook")
_UNSUPPORTED = {
    "Autograde": ("sanitize_preprocessors", "autograde_preprocessors", *_HOOKS),
    "GenerateFeedback": ("preprocessors", *_HOOKS),
    "GenerateSolution": ("preprocessors",),
}
_REPLACED_BY_LIMITS = ("Execute", "ExecutePreprocessor", "LimitOutput")


def refuse_unsupported(course: Course, converter: str) -> None:
    """Stop if the course gives this converter a step that psetkit would not take."""
    for key in _UNSUPPORTED[converter]:
        if found := _setting(course, converter, key):
            raise PsetError(
                f"{CONFIG_FILE} sets {found[0]}, but psetkit does this step itself and cannot run "
                f"it. Remove the setting. To keep it, remove c.{converter}.exporter_class and use "
                "nbgrader's own command."
            )
    for section in _REPLACED_BY_LIMITS if converter == "Autograde" else ():
        for key in course.config.get(section, {}):
            log.warning("c.%s.%s has no effect on grading, which follows c.Limits.", section, key)


@contextmanager
def with_hooks(course: Course, converter: str, assignment: str) -> Iterator[None]:
    """Call the converter's hooks before and after a step that reads the assignment's source."""

    def call(key: str) -> None:
        if not (found := _setting(course, converter, key)):
            return
        name, hook = found
        notebooks = sorted(map(str, course.source(assignment).glob("*.ipynb")))
        try:
            hook = import_item(hook) if isinstance(hook, str) else hook
            hook(assignment=assignment, student=".", notebooks=notebooks)
        except Exception as error:  # nbgrader carries on too.
            log.warning("%s failed: %r", name, error)

    call("pre_convert_hook")
    yield
    call("post_convert_hook")


def _setting(course: Course, converter: str, key: str) -> tuple[str, Any] | None:
    """A setting's full name and its value. Hooks may be set for every converter at once."""
    for section in (converter, "BaseConverter") if key in _HOOKS else (converter,):
        if (value := course.config.get(section, {}).get(key)) is not None:
            return f"c.{section}.{key}", value
    return None
