"""The students' own cells in plain Python, with none of psetkit's engine.

Run it in a course as `python floor.py ASSIGNMENT PRELOAD`, with one thread for each library. It
prints the CPU seconds of all submissions' code cells, each notebook in a fork of a warm process.
"""

import gc
import io
import json
import os
import resource
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path


def run_cells(notebook: dict) -> None:
    """Run what a student runs, less the visible checks, and draw each plot as a kernel would."""
    names = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] != "code" or "selfcheck.question(" in source:
            continue
        with redirect_stdout(io.StringIO()), suppress(Exception):
            exec(source, names)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                pyplot.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
            pyplot.close("all")


def main() -> None:
    assignment, preload = sys.argv[1:]
    paths = sorted(Path("submitted").glob(f"*/{assignment}/*.ipynb"))
    notebooks = [json.loads(path.read_bytes()) for path in paths]
    givens = notebooks[0]["metadata"].get("psetkit", {}).get("givens", {})
    exec(preload, {name: eval(literal) for name, literal in givens.items()})
    run_cells(notebooks[0])  # The first is the solution, which warms all that the others use.
    gc.freeze()
    for notebook in notebooks:
        if not os.fork():
            run_cells(notebook)
            os._exit(0)
        os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime)


if __name__ == "__main__":
    main()
