"""Marking by question: a sheet of every student's answer, and its marks read back."""
