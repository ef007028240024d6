"""What `nbgrader_config.py` can say to psetkit, as `c.PsetKit.…` and `c.Limits.…`."""

from traitlets import Bool, Dict, Float, Int, List, Unicode
from traitlets.config import Configurable


class PsetKit(Configurable):
    """Settings of the course as a whole."""

    edition = Int(None, allow_none=True, min=0, help="Seed of the edition.").tag(config=True)
    preload = Dict(Unicode(), help="By assignment, code that runs once a run.").tag(config=True)
    jobs = Int(0, min=0, help="Submissions graded at once; 0 uses every core.").tag(config=True)
    unconfined = Bool(False, help="Run student code with the TA's permissions.").tag(config=True)
    handout_packages = List(Unicode(), help="Packages copied into a handout.").tag(config=True)
    handout_requirements = List(Unicode(), help="What students must install.").tag(config=True)


class Limits(Configurable):
    """What one notebook may use. Time spent waiting for a busy machine is not counted."""

    cell_seconds = Float(60, min=0.1).tag(config=True)
    call_seconds = Float(30, min=0.1).tag(config=True)
    notebook_seconds = Float(900, min=0.1).tag(config=True)
    memory_mb = Int(4096, min=64).tag(config=True)
    processes = Int(128, min=1, help="Processes and threads together.").tag(config=True)
    file_mb = Int(256, min=1).tag(config=True)
    disk_mb = Int(1024, min=1).tag(config=True)
    output_kb = Int(100, min=1, help="Text kept from one cell.").tag(config=True)
    notebook_output_mb = Int(10, min=1, help="Output kept in all, with plots.").tag(config=True)
