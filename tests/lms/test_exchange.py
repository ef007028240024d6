import json
import shutil

import pytest
from kit import Kit
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from traitlets.config import Config

from psetkit.collect import exchange as collecting


def test_nbgraders_own_exchange_from_release_to_feedback(desk, tmp_path):
    teacher, student = desk.kit, Kit(tmp_path / "home", "circles")
    student.root.mkdir()
    exchange = tmp_path / "exchange"
    exchange.mkdir()
    for kit in (teacher, student):
        kit.configure(
            "c.CourseDirectory.course_id = 'course'",
            f"c.Exchange.root = {str(exchange)!r}",
            f"c.Exchange.cache = {str(tmp_path / 'cache')!r}",
        )

    teacher.nbgrader("release_assignment", "circles")
    student.nbgrader("fetch_assignment", "circles")
    notebook = student.root / "circles" / desk.notebook_name
    assert "Success" not in student.nbgrader("validate", notebook).out
    notebook.write_text(json.dumps(teacher.solved()))
    assert "Success" in student.nbgrader("validate", notebook).out
    student.nbgrader("submit", "circles")
    (handed_in,) = exchange.glob("course/inbound/*")
    (handed_in / "linked.ipynb").symlink_to(teacher.path("source"))
    teacher.nbgrader("collect", "circles")
    assert not list(teacher.root.glob("submitted/*/circles/linked.ipynb"))
    teacher.nbgrader("autograde", "circles")
    (login,) = desk.submitted()
    desk.mark(login, 1.5)
    teacher.nbgrader("generate_feedback", "circles")
    teacher.nbgrader("release_feedback", "circles")
    student.nbgrader("fetch_feedback", "circles")

    (page,) = student.root.glob("circles/feedback/*/*.html")
    assert "9.5" in page.read_text()
    teacher.psetkit("export")
    row = desk.exported()[login]
    assert (row["status"], row["total"]) == ("graded", "9.5")
    assert desk.submitted()[login]["timestamp.txt"].startswith(row["submitted"][:19])


def test_one_oversized_submission_keeps_its_notebook_and_stops_nobody(desk, tmp_path):
    desk.kit.configure(
        "c.CourseDirectory.course_id = 'course'",
        "c.CourseDirectory.max_dir_size = 10",
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
    )
    for login, size in (("large", 9_000), ("small", 10)):
        folder = tmp_path / f"exchange/course/inbound/{login}+circles+2027-01-01 10:00:00 UTC"
        folder.mkdir(parents=True)
        (folder / "data.csv").write_text("0" * size)
        (folder / "work.ipynb").write_text("0" * 2_000)

    assert "data.csv is not collected" in desk.kit.nbgrader("collect", "circles").err
    collected = {login: set(files) for login, files in desk.submitted().items()}
    assert collected == {"large": {"work.ipynb"}, "small": {"data.csv", "work.ipynb"}}


@pytest.mark.parametrize("swapped", ["work", "work/inner", "work/inner/a.ipynb"])
def test_a_link_made_during_collection_is_not_followed(tmp_path, monkeypatch, swapped):
    for owner in ("student", "teacher"):
        (tmp_path / owner / "work/inner").mkdir(parents=True)
        (tmp_path / owner / "work/inner/a.ipynb").write_text(owner)
    listing = collecting.regular_files

    def list_then_swap(folder):
        files = listing(folder)
        shutil.move(tmp_path / "student" / swapped, tmp_path / "moved")
        (tmp_path / "student" / swapped).symlink_to(tmp_path / "teacher" / swapped)
        return files

    monkeypatch.setattr(collecting, "regular_files", list_then_swap)
    collector = collecting.CollectWithoutLinks(coursedir=CourseDirectory())
    collector.do_copy(str(tmp_path / "student/work"), str(tmp_path / "collected"))
    assert list((tmp_path / "collected").iterdir()) == []


SITE = """
from nbgrader.exchange import abc, default

class Submit(abc.ExchangeSubmit): ...

class Remote(abc.ExchangeCollect):
    def init_src(self): ...
    def init_dest(self): ...
    def copy_files(self): ...

class Folders(default.ExchangeCollect): ...
"""


@pytest.mark.parametrize("name", ["Remote", "Folders", None])
def test_a_sites_own_exchange_collects(tmp_path, monkeypatch, name):
    (tmp_path / "site_exchange.py").write_text(SITE)
    setting = f"c.ExchangeFactory.collect = 'site_exchange.{name}'" if name else ""
    (tmp_path / "nbgrader_config.py").write_text(setting)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    classes = {"collect": collecting.CollectWithoutLinks, "submit": "site_exchange.Submit"}
    factory = ExchangeFactory(config=Config({"ExchangeFactory": classes}))
    if not name:
        with pytest.raises(ExchangeError, match=r"set c\.ExchangeFactory\.collect to that"):
            factory.Collect(coursedir=CourseDirectory()).start()
        return
    collector = factory.Collect(coursedir=CourseDirectory(course_id="ours"))
    assert (type(collector).__name__, collector.coursedir.course_id) == (name, "ours")
    assert isinstance(collector, collecting.CollectWithoutLinks) == (name == "Folders")
