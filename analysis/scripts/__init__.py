"""Short programs that `jrg analyze --out` copies beside its data, for a researcher to edit.

They import nothing of jrg, and nothing from each other.
"""
