"""A report as plain data, and the files that are written from it."""

from analysis.report.document import (
    Dataset,
    Figure,
    Report,
    ReportFigure,
    ReportTable,
    Section,
    Table,
)

__all__ = ["Dataset", "Figure", "Report", "ReportFigure", "ReportTable", "Section", "Table"]
