"""A report as plain data, and the files that are written from it."""

from analysis.report.document import Dataset, Figure, Report, Section, Table

__all__ = ["Dataset", "Figure", "Report", "Section", "Table"]
