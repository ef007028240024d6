"""A command imports only the parts of nbgrader that it uses."""

LIST_AT_EXIT = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"


def output_of(kit, verb):
    process = kit.start("psetkit", verb, kit.assignment)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out.split()


def test_grading_and_exporting_load_no_server_and_no_converter(kit):
    kit.submit("ada", kit.solved())
    kit.configure(LIST_AT_EXIT)
    for verb in ("grade", "export"):
        modules = output_of(kit, verb)
        assert "nbgrader.api" in modules and {"nbconvert", "jupyter_server"}.isdisjoint(modules)


def test_a_configuration_can_still_use_all_of_nbgrader(kit):
    kit.submit("ada", kit.solved())
    kit.configure(
        "import nbgrader.server_extensions.formgrader",
        "print(nbgrader.plugins.BasePlugin.__name__, nbgrader.HERE.name)",
    )
    assert output_of(kit, "grade")[:2] == ["BasePlugin", "nbgrader"]
