"""Ordinary ways with processes, temporary files and paths work in confinement."""

from pathlib import Path

import pytest
from kit import code_cell, insert_after

PRELUDE = """
import concurrent.futures as cf, glob, multiprocessing as mp, os, shutil, sqlite3, sys, tempfile
from pathlib import Path
import numpy as np, pandas as pd
def square(x): return x * x
"""
# Each is a cell whose last line must be true.
PARALLEL = {
    "all_cores_but_one": "mp.Pool(mp.cpu_count() - 1).map(square, [3]) == [9]",
    "all_but_two": "mp.Pool(len(os.sched_getaffinity(0)) - 2).map(square, [3]) == [9]",
    "forkserver": "mp.get_context('forkserver').Pool(2).map(square, [3]) == [9]",
    "spawn": "mp.set_start_method('spawn')\nmp.Pool().map(square, [3]) == [9]",
    "value": """
        total, row = mp.Value('i', 0), mp.Array('d', 2)
        def add(): total.value += 5; row[1] = 2
        p = mp.Process(target=add); p.start(); p.join()
        (total.value, row[:]) == (5, [0, 2])""",
    "queue": """
        q, done = mp.Queue(), mp.Event()
        mp.Process(target=lambda: (q.put(4), done.set())).start()
        done.wait() and q.get() == 4""",
    "manager": """
        def put(d, k): d[k] = square(k)
        with mp.Pool(2) as pool, mp.Manager() as manager:
            d = manager.dict()
            pool.starmap(put, [(d, 2), (d, 3)])
            kept = dict(d)
        kept == {2: 4, 3: 9}""",
    "shared_memory": """
        from multiprocessing.shared_memory import SharedMemory
        block = SharedMemory(create=True, size=8); block.buf[0] = 7
        again = SharedMemory(block.name); seen = again.buf[0]; block.unlink()
        seen == 7""",
    "futures": """
        with cf.ProcessPoolExecutor() as a, cf.ThreadPoolExecutor() as b:
            results = [*a.map(square, [2]), *b.map(square, [3])]
        results == [4, 9]""",
    "joblib": """
        import joblib
        with joblib.parallel_config(backend='loky'):
            results = joblib.Parallel(joblib.cpu_count() - 1)([joblib.delayed(square)(3)])
        results == joblib.Parallel(-1, backend='multiprocessing')([joblib.delayed(square)(3)])""",
    "file_functions_in_a_pool": "mp.Pool(1).map(os.listdir, ['data']) == [os.listdir('data')]",
}
TEMPORARY = {
    "numpy": "np.save('/tmp/psetkit-habit', [1, 2])\nnp.load('/tmp/psetkit-habit.npy').sum() == 3",
    "pandas": """
        os.makedirs('/tmp/out/more', exist_ok=True)
        frame = pd.DataFrame({'a': [1]})
        frame.to_csv('/tmp/out/more/a.csv'); frame.to_parquet('/tmp/out/a.parquet')
        back = pd.read_csv('/tmp/out/more/a.csv').a[0] + pd.read_parquet('/tmp/out/a.parquet').a[0]
        back == 2 and glob.glob('/tmp/out/*.parquet') == ['/tmp/out/a.parquet']""",
    "pathlib": """
        path = Path('/var/tmp/note.txt'); path.write_text('x')
        moved = path.resolve().rename('/var/tmp/moved.txt')
        shutil.copy2(moved, 'mine.txt'); moved.unlink()
        Path('mine.txt').read_text() == 'x' and not moved.exists()""",
    "tempfile": """
        with tempfile.TemporaryDirectory(dir='/tmp') as folder:
            Path(folder, 'a').write_text('x')
        Path(tempfile.gettempdir(), 'b').write_text('y')
        os.listdir('/tmp') == ['b']""",
    "sqlite": """
        sqlite3.connect('/tmp/a.db').execute('create table t (x)')
        os.path.getsize('/tmp/a.db') > 0""",
    "models": """
        import lightgbm, torch
        from torch.utils.data import DataLoader
        torch.save(next(iter(DataLoader([1, 2], batch_size=2, num_workers=2))), '/tmp/batch.pt')
        model = lightgbm.train({'verbose': -1}, lightgbm.Dataset(np.eye(3), [1, 2, 3]), 1)
        model.save_model('/tmp/model.txt')
        trees = lightgbm.Booster(model_file='/tmp/model.txt').num_trees()
        torch.load('/tmp/batch.pt').tolist() == [1, 2] and trees == 1""",
    "shell": "!echo 5 > /tmp/five.txt\nopen('/tmp/five.txt').read() == '5\\n'",
    "module": """
        Path('/tmp/helper.py').write_text('x = 1'); sys.path.append('/tmp')
        import helper
        helper.x == 1""",
    "missing": """
        try: open('/tmp/none.txt')
        except FileNotFoundError as error: name = error.filename
        name == '/tmp/none.txt'""",
    "nobody_elses": "os.listdir('/tmp') == []",
}
PATHS = {
    "case": "Data/Prices.csv",
    "backslash": r"data\prices.csv",
    "dot": r".\DATA\prices.CSV",
    "windows": r"C:\Users\x\data\prices.csv",
    "windows_slashes": "D:/My Course/data/prices.csv",
    "mac": "/Users/x/Desktop/week 1/data/prices.csv",
    "downloads": "/home/x/Downloads/prices.csv",
    "colab": "/content/drive/MyDrive/Prices.csv",
    "above": "../data/prices.csv",
}
READ_EVERY_WAY = """
[open(path).read(), Path(path).read_text(), Path(path).resolve().read_text()] == ['1\\n2\\n'] * 3 \\
    and len(pd.read_csv(path)) == 1 and np.loadtxt(path).sum() == np.genfromtxt(path).sum() == 3 \\
    and os.path.isfile(path) and Path(path).exists() and os.path.getsize(path) == 4"""
MENDED = {name: f"path = {path!r}{READ_EVERY_WAY}" for name, path in PATHS.items()} | {
    "home": "len(pd.read_csv('~/Downloads/prices.csv')) == 1",
    "escape": "open('data\\returns.csv').read() == 'r'",
    "folder": "len(glob.glob('Data\\\\*.csv')) == len(os.listdir('/Users/x/week1/data')) == 3",
    "writing": "open('Data/new.txt', 'w').close()\nos.path.exists('data/new.txt')",
}
UNMENDED = {
    "right": "len(pd.read_csv('data/prices.csv')) == 1",
    "another_folder": "not os.path.exists('cleaned/prices.csv')",
    "another_name": "not os.path.exists('/Users/x/data/price.csv')",
    "two_matches": "not os.path.exists('/Users/x/twin.csv')",
    "own_copy": "open(shutil.copy('data/prices.csv', tempfile.mkdtemp())).read() == '1\\n2\\n'",
    "never_overwritten": """
        try: open('/Users/x/cleaned/prices.csv', 'w')
        except OSError: pass
        os.path.getsize('data/prices.csv') == 4""",
    "shared": "open(f'{shared}/big.txt').read() == open('../../market/big.txt').read() == 'big'",
}
CELLS = PARALLEL | TEMPORARY | MENDED | UNMENDED


@pytest.fixture(scope="module")
def graded(released_starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    kit = released_starter.copy(folder / "course")
    supplied = {"data/prices.csv": "1\n2\n", "data/returns.csv": "r"}
    supplied |= {"data/twin.csv": "1", "old/twin.csv": "2"}
    files = {kit.root / "release/circles" / name: text for name, text in supplied.items()}
    for path, text in (files | {folder / "market/big.txt": "big"}).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    kit.configure('c.PsetKit.shared_folders = ["../market"]')
    kit.configure('c.PsetKit.preload = {"circles": "import pandas"}')
    for student, source in CELLS.items():
        prelude = code_cell(f"{PRELUDE}shared = {str(folder / 'market')!r}")
        cell = code_cell(source.replace("\n        ", "\n"))
        kit.submit(student, insert_after(kit.solved(), "summary", prelude, cell))
    kit.psetkit("grade")
    return kit


@pytest.mark.parametrize("student", CELLS)
def test_the_habit_works(graded, student):
    last = graded.autograded(student)["cells"][-1]["outputs"][-1]
    assert last.get("data", {}).get("text/plain") in ("True", "np.True_"), last
    assert graded.result(student).automatic_score == 8


def test_the_machines_own_tmp_is_untouched(graded):
    assert not Path("/tmp/psetkit-habit.npy").exists()


def test_only_a_mended_path_leaves_a_note(graded):
    def notes(student):
        return [note for note in graded.result(student).notebooks[0].repairs if "path" in note]

    assert {student for student in CELLS if notes(student)} == set(MENDED)
    assert notes("case") == [
        "The path `Data/Prices.csv` does not exist on the grader, so `data/prices.csv` was used."
    ]


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        (".", "holds the course"),
        ("..", "holds the course"),
        ("link", "holds the course"),
        ("~", "Every student could read it"),
        ("grader_tests", "Every student could read it"),
        ("source/circles", "That is private"),
        ("submitted/ada", "That is private"),
        ("/proc/self", "That is private"),
        ("nowhere", "there is no folder"),
    ],
)
def test_a_shared_folder_must_hold_nothing_private(kit, folder, words):
    (kit.root / "link").symlink_to(kit.root)
    kit.submit("ada", kit.solved())
    kit.configure(f"c.PsetKit.shared_folders = [{folder!r}]")
    assert words in kit.psetkit("grade", ok=False).err
