"""What a study is: its validated settings, matching schedules and pay rules."""

from design.configs import load_design
from design.design import Design
from design.treatment import Treatment

__all__ = ["Design", "Treatment", "load_design"]
