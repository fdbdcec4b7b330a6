"""Simulated subjects, the studies that they play, and power."""

from analysis.race.simulation.planning import Power, power
from analysis.race.simulation.study import simulate
from analysis.race.simulation.subjects import Population

__all__ = ["Population", "Power", "power", "simulate"]
