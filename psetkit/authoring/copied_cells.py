"""`nbgrader validate` for a notebook in which the student has copied a cell."""

import sys
from typing import Any


def validate_copied_cells() -> None:
    """Make Validate treat a copy as an ordinary cell, where nbgrader ends in a traceback.

    Call it from the configuration that students' servers read. nbgrader has no setting for this.
    """
    if "nbgrader.validator" not in sys.modules:
        return  # This program does not validate, and the import is slow.
    from nbgrader.preprocessors import CheckCellMetadata
    from nbgrader.validator import Validator

    class WithoutCopiedIds(CheckCellMetadata):
        def preprocess(self, nb: Any, resources: Any) -> Any:
            seen = set()
            for cell in nb.cells:
                grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
                if grade_id and grade_id in seen:
                    del cell.metadata["nbgrader"]
                seen.add(grade_id)
            return super().preprocess(nb, resources)

    Validator.preprocessors = [
        WithoutCopiedIds if step is CheckCellMetadata else step
        for step in Validator().preprocessors
    ]
