"""How fast `mlsynth` is. Every run starts in a new interpreter, so nothing is warm.

python -m benchmarks.library
"""

import subprocess
import sys
import tracemalloc
from statistics import median

REPEATS = 3
EVERY_EXPERIMENT = """
from mlsynth import ml_why
ml_why.table()
ml_why.monthly_r2()
ml_why.raw_vs_demeaned()
ml_why.learning_curve()
ml_why.ageing()
ml_why.bias_variance()
"""
STOPWATCH = """
import time
{setup}
start = time.perf_counter(), time.process_time()
{code}
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


def seconds(code: str, setup: str = "") -> tuple[float, float]:
    """The median wall and CPU time."""
    command = [sys.executable, "-c", STOPWATCH.format(setup=setup, code=code)]
    runs = [subprocess.run(command, capture_output=True, check=True) for _ in range(REPEATS)]
    walls, cpus = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    return median(walls), median(cpus)


def peak_megabytes(n_stocks: int) -> float:
    from mlsynth import make_panel

    tracemalloc.start()
    make_panel(n_stocks=n_stocks)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    """Print the timings as a Markdown table."""
    print("| Work | Wall | CPU | Target |\n|---|---|---|---|")

    def row(work: str, target: str, code: str, setup: str = "") -> tuple[float, float]:
        wall, cpu = seconds(code, setup)
        print(f"| {work} | {wall:.2f} s | {cpu:.2f} s | {target} |", flush=True)
        return wall, cpu

    row("`import mlsynth`", "under 0.3 s", "import mlsynth")
    small = row("A default panel", "under 0.3 s", "mlsynth.make_panel()", "import mlsynth")
    large = seconds("mlsynth.make_panel(n_stocks=5000)", "import mlsynth")
    wall, cpu = (ten / one for ten, one in zip(large, small, strict=True))
    memory = peak_megabytes(5000) / peak_megabytes(500)
    work = f"Ten times the stocks ({memory:.1f}× the peak memory)"
    print(f"| {work} | {wall:.1f}× | {cpu:.1f}× | about 10× |", flush=True)
    row("Every experiment, from cold, with imports", "under 12 s", EVERY_EXPERIMENT)


if __name__ == "__main__":
    main()
