"""The coin game's log: its codebook, audit, measures and report."""
