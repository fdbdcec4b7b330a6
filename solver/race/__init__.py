"""The jeopardy race game, Pig: its rules, equilibria and strategies."""
