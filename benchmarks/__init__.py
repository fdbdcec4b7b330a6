"""Scripts that time the product. This file keeps mypy from taking `solver.py` for the package."""
