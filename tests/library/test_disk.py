"""The cache on disk."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mlsynth
from mlsynth import disk, disk_cache


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def kept(key, value):
    """What the cache gives for `key`, when computing would give `value`."""
    return disk.cached(key, lambda: np.array([value])).item()


def test_a_second_process_gets_the_same_scores_without_fitting():
    code = (
        "import sys, mlsynth; from mlsynth import ml_why\n"
        "with mlsynth.disk_cache(): print(ml_why.strong_signal(n_samples=1000).values.tolist())\n"
        "print('torch' in sys.modules or 'lightgbm' in sys.modules)"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], text=True).splitlines() for _ in "12"
    )
    assert first[0] == second[0]
    assert (first[1], second[1]) == ("True", "False")


def test_the_disk_is_left_alone_outside_the_block(home):
    assert kept("a", 1) == 1
    assert not home.exists()
    with disk_cache():
        assert [kept("a", 2), kept("a", 3), kept("b", 4)] == [2, 2, 4]
    assert kept("a", 5) == 5


def test_a_change_of_source_or_library_discards_the_results(home, tmp_path):
    shutil.copytree(Path(mlsynth.__file__).parent, tmp_path / "mlsynth")

    def run(value):
        code = (
            "import numpy; from mlsynth import disk\n"
            f"with disk.disk_cache(): print(disk.cached(0, lambda: numpy.array({value})))"
        )
        return int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))

    assert [run(1), run(2)] == [1, 1]
    with (tmp_path / "mlsynth/models.py").open("a") as source:
        source.write("# edited\n")
    assert run(3) == 3
    (tmp_path / "lightgbm-99.dist-info").mkdir()
    (tmp_path / "lightgbm-99.dist-info/METADATA").write_text("Name: lightgbm\nVersion: 99\n")
    assert run(4) == 4
    assert len(list((home / "mlsynth").iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:100]),
        lambda path: path.write_bytes(
            path.read_bytes().replace(np.float64(1.5).tobytes(), np.float64(9).tobytes())
        ),
        lambda path: np.savez(path, array=np.array([{"pickled": 1}])),
    ],
    ids=["empty", "cut short", "altered", "a pickle"],
)
def test_a_damaged_result_is_computed_again(home, damage):
    with disk_cache():
        kept("a", 1.5)
        (path,) = home.rglob("*.npz")
        damage(path)
        assert [kept("a", 2), kept("a", 3)] == [2, 2]


def test_a_cache_that_cannot_be_written_costs_only_time(home):
    home.write_text("a file where the folder should be")
    with disk_cache():
        assert [kept("a", 1), kept("a", 2)] == [1, 2]
