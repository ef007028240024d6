"""Claims, nonsense, editions and things that an author means, through whole releases."""

import json
import shutil

import pytest
from kit import cell_of, code_cell, insert_after

from psetkit.authoring.source import Source
from psetkit.course import Course
from psetkit.course.releases import Draw, History
from psetkit.model.edition import Edition
from psetkit.model.skeleton import scoring_source
from psetkit.release.editions import draws, settled_edition

TESTS = "grader_tests/circles/test_answers.py"


def add_cells(kit, after, *cells):
    named = [cell | {"id": f"{after}-{number}"} for number, cell in enumerate(cells)]
    kit.save_source(insert_after(kit.source(), after, *named))


def edit_tests(kit, old, new):
    text = (kit.root / TESTS).read_text()
    assert old in text
    (kit.root / TESTS).write_text(text.replace(old, new, 1))


def edition_of(kit):
    return Edition.of(kit.blank())


def draw_in_turn(kit, *radii):
    """The first draw gives the first radius, and so on."""
    edit_tests(kit, "rng.randrange(30, 90) / 10}", f"RADII_LEFT.pop(0)}}\nRADII_LEFT = {[*radii]}")


def test_a_false_claim_stops_the_sources_edition(kit):
    add_cells(kit, "q2", code_cell("### CELL claim\nassert pond > 50, 'The pond is large.'"))
    told = kit.psetkit("release", ok=False).err
    assert "the source's edition" in told and "cell 9 is false: The pond is large." in told


def test_a_draw_must_keep_the_claims_and_defeat_old_numbers(kit):
    add_cells(kit, "q2", code_cell("### CELL claim\nassert pond < 100"))
    edit_tests(kit, "ANSWERS += [", 'ANSWERS += [printed("q2-answer", "pond = 28.27"),')
    edit_tests(kit, "import pytest", "import pytest\nfrom psetkit.marking import printed")
    draw_in_turn(kit, 9.0, 2.501, 3.0, 4.0)
    kit.configure("c.PsetKit.edition = 5")
    assert "Released circles, edition 5," in kit.psetkit("release").out
    assert edition_of(kit).givens == {"RADIUS": "4.0"}
    assert "assert" not in kit.path("release").read_text()


def test_nonsense_may_earn_three_points_and_no_more(kit):
    edit_tests(
        kit, 'student.check_function("area"', 'return student.call("area", 1)\n    dict("area"'
    )
    edit_tests(kit, 'student.check_number("pond"', 'return student.number("pond")\n    dict("pond"')
    edit_tests(
        kit,
        "right, written, wrong",
        "right, written\nwrong = lambda cell, *_, **__: written(cell, '')",
    )
    told = kit.psetkit("release", ok=False).err
    assert "earn 5 points, and may earn 3" in told and "### CELL free-points" in told
    source = kit.source()
    cell_of(source, "q2")["source"] += "\n### CELL free-points"
    kit.save_source(source)
    assert "Nonsense earns 3 points" in kit.psetkit("release").out
    assert "free-points" not in kit.path("release").read_text()


def test_a_wrong_answer_must_keep_the_share_that_it_states(kit):
    edit_tests(kit, 'says="not right"', 'says="not right", earns=0.5')
    assert "earns 0, not 1" in kit.psetkit("release", "--only", "2", ok=False).err


def test_a_question_is_left_out_with_no_edit_to_its_tests(kit):
    kit.submit("before", kit.solved())
    kit.configure('c.PsetKit.leave_out = {"circles": ["2", "Question 5"]}')
    assert "6 points, 0 of them for written" in kit.psetkit("release").out
    assert "circles (6 points)" in kit.path("release").read_text()
    kit.submit("after", kit.solved())
    kit.psetkit("grade")
    assert kit.scores() == {name: {"q1": 3, "q3": 1, "q4": 2} for name in ("before", "after")}
    assert kit.result("before").flags == kit.result("after").flags == []


def test_options_take_every_order_and_a_seed_always_gives_the_same(kit):
    source = Source(Course.open(kit.root), "circles")
    source.edition.options["pair"] = "AB"

    def orders():
        return [next(draws(source, History(), seed)).options for seed in range(30)]

    assert {options["pair"] for options in orders()} == {"AB", "BA"}
    assert len({options["doubling"] for options in orders()}) == 6
    assert orders() == orders()


def test_an_edition_from_the_first_version_keeps_its_order(kit):
    kit.configure("c.PsetKit.edition = 2031")
    course = Course.open(kit.root)
    (kit.root / ".psetkit/editions").mkdir(parents=True)
    (kit.root / ".psetkit/editions/circles.json").write_text(
        '{"draws":{"2031":{"attempt":0,"givens":{"RADIUS":"3.3"}}},"past":[],"format":1}'
    )
    source, history = Source(course, "circles"), History.load(course, "circles")
    assert history.draws == {2031: Draw(0, {"RADIUS": "3.3"})}
    assert settled_edition(source, history) == Edition({"RADIUS": "3.3"}, {"doubling": "BCA"})

    # A clone that has only the committed release.
    fresh = next(draws(source, History(), 2031))
    assert fresh.options != {"doubling": "BCA"}
    notebook = kit.blank()
    notebook["metadata"]["psetkit"] = {"givens": fresh.givens, "options": {"doubling": "BCA"}}
    kit.path("release").write_text(json.dumps(notebook))
    assert next(draws(source, History(), 2031)).options == {"doubling": "BCA"}


def test_a_fresh_clone_grades_earlier_work_and_solves_the_edition(kit, tmp_path):
    old_work = kit.solved({"q2-answer": "pond = 19.63"})
    kit.submit("ada", old_work)
    kit.configure("c.PsetKit.edition = 2031")
    kit.psetkit("release")
    clone = kit.copy(tmp_path / "clone")
    for folder in (".psetkit", "release"):
        shutil.rmtree(clone.root / folder)
    (clone.root / "gradebook.db").unlink()
    clone.psetkit("release")
    assert clone.path("release").read_bytes() == kit.path("release").read_bytes()
    assert "ada" not in (clone.root / "editions/circles.json").read_text().split('"')
    clone.psetkit("grade")
    assert (clone.result("ada").automatic_score, clone.result("ada").flags) == (8, [])

    clone.nbgrader("generate_solution", "circles")
    solution, edition = clone.path("solution").read_text(), edition_of(clone)
    radius, letter = edition.values()["RADIUS"], "ABC"[edition.options["doubling"].index("B")]
    assert letter != "B" and f'doubling = \\"{letter}\\"' in solution
    assert f"radius {radius} m" in solution and f"pond = {3.14159265 * radius**2:.5g}" in solution


def test_solutions_are_never_for_a_set_that_students_do_not_have(kit):
    add_cells(kit, "q2", code_cell("### CELL read-only\nDEPTH = 2"))
    assert "Run `psetkit release circles`" in kit.psetkit("solutions", ok=False).err


def test_an_ordinary_assignment_can_say_what_it_means(kit):
    shutil.rmtree(kit.root / "grader_tests")
    body = "return sum(number * number for number in range(1, count + 1))"
    texts = [
        f"### CELL answer a\ndef squares(count):\n    # BEGIN SOLUTION\n    {body}\n# END SOLUTION",
        f"def shown(count):\n    {body}",
        "### CELL check gift, 1 point\npass",
        "### CELL check online, 1 point\nassert squares(2) == 0",
    ]
    source = kit.source()
    source["cells"] = [code_cell(text) | {"id": f"c{n}"} for n, text in enumerate(texts)]
    (kit.root / "source/circles/solution_tools.py").write_text("x = 1")
    # Each refusal says which line to add.
    for cell_id, words in [
        ("c0", "supplies solution_tools.py"),
        ("c1", "shows-solution"),
        ("c2", "free-points"),
        ("c3", "solution-fails"),
    ]:
        kit.save_source(source)
        if cell_id != "c3":
            told = kit.psetkit("release", ok=False).err
        assert f"`### CELL {words}`" in told
        cell_of(source, cell_id)["source"] += f"\n### CELL {words}"
    kit.save_source(source)
    kit.psetkit("release")
    assert "CELL" not in kit.path("release").read_text()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("# BEGIN SOLUTION\nx = 1", "do not pair up"),
        ("# BEGIN SOLUTON\nx = 1\n# END SOLUTON", "misspelt"),
        ("# BEGIN SOLUTION\n# END SOLUTION\n# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS", "HIDDEN"),
    ],
)
def test_a_module_that_would_leak_is_refused(kit, text, told):
    (kit.root / "source/circles/tools.py").write_text(text)
    assert told in kit.psetkit("release", ok=False).err


def test_known_answers_and_draws_are_no_part_of_a_score(kit):
    before = (kit.root / TESTS).read_text()
    after = (
        before.replace("30, 90", "31, 91") + '\n# More.\nANSWERS += [\n    right("q", "x"),\n]\n'
    )
    assert scoring_source(after) == scoring_source(before)
    assert scoring_source(before.replace("math.pi * radius", "3 * radius")) != scoring_source(
        before
    )
    used_as_keys = "ANSWERS = [1]\n\ndef test_one(student):\n    assert ANSWERS\n"
    assert scoring_source(used_as_keys) == used_as_keys


def test_an_unreadable_folder_is_named_with_its_setting(kit, tmp_path):
    (tmp_path / "big.csv").write_text("1")
    reads = code_cell(f"rows = open({str(tmp_path / 'big.csv')!r}).read()")
    add_cells(kit, "q1", reads, code_cell("len(rows)"))
    first, *rest = kit.psetkit("release", ok=False).err.split("\n- ")[1:]
    assert "cell 6" in first and "big.csv" in first and "c.PsetKit.shared_folders" in rest[-1]


def test_a_known_answer_that_disturbs_later_ones_is_no_fault(kit):
    spoiler = 'wrong("q1-answer", "math.pi = 3\\narea = lambda r: 7", says="")'
    edit_tests(kit, "says=CIRCUMFERENCE),", f"says=CIRCUMFERENCE), {spoiler},")
    kit.configure("c.PsetKit.jobs = 1")
    assert "5 right and 6 wrong" in kit.psetkit("release").out
