"""Grades out: a plain CSV file, and the upload file of each LMS."""
