"""Every read and write of the database: nbgrader's tables, and our own beside them."""
