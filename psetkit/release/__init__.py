"""Release: from `source/` to the students' copy, written only once it is proved.

`editions` draws the givens, `render` writes them into the notebooks, `build` removes what students
may not see, `lint` reads the result, and `proof` runs it.
"""

from psetkit.release.publish import release

__all__ = ["release"]
