"""How people might play the race. Simulated subjects and the likelihood share these definitions."""

from analysis.behaviour.rules import Rule, load_rules
from analysis.behaviour.turns import Turns

__all__ = ["Rule", "Turns", "load_rules"]
