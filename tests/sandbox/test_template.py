"""The template's head start and warming change nothing that a student can see."""

import psutil
from kit import code_cell, insert_after

from psetkit.sandbox.host.early import early_template

LOOK = """
import os, sys
print(os.getppid(), 'wave' in sys.modules, 'plt' in dir(), os.environ['XDG_CACHE_HOME'])
"""


def look(kit):
    kit.submit("ada", insert_after(kit.solved(), "summary", code_cell(LOOK)))
    kit.psetkit("grade", "--force")
    (output,) = kit.autograded("ada")["cells"][-1]["outputs"]
    return output["text"].split()


def test_an_early_template_is_used_only_if_it_imported_the_right_modules(kit, monkeypatch):
    def children():
        return set(psutil.Process().children())

    monkeypatch.chdir(kit.root)
    kit.configure("c.PsetKit.preload = {'circles': 'import wave, matplotlib.pyplot'}")
    *_, cache = look(kit)
    assert not cache.startswith(str(kit.root))
    others = children()
    with early_template("circles"):
        (early,) = children() - others
        assert look(kit)[:3] == [str(early.pid), "True", "False"]
    kit.configure("c.PsetKit.preload = {}")
    with early_template("circles"):
        assert look(kit)[1] == "False"
    with early_template("circles"):
        (unused,) = children() - others
    assert not unused.is_running() and children() == others
