"""Work that the template does once, so that no student's process has to do it again."""

import importlib
import sys
from contextlib import suppress

from psetkit.model.edition import Edition
from psetkit.sandbox.student.shell import Shell

# By library, a cell that loads what its first use would. None draws a random number.
_FIRST_USES = {
    "numpy": "import numpy.random",
    # The backend, the fonts and the PNG writer.
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
plt.subplots()[1].set_title("a")
""",
    "pandas": """
import pandas as pd
table = pd.DataFrame({"a": [0.5]}).sort_index().map(str)
repr(table), table.to_html()
""",
    "sklearn.linear_model": """
from sklearn.linear_model import Ridge
Ridge().fit([[0], [1]], [0, 1]).predict([[0]])
""",
    # An optimiser imports some 800 modules, which takes longer than grading most notebooks.
    "torch": """
import torch
weight = torch.zeros(1, requires_grad=True)
weight.grad = torch.zeros(1)
torch.optim.Adam([weight]).step()
""",
}


def import_all(modules: list[str]) -> None:
    """Import those that can be. The others may be files in the assignment's own folder."""
    for module in modules:
        with suppress(Exception):
            importlib.import_module(module)


def run_preload(preload: str, givens: dict[str, str]) -> str:
    """Returns what went wrong in the course's preload, which costs only speed."""
    try:
        exec(preload, Edition(givens).values())
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def use_libraries(shell: Shell) -> None:
    """Use each loaded library once. No name is left in the notebook's namespace."""
    for library, source in _FIRST_USES.items():
        if library in sys.modules:
            shell.run_cell(f"exec({source!r}, {{}})")
    shell.outputs.clear()
