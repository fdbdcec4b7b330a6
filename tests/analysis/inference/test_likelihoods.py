"""The compiled likelihoods and the fit, against the equations of docs/methods.md done plainly."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal, norm

from analysis.race.inference import logit, threshold
from analysis.race.inference.choices import samples
from analysis.race.inference.hierarchy import Likelihood, fit
from tests.analysis.inference.outsiders import COMMIT, FREE, aiming, best_points, played, values

BIAS, NOISE, PRECISION = 1.3, 5.0, 120.0


def threshold_turn(race, scores, turn, lapses, redrawn):
    aim = best_points(race, scores) - BIAS
    if race is COMMIT:
        edges = [-np.inf, *(4 * np.arange(1, race.max_dice) + 2), np.inf]
        meant = np.diff(norm.cdf(edges, aim, NOISE))[turn["dice"].item() - 1]
        return (1 - lapses) * meant + lapses / race.max_dice
    totals, held = turn["turn_total"].to_numpy(), (turn["action"] == "hold").to_numpy()
    reached = norm.cdf(totals, aim - 0.5, NOISE)
    if redrawn:
        return np.prod((1 - lapses) * np.where(held, reached, 1 - reached) + lapses / 2)
    obeys = [(totals >= point) == held for point in [*totals, np.inf]]
    chances = np.where(obeys, 1 - lapses / 2, lapses / 2).prod(axis=1)
    return np.diff([0, *reached, 1]) @ chances


def logit_turn(race, scores, turn, lapses):
    worth = values(race, scores)
    options = np.arange(len(worth))
    if race is COMMIT:
        meant = softmax(PRECISION * np.interp(options + BIAS / 4, options, worth))
        return (1 - lapses) * meant[turn["dice"].item() - 1] + lapses / race.max_dice
    hold = expit(PRECISION * np.interp(turn["turn_total"] + BIAS, options, worth))
    return np.prod((1 - lapses) * np.where(turn["action"] == "hold", hold, 1 - hold) + lapses / 2)


@pytest.mark.parametrize("lapses", [0.0, 0.1])
@pytest.mark.parametrize("model", ["threshold", "redrawn", "logit"])
@pytest.mark.parametrize("race", [FREE, COMMIT], ids=["free", "commit"])
def test_a_likelihood_is_its_equation(race, model, lapses):
    # Early in the game, where the equilibrium is a threshold and so every choice is used.
    log = played(race, aiming(), pairs=2, games=8).query("score < 15 and rival_1 < 15")
    log = log[(log["turn_total"] > 0) | (log["action"] == "commit")]
    (sample,) = samples(log)
    assert len(sample.races[0].at) == len(log)
    expected = dict.fromkeys(sample.participants, 0.0)
    for (who, _, _, *scores), turn in log.groupby(
        ["participant", "game", "turn", "score", "rival_1"]
    ):
        seen = race, tuple(scores), turn, lapses
        chance = (
            logit_turn(*seen) if model == "logit" else threshold_turn(*seen, model == "redrawn")
        )
        expected[who] += np.log(chance)
    if model == "logit":
        likelihood, u = (
            logit.likelihood(sample.races),
            np.log(1 / PRECISION - 1 / logit.MOST_PRECISION),
        )
    else:
        likelihood = threshold.likelihood(sample.races, redrawn=model == "redrawn")
        least = threshold.LEAST_NOISE * sample.races[0].positions.step
        u = np.log(NOISE**2 - least**2) / 2
    found = likelihood.at(np.tile([BIAS, u], (4, 1, 1)), lapses)[:, 0]
    assert found == pytest.approx(list(expected.values()), rel=1e-5)


def test_the_fit_is_maximum_likelihood_where_that_has_a_closed_form():
    rng, error = np.random.default_rng(0), np.diag([1.0, 0.04])
    seen = rng.multivariate_normal([3, 1], np.array([[4, 0.3], [0.3, 0.2]]) + error, 2000)

    def at(nodes, lapses):
        return multivariate_normal(cov=error).logpdf(nodes - seen[:, None])

    found = fit(Likelihood(at, typical_u=0), np.ones(len(seen)))
    mean, covariance = seen.mean(axis=0), np.cov(seen.T, bias=True)
    assert found.converged
    assert found.mean == pytest.approx(mean, abs=0.005)
    assert found.covariance == pytest.approx(covariance - error, rel=0.02)
    best = multivariate_normal(mean, covariance).logpdf(seen).sum()
    assert found.log_likelihoods.sum() == pytest.approx(best, abs=1)
