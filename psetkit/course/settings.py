"""What `nbgrader_config.py` can say to psetkit, as `c.PsetKit.…` and `c.Limits.…`."""

from collections.abc import Collection, Mapping

import msgspec
from traitlets import Bool, Dict, Int, List, Unicode
from traitlets.config import Config, Configurable

from psetkit.base.errors import PsetError
from psetkit.base.text import closest, did_you_mean
from psetkit.model.limits import Limits

CONFIG_FILE = "nbgrader_config.py"


class PsetKit(Configurable):
    """Settings of the course as a whole."""

    edition = Int(None, allow_none=True, min=0, help="Seed of the edition.").tag(config=True)
    preload = Dict(Unicode(), help="By assignment, code that runs once a run.").tag(config=True)
    slow_imports = Dict(List(Unicode()), help="By assignment, for answers.").tag(config=True)
    jobs = Int(0, min=0, help="Submissions graded at once; 0 uses every core.").tag(config=True)
    unconfined = Bool(False, help="Run student code with the TA's permissions.").tag(config=True)
    shared_folders = List(Unicode(), help="Data that student code may read.").tag(config=True)
    leave_out = Dict(List(Unicode()), help="By assignment, questions to drop.").tag(config=True)
    handout_packages = List(Unicode(), help="Packages copied into a handout.").tag(config=True)
    handout_requirements = List(Unicode(), help="What students must install.").tag(config=True)


def refuse_unknown_keys(config: Config, sections: Mapping[str, Collection[str]]) -> None:
    """Stop at a misspelt setting. traitlets would only warn, and the grades would be wrong."""
    for section, values in config.items():
        if section in sections:
            for name in sorted(set(values) - set(sections[section])):
                hint = did_you_mean(name, sections[section])
                raise PsetError(f"{CONFIG_FILE}: c.{section} has no {name}. {hint}")
        elif meant := closest(section, sections, likeness=0.85):
            raise PsetError(f"{CONFIG_FILE}: there is no c.{section}. Did you mean {meant}?")


def read_limits(config: Config) -> Limits:
    """`c.Limits`, whose values are text when they come from nbgrader's command line."""
    values = {name: str(value) for name, value in config.get("Limits", {}).items()}
    try:
        return msgspec.convert(values, Limits, strict=False)
    except msgspec.ValidationError as error:
        raise PsetError(f"{CONFIG_FILE}: {str(error).replace('$.', 'c.Limits.')}") from None
