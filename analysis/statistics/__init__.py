"""Intervals, tests and regressions that allow for dependence within matching groups."""
