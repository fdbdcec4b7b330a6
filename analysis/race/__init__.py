"""The race's log: its audit, its scores against the equilibrium, and its report."""
