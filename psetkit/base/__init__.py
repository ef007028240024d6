"""Errors, files, tables and text: the plumbing that knows nothing of a course."""
