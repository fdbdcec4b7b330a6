"""The coin game: its rules, the best expected score, and the two-player game played to win."""
