"""Times the race solver against its yardsticks, and certifies the large designs.

    python benchmarks/solver.py --yardstick PATH
    python benchmarks/solver.py --certify
    python benchmarks/solver.py --dice
    python benchmarks/solver.py --window

Python looks for modules in a script's own folder first, so for every script here this file hides
the `solver` package. It therefore steps aside, and keeps its work in `race_solver.py`.
"""

import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

if __name__ == "__main__":
    import typer

    typer.run(import_module("race_solver").main)
elif __name__ == "solver":
    del sys.modules["solver"]
    import_module("solver")
