"""A report as plain data, and the files that are written from it."""

from analysis.report.document import Dataset, Report, ReportFigure, ReportTable, Section

__all__ = ["Dataset", "Report", "ReportFigure", "ReportTable", "Section"]
