"""Grades out: a plain CSV file, and the upload file of each LMS."""

from psetkit.export.assignment import export
from psetkit.export.options import Exported, ExportOptions
from psetkit.export.term import export_term

__all__ = ["ExportOptions", "Exported", "export", "export_term"]
