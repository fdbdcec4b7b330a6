"""Simulated subjects, the studies that they play, and power."""

from analysis.simulation.planning import Power, power
from analysis.simulation.study import simulate
from analysis.simulation.subjects import Population

__all__ = ["Population", "Power", "power", "simulate"]
