"""Finding alike work in synthetic classes."""

import json
import random
import re

import pytest
from bs4 import BeautifulSoup
from classmates import hand_in_class, honest
from kit import cell_of

from psetkit.gradebook.membership import TEAMS

OWN_WORDS = (
    "Picture a farmer walking round her pond with a roll of wire: <script>every</script> extra "
    "metre across costs her about three more metres of it, yet floods a whole new ring of meadow, "
    "and that ring gets longer each time, so the wire spent on each bucket of water keeps falling."
)


def listed_pairs(kit, *options):
    return re.findall(r"%  (.+?) and (.+?)(?:  \(|$)", kit.psetkit("similar", *options).out, re.M)


def page(kit, name):
    return BeautifulSoup((kit.root / f"exports/circles/{name}.html").read_bytes(), "html.parser")


@pytest.mark.parametrize("seed", range(3))
def test_nine_of_ten_disguised_copies_are_among_the_top_fifteen_pairs(kit, seed):
    planted = hand_in_class(kit, 300, copies=10, seed=seed)
    assert len(planted & set(listed_pairs(kit))) >= 9


@pytest.mark.parametrize("size", [8, 300])
def test_the_report_names_nobody_in_a_class_with_no_copy(kit, size):
    hand_in_class(kit, size, copies=0, seed=size)
    kit.psetkit("report")
    assert "Near-identical" not in page(kit, "report").text


def test_a_plain_copy_is_named_and_marked_unless_the_two_are_a_team(kit):
    hand_in_class(kit, 20, copies=0, seed=0)
    for student in ("ada", "bob"):
        kit.submit(student, kit.solved({"q5": OWN_WORDS}))
    kit.psetkit("report")
    assert "ada and bob" in page(kit, "report").text
    assert listed_pairs(kit)[0] == ("ada", "bob")
    similar = page(kit, "similar")
    assert "a whole new ring of meadow" in similar.select_one("#pair-1 mark").text
    assert not similar.script
    with kit.book() as book:
        TEAMS.replace(book.connection, "circles", {"ada": "pond", "bob": "pond"})
    assert ("ada", "bob") not in listed_pairs(kit)


def test_last_years_work_and_the_solutions_can_be_added(kit, tmp_path):
    hand_in_class(kit, 20, copies=0, seed=0)
    old = honest(kit.blank(), random.Random(1))
    cell_of(old, "q5")["source"] = OWN_WORDS
    (tmp_path / "2026/zed").mkdir(parents=True)
    (tmp_path / "2026/zed/work.ipynb").write_text(json.dumps(old))
    kit.submit("ada", old)
    assert listed_pairs(kit, "--also", tmp_path / "2026")[0] == ("ada", "2026/zed/work.ipynb")
    for number in range(8):
        kit.submit(f"leak{number}", kit.solved())
    assert {(f"leak{n}", "the solutions") for n in range(8)} <= {*listed_pairs(kit, "--solutions")}
    assert "no notebook" in kit.psetkit("similar", "--also", tmp_path / "none", ok=False).err
