"""Simulated studies of the race, and their power."""

from analysis.race.simulation import Population, Power, power, simulate

__all__ = ["Population", "Power", "power", "simulate"]
