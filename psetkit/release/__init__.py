"""Release: from `source/` to the students' copy, written only once it is proved.

`editions` draws the givens, `lint` reads the students' copy, and `proof` runs it: `trials` makes
each run's cells and `reviews` reads the results. `publish` takes these steps in order.
"""

from psetkit.release.publish import prove_only, release

__all__ = ["prove_only", "release"]
