"""Record: everything that writes to nbgrader's gradebook."""
