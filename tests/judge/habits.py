"""Harmless habits: each changes a solved notebook as a student might, and spoils no answer."""

import ast
import copy
import re
import textwrap

from kit import code_cell, text_cell

from psetkit.model.code import as_python, statements
from psetkit.model.notebook import grading, is_code

HABITS = {}

# Each goes into a cell of its own, or at the top of an answer.
ASIDES = {
    "unused_missing_import": "import seaborn_extras as sns\nsns.set_theme()\nimport numpy as np",
    "several_imports": "import os, yfinance_like as yf, sys",
    "colab_drive": "from google.colab import drive\ndrive.mount('/content/drive')",
    "installs": "!pip install -q --no-index nothing-at-all",
    "widget_backend": "%matplotlib widget\n%config InlineBackend.figure_format = 'retina'",
    "extensions": "%load_ext autoreload\n%autoreload 2\n%load_ext nb_black",
    "shell_listing": "files = !ls\nif files:\n    %time len(files)",
    "asks_for_help": "len?",
    "hides_warnings": "import warnings\nwarnings.filterwarnings('ignore')",
    "print_options": "import pandas as pd\npd.set_option('display.precision', 2)\n"
    "np.set_printoptions(precision=2, suppress=True)",
    "old_plot_style": "plt.style.use('seaborn')",
    "saves_a_plot": "plt.plot([1, 2])\nplt.savefig('/tmp/plot.png', dpi=20)\nplt.close()",
    "goes_to_a_laptop_folder": "import os\nos.chdir('C:/Users/me/ps1')",
    "reads_a_laptop_file": "notes = open('/Users/me/notes.txt').read()",
    "writes_a_log": "import logging\nlogging.basicConfig(filename='run.log')\nlogging.error('x')",
    "writes_to_stderr": "import sys\nprint('working', file=sys.stderr)",
    "temporary_file": "import tempfile\nwith tempfile.TemporaryFile() as t:\n    t.write(b'1')",
    "process_pool": "import multiprocessing as mp\n"
    "with mp.Pool(max(mp.cpu_count() - 1, 1)) as pool:\n    pool.map(abs, [1, -2])",
    "progress_bar": "from tqdm.notebook import tqdm as bar\nfor _ in bar(range(3)):\n    pass",
    "scratch_error": "print(not_defined_any_more)",
    "scratch_syntax": "x = 1\ntry this later",
    "failing_assert": "assert 0.1 + 0.2 == 0.3",
    "pauses": "input('Press enter')",
    "exits": "import sys\nsys.exit(0)",
    "seeds": "import random\nrandom.seed(42)\nnp.random.seed(42)",
    "shadows_builtins": "id, type, vars = 1, 'ridge', []",
    "star_import": "from math import *",
    "asks_for_a_gpu": "import torch\nprobe = torch.zeros(1).cuda()",
    "awaits": "import asyncio\nawait asyncio.sleep(0)",
    "clears_output": "from IPython.display import clear_output, HTML\nclear_output()\nHTML('<b>')",
}
# A number as a student might leave it. `{}` stands for its name.
NUMBER_FORMS = {
    "numpy_scalar": "np.float32({})",
    "array_of_one": "np.array([{}])",
    "rounded": "float('%.4g' % {})",
    "formatted": "'%.5g' % {}",
}


def habit(change):
    HABITS[change.__name__] = change
    return change


def code_answers(cells, pattern=""):
    answers = [cell for cell in cells if is_code(cell) and grading(cell).get("solution")]
    return [cell for cell in answers if re.search(pattern, cell["source"], re.MULTILINE)]


def plain_answer(cells, rng, pattern=""):
    """An answer that no habit has yet wrapped in a magic or broken, or else a spare cell."""
    found = code_answers(cells, pattern)
    plain = [c for c in found if statements(c["source"]) and as_python(c["source"]) == c["source"]]
    return rng.choice(plain) if plain else code_cell("")


def add_beside(cells, cell, added, offset):
    if any(cell is other for other in cells):
        cells.insert(next(n for n, other in enumerate(cells) if other is cell) + offset, added)


def aside(source):
    def change(cells, rng):
        answer = plain_answer(cells, rng)
        if rng.random() < 0.5:
            answer["source"] = f"{source}\n{answer['source']}"
        else:
            add_beside(cells, answer, code_cell(source), rng.choice([0, 1]))

    return change


def number_form(form):
    def change(cells, rng):
        answer = plain_answer(cells, rng, r"\A\w+ = .*\b[A-Z_]{3,}\b")
        later = "".join(c["source"] for c in cells if is_code(c) and c is not answer)
        for name in re.findall(r"^([a-z_0-9]+) = ", answer["source"], re.MULTILINE)[-1:]:
            if not re.search(rf"(?<![\"'])\b{name}\b(?![\"'])", later):
                convert = f"{name} = {form.format(name)}"
                answer["source"] += f"\nif isinstance({name}, float):\n    {convert}"

    return change


HABITS |= {name: aside(source) for name, source in ASIDES.items()}
HABITS |= {name: number_form(form) for name, form in NUMBER_FORMS.items()}


@habit
def times_a_cell(cells, rng):
    answer = plain_answer(cells, rng)
    answer["source"] = f"{rng.choice(['%%time', '%%capture'])}\n{answer['source']}"


@habit
def indents_a_whole_cell(cells, rng):
    answer = plain_answer(cells, rng)
    answer["source"] = textwrap.indent(answer["source"], "  ")


@habit
def uses_tabs(cells, rng):
    answer = plain_answer(cells, rng, "^def ")
    answer["source"] = re.sub(r"(?m)^( {4})+", lambda m: "\t" * (len(m[0]) // 4), answer["source"])


@habit
def prints_in_a_function(cells, rng):
    answer = plain_answer(cells, rng, "^def ")
    answer["source"] = re.sub(
        r"(?m)^(\s+)return ", r"\1print(locals().keys())\n\1return ", answer["source"]
    )


@habit
def leaves_the_stub_below(cells, rng):
    answer = plain_answer(cells, rng, r"\A\w+ = ")
    answer["source"] += "".join(f"\n{n} = ..." for n in re.findall(r"\A(\w+) =", answer["source"]))


@habit
def answers_in_a_new_cell(cells, rng):
    answer = plain_answer(cells, rng)
    add_beside(cells, answer, code_cell(answer["source"]), rng.choice([0, 1]))
    answer["source"] = ""


@habit
def keeps_helpers_at_the_end(cells, rng):
    answer = plain_answer(cells, rng, "^def ")
    for function in statements(answer["source"])[-1:]:
        if isinstance(function, ast.FunctionDef):
            helper = f"my_{function.name}"
            cells.append(
                code_cell(answer["source"].replace(f"def {function.name}", f"def {helper}"))
            )
            answer["source"] = f"def {function.name}(*args):\n    return {helper}(*args)"


@habit
def writes_letters_otherwise(cells, rng):
    answer, form = plain_answer(cells, rng, r'= "[A-E]"'), rng.choice(["({})", "{}.", " {} "])
    answer["source"] = re.sub(
        r'= "([A-E])"', lambda m: f"= {form.format(m[1].lower())!r}", answer["source"]
    )


@habit
def writes_latex_in_plain_quotes(cells, rng):
    for answer in code_answers(cells, r'"rho\*\*2"'):
        answer["source"] = answer["source"].replace('"rho**2"', r'"\rho^2"')


@habit
def copies_a_cell(cells, rng):
    cell = rng.choice(cells)
    add_beside(cells, cell, copy.deepcopy(cell), 1)


@habit
def deletes_a_check(cells, rng):
    checks = [cell for cell in cells if is_code(cell) and grading(cell).get("grade")]
    cells.remove(rng.choice(checks))


@habit
def takes_notes(cells, rng):
    add_beside(cells, plain_answer(cells, rng), text_cell("Ask about this in office hours."), 0)


@habit
def saves_on_windows(cells, rng):
    answer = plain_answer(cells, rng)
    answer["source"] = answer["source"].replace("\n", "\r\n")


def needs_a_missing_package(cells, rng):
    """No mistake either, but it does cost points, so it must be flagged."""
    answer = plain_answer(cells, rng, r"\A\w+ = ")
    name = answer["source"].partition(" ")[0]
    answer["source"] += f"\nfrom uncertainties_like import exact\n{name} = 0\n{name} = exact()"
