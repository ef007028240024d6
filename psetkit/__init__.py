"""A grading engine on nbgrader. Students need only `psetkit.selfcheck`."""
