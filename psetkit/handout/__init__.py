"""One zip with all that a student needs, and nothing of nbgrader or the grader."""

import io
import zipfile
from pathlib import Path

from jinja2 import Template

from psetkit.base.errors import PsetError
from psetkit.base.files import regular_files, write_whole
from psetkit.course import Course
from psetkit.course.releases import require_release
from psetkit.handout.requirements import imports_of_modules, requirements
from psetkit.model.notebook import carries_points
from psetkit.model.skeleton import Skeleton
from psetkit.sandbox.readable import package_paths

GUIDE = Path(__file__).with_name("guide.md")


def write_handout(course: Course, assignment: str) -> Path:
    """Write the zip to `handouts/`. Returns its path."""
    skeleton = Skeleton(require_release(course, assignment))
    released = regular_files(course.release(assignment))
    files = dict(released)
    for package in ("psetkit.selfcheck", *course.settings.handout_packages):
        folder = package.replace(".", "/")
        files |= {f"{folder}/{name}": path for name, path in _package_files(package).items()}
    contents = {name: path.read_bytes() for name, path in files.items()}
    stated = ["jupyterlab>=4", *course.settings.handout_requirements]
    if own := released.get("requirements.txt"):
        stated = own.read_text("utf-8-sig", "replace").splitlines()
    needed = requirements(stated, [*skeleton.imports(), *imports_of_modules(released)], files)
    contents["psetkit/__init__.py"] = b'"""The notebook\'s visible checks."""\n'
    contents["requirements.txt"] = needed.encode()
    modules = [f"`{name}`" for name in skeleton.modules]
    guide = Template(GUIDE.read_text("utf-8"), trim_blocks=True).render(
        assignment=assignment,
        work=[*(f"`{name}.ipynb`" for name in skeleton.notebooks), *modules],
        modules=modules,
        requirements=needed,
        is_graded=any(map(carries_points, skeleton.cells)),
        has_files=len(released) > len(skeleton.notebooks),
        has_summary=any("selfcheck.summary(" in cell["source"] for cell in skeleton.cells),
    )
    contents["START-HERE.md"] = guide.encode()

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(contents.items()):
            # A bare ZipInfo has a fixed date, so the same release gives the same zip.
            entry = zipfile.ZipInfo(f"{assignment}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    path = course.root / "handouts" / f"{assignment}-handout.zip"
    write_whole(path, buffer.getvalue())
    return path


def _package_files(package: str) -> dict[str, Path]:
    if not (paths := package_paths(package)) or not Path(paths[0]).is_dir():
        raise PsetError(f"PsetKit.handout_packages names {package}, which is not installed.")
    return regular_files(Path(paths[0]), ["*.pyc"])
