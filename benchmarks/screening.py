"""How often simulated subjects are flagged as solver_like. It exits with 1 if a target is missed.

Run it as `./run python -m benchmarks.screening [STUDIES]`. Each study has 8 people of each kind.
"""

import sys
from random import Random

import pandas as pd

from analysis.race.inference import estimate
from analysis.race.subjects import solver_like
from benchmarks.calibration_cases import COMMIT, FREE, diagnostic_starts
from benchmarks.calibration_subjects import Subject, play, single_turns, strangers

KINDS = {
    "Copies the solver": (Subject(noise=0, spread=0), 0.95),
    "Copies it but for a tenth of turns": (Subject(noise=8, noisy_turns=0.1, spread=0), 0.80),
    "Unbiased, with noise of 3 points": (Subject(noise=3, spread=0), -0.02),
    "Unbiased, logit precision 300": (Subject("logit", precision=300, spread=0), -0.02),
    "Noise of 4, differing in bias": (Subject(), -0.02),
    "Holds at 20 exactly": (Subject(tracking=0, noise=0, spread=0), -0.02),
    "Keeps pace exactly": (Subject("keep pace", noise=0, spread=0), -0.02),
}
"""Each with the least share that should be flagged or, if negative, the most."""


def flagged(design: str, chance: Random) -> list[tuple[str, bool]]:
    kinds = [name for name in KINDS for _ in range(8)]
    if design == "Single turns":
        people = [strangers({KINDS[name][0]: 1}, 1, chance)[0] for name in kinds]
        logs = [
            single_turns(race, people, diagnostic_starts(), chance).log for race in (FREE, COMMIT)
        ]
    else:
        race, logs = FREE if design == "Ten free-roll games" else COMMIT, []
        for k, (kind, _) in enumerate(KINDS.values()):
            log = play(race, {kind: 1}, 4, chance, subjects=8).log
            logs.append(
                log.assign(participant=log["participant"] + 8 * k, game=log["game"] + 1000 * k)
            )
    log = pd.concat(logs, ignore_index=True)
    log = log.assign(treatment=log["method"].astype(str), advice="")
    copiers = solver_like(log, estimate(log).tables["subjects"])
    return [(name, str(person) in copiers) for person, name in enumerate(kinds)]


def main(studies: int = 25) -> int:
    designs, chance = ("Single turns", "Ten free-roll games", "Ten commit games"), Random(0)
    rows = [
        (design, *row)
        for design in designs
        for _ in range(studies)
        for row in flagged(design, chance)
    ]
    people = pd.DataFrame(rows, columns=["design", "kind", "flagged"])
    table = people.pivot_table("flagged", "kind", "design").loc[list(KINDS), list(designs)]
    print(f"| Simulated subjects | {' | '.join(designs)} |\n|---|--:|--:|--:|")
    for name, shares in table.iterrows():
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    careful = [name for name, (_, mark) in KINDS.items() if mark < 0]
    caught = all((table.loc[name] >= mark).all() for name, (_, mark) in KINDS.items())
    return int(not caught or (table.loc[careful].mean() > 0.02).any())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
