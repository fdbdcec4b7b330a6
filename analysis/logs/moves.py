"""What the logs of all games share: who is who, who is independent, and which moves count."""

from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import Any, Final

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from analysis.logs.rows import FILE, LINE, place, refuse
from design.codebook import PART, PEOPLE
from solver.errors import InputError, TooLargeError

MOST_TREATMENTS: Final = 24

COUNTED: Final = ""
PRACTICE: Final = "practice"
COMPUTER: Final = "computer"
CLOCK: Final = "clock"
INTERRUPTED: Final = "interrupted"
SCREENED_OUT: Final = "screened_out"
REASONS: Final = {
    PRACTICE: "Practice",
    COMPUTER: "By a computer",
    CLOCK: "By the clock",
    SCREENED_OUT: "By people with a flag that excludes",
    INTERRUPTED: "In interrupted games",
}

# Two games that share their label and all of this many moves are no coincidence.
_TELLING_MOVES = 12


def identify(frame: pd.DataFrame) -> pd.DataFrame:
    """Makes participants, games and clusters unique over sessions and files, and fills clusters.

    Labels change only if some are used in two sessions or files. Then all get a prefix.
    """
    _refuse_split_games(frame)
    scope = scopes(frame)
    log = frame.assign(**{name: _unique(frame[name], scope) for name in ("participant", "game")})
    log["cluster"] = _clusters(log, _unique(frame["cluster"], scope))
    return log if PART.name in log else log.assign(part=PART.default)


def codes(*columns: Any) -> np.ndarray:
    """One whole number, from 0, for each distinct combination of the columns' values."""
    combined = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        own, distinct = pd.factorize(column, use_na_sentinel=False)
        combined = pd.factorize(combined * len(distinct) + own)[0]
    return combined


def first_of(groups: np.ndarray) -> np.ndarray:
    """For each row, the position of the first row with the same one of these `codes`."""
    return np.asarray(np.unique(groups, return_index=True)[1][groups])


def natural_ranks(labels: pd.Series) -> np.ndarray:
    """Each label's place in sorted order, with 2 before 10."""
    label, distinct = pd.factorize(labels, sort=True)
    padded = distinct.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    return np.asarray(np.argsort(padded.argsort(kind="stable"))[label])


def refuse_repeats(log: pd.DataFrame, moves: Sequence[str]) -> None:
    """Refuses a game that two files both hold, be it whole in one and unfinished in the other.

    `log` is in order of play, and `moves` are the columns that tell a move.
    """
    if log[FILE].nunique() < 2:
        return
    by_game = log.groupby("game", sort=False)
    marks = pd.util.hash_pandas_object(log[list(moves)].assign(n=by_game.cumcount()), False)
    label = log["game"].map({game: game.rpartition("/")[2] for game in log["game"].unique()})
    # The sum of the marks so far tells how a game got here.
    alike = log[["game", FILE, LINE]].groupby(codes(label, marks.groupby(log["game"]).cumsum()))
    first, last = alike.transform("first"), alike.transform("last")
    other = first.where(first[FILE] != log[FILE], last, axis=0)
    ends = log.drop_duplicates("game", keep="last")
    repeated = other.loc[ends.index, FILE] != ends[FILE]
    whole_file = repeated.groupby(ends[FILE]).transform("all")
    refuse(
        ends,
        repeated & (whole_file | (by_game.cumcount()[ends.index] + 1 >= _TELLING_MOVES)),
        lambda row: (
            f"the same game is given twice, up to here and up to {place(other.loc[row.name])}."
        ),
        InputError,
    )


def exclusions(log: pd.DataFrame, clock: Any = False) -> pd.Series:
    """Why each move is left out, as a key of REASONS, or COUNTED.

    `clock` marks the moves that the clock made, beyond those whose actor says so.
    """
    clock = (log["actor"] == "timeout") | clock
    computer = log["actor"] == "computer"
    people = log.loc[~computer, "participant"].unique()
    stand_in = computer & log["participant"].isin(people)
    if "stand_in" in log:
        stand_in |= log["stand_in"] == 1
    practice = log["practice"] == 1
    interrupted = log["game"].isin(log.loc[(clock | stand_in) & ~practice, "game"].unique())
    flagged = log[SCREENED_OUT] == 1 if SCREENED_OUT in log else False
    reasons = np.select([practice, computer, clock, flagged, interrupted], [1, 2, 3, 4, 5], 0)
    return pd.Series([COUNTED, *REASONS], dtype="str").take(reasons).set_axis(log.index)


def flags_in(log: pd.DataFrame) -> pd.Series:
    """The flags from the session of each move's maker, separated by spaces."""
    return log["flags"].fillna("").astype("str") if "flags" in log else pd.Series("", log.index)


def screened(log: pd.DataFrame, exclude_flags: Collection[str]) -> pd.DataFrame:
    """The log with the moves marked of those who have one of these flags."""
    if not exclude_flags:
        return log
    flags = flags_in(log)
    excluding = [each for each in flags.unique() if set(each.split()) & set(exclude_flags)]
    return log.assign(**{SCREENED_OUT: flags.isin(excluding).astype(int)})


def is_counted(reasons: pd.Series, keep_interrupted: bool = False) -> pd.Series:
    return reasons.isin([COUNTED, INTERRUPTED] if keep_interrupted else [COUNTED])


def is_simulated(log: pd.DataFrame) -> bool:
    return bool((log["actor"] == "simulated").any())


def check_treatments(log: pd.DataFrame) -> None:
    if (treatments := log["treatment"].nunique()) > MOST_TREATMENTS:
        raise TooLargeError(f"There are {treatments:,} treatments; the limit is {MOST_TREATMENTS}.")


def _refuse_split_games(frame: pd.DataFrame) -> None:
    games = frame.loc[frame["session"] != "", ["session", "game", FILE, LINE]]
    games = games.drop_duplicates(["session", "game", FILE])
    games["first"] = first_of(codes(games["session"], games["game"]))
    refuse(
        games,
        games["first"] != np.arange(len(games)),
        lambda row: (
            f"game {row['game']!r} of session {row['session']!r} is given twice, here and at "
            f"{place(games.iloc[row['first']])}. If these are two sessions, label them apart."
        ),
        InputError,
    )


def scopes(frame: pd.DataFrame) -> pd.Series:
    """What each row's labels are unique within: its session, or else its file."""
    files = list(frame[FILE].unique())
    names = [PurePath(file).name for file in files]
    names = names if len(set(names)) == len(names) else files
    of_file = frame[FILE].map(dict(zip(files, names, strict=True)))
    return frame["session"].where(frame["session"] != "", of_file)


def _unique(labels: pd.Series, scope: pd.Series) -> pd.Series:
    pair = codes(scope, labels)
    firsts = np.unique(pair, return_index=True)[1]
    own = labels.iloc[firsts]
    if own[own != ""].is_unique:
        return labels
    # The label holds no bare slash, so no two pairs can give one result.
    escaped = own.str.replace("%", "%25").str.replace("/", "%2F")
    prefixed = (scope.iloc[firsts] + "/" + escaped).where(own != "", "")
    return prefixed.take(pair).set_axis(labels.index)


def _clusters(log: pd.DataFrame, given: pd.Series) -> pd.Series:
    """A row with no cluster takes its mover's, or else that of the people its mover met."""
    person = codes(log["participant"])
    own = log["actor"].isin(PEOPLE) & (log["practice"] == 0) & (given != "")
    stated = log.loc[own, ["participant", FILE, LINE]].assign(
        cluster=given[own], person=person[own]
    )
    stated = stated.drop_duplicates(["person", "cluster"])
    refuse(
        stated,
        stated.duplicated("person"),
        lambda row: (
            f"participant {row['participant']!r} is in a second cluster, {row['cluster']!r}. "
            "Clusters are independent, so a person can be in only one."
        ),
        InputError,
    )
    if (given != "").all():
        return given
    people = pd.DataFrame({"label": log["participant"].unique(), "set": _linked(log, person)})
    people["stated"] = stated.set_index("person")["cluster"]
    by_set = people.sort_values("label").groupby("set")
    default = people["stated"].fillna(by_set["stated"].transform("first"))
    default = default.fillna("with " + by_set["label"].transform("first"))
    return given.where(given != "", default.take(person).set_axis(log.index))


def _linked(log: pd.DataFrame, person: np.ndarray) -> np.ndarray:
    """For each mover, the number of the set of people linked by play. A computer links nobody."""
    links = (log["actor"] != "computer").to_numpy()
    movers = person.max() + 1
    game = codes(log["game"]) + movers
    edges = (np.ones(links.sum()), (person[links], game[links]))
    graph = coo_array(edges, shape=(game.max() + 1,) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][:movers])
