"""The course's one configuration file, read by both nbgrader and psetkit."""

from pathlib import Path

from psetkit.authoring.copied_cells import validate_copied_cells

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "finml"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)

# Plain nbgrader commands and the Formgrader's buttons go through psetkit's steps.
c.GenerateAssignment.exporter_class = "psetkit.handover.Handover"
c.Autograde.exporter_class = "psetkit.handover.Handover"
c.GenerateFeedback.exporter_class = "psetkit.handover.Handover"
c.GenerateSolution.exporter_class = "psetkit.handover.Handover"
c.ExportApp.plugin_class = "psetkit.export.plugin.SafeExport"
c.ExchangeFactory.collect = "psetkit.collect.exchange.CollectWithoutLinks"  # default exchange only
validate_copied_cells()

# None keeps the chapter's givens. Any whole number makes a new edition at the next release.
c.PsetKit.edition = None

# By assignment, questions to drop, such as {"ps1": ["1.8"]}.
c.PsetKit.leave_out = {}

# Run once before students are forked, with the edition's givens as variables. Students inherit
# its imports and caches, so it must hold no key. `disk_cache` keeps the fits for the next run.
WARM_UP = """
import mlsynth
from mlsynth import figures, ml_why, monitoring
"""
PS1_FITS = """
with mlsynth.disk_cache():
    ml_why.strong_signal(snr=0.0101 / 0.9899, seed=TASK_SEED)
"""
WEEKEND1_FITS = """
with mlsynth.disk_cache():
    ml_why.table(seed=SEED), ml_why.raw_vs_demeaned(seed=SEED)
    ml_why.learning_curve(seed=SEED, windows=WINDOWS)
    ml_why.bias_variance(seed=SEED), ml_why.ageing(seed=SEED), monitoring.track_records(seed=SEED)
"""
c.PsetKit.preload = {
    "ps1": WARM_UP + PS1_FITS,
    "weekend1": WARM_UP + WEEKEND1_FITS,
    "project1": WARM_UP,
}

# Libraries that answers import. They are loaded once, unless no cell that is run needs them.
MODEL_LIBRARIES = ["lightgbm", "sklearn.linear_model", "torch"]
c.PsetKit.slow_imports = {"ps1": MODEL_LIBRARIES, "project1": MODEL_LIBRARIES}

# What one notebook may use, far above honest work. Waiting for a busy machine is not counted.
c.Limits.cell_seconds = 60
c.Limits.call_seconds = 30
c.Limits.notebook_seconds = 900
c.Limits.memory_mb = 4096
c.Limits.processes = 128
c.Limits.file_mb = 256
c.Limits.disk_mb = 1024
c.Limits.output_kb = 100
c.Limits.notebook_output_mb = 10

INTEL_MAC = "sys_platform == 'darwin' and platform_machine == 'x86_64'"
OTHER_MACHINES = "sys_platform != 'darwin' or platform_machine != 'x86_64'"
c.PsetKit.handout_packages = ["mlsynth"]
c.PsetKit.handout_requirements = [
    "lightgbm>=4.5",
    "matplotlib>=3.9",
    "# An Intel Mac stops at torch 2.2.2, which needs NumPy 1 and Python 3.12 or earlier.",
    f"numpy>=1.26,<2; {INTEL_MAC}",
    f"numpy>=2; {OTHER_MACHINES}",
    "pandas>=2.2",
    "scikit-learn>=1.5",
    "threadpoolctl>=3.5",
    "# On Linux, install torch first from https://download.pytorch.org/whl/cpu to skip CUDA.",
    f"torch==2.2.2; {INTEL_MAC}",
    f"torch>=2.4; {OTHER_MACHINES}",
    "tqdm>=4.66",
]

# Late work is shown, and costs nothing until percent_per_day is set. See docs/lms.md.
c.LatePolicy.timezone = ""  # such as "America/New_York"
c.LatePolicy.due = {}  # such as {"ps1": "2027-01-15 23:59"}
c.LatePolicy.extensions = {}  # days or a date: {"ps1": {"alee": 2, "bkim": "2027-01-20"}}
c.LatePolicy.percent_per_day = 0
