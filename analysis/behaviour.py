"""Rules of behaviour in the race, for researchers who add their own."""

from analysis.race.behaviour.catalogue import load_rules
from analysis.race.behaviour.rules import Rule
from analysis.race.behaviour.turns import Turns

__all__ = ["Rule", "Turns", "load_rules"]
