"""The class at a glance, on one page."""

from psetkit.report.write import write_report

__all__ = ["write_report"]
