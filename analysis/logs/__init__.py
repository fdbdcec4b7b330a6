"""Reads the tables of any game as people save them, and says what each column holds."""
