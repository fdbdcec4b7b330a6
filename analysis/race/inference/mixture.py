"""Fits the mixture: each rule's share, and how levels and noises spread among its followers.

Within a rule, level and log noise are independent and normal between subjects. The EM algorithm
maximises the likelihood. Many fits run side by side, each with its own weights on the subjects:
the first has everyone, and each of the others leaves out a matching group for the jackknife.
"""

from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from analysis.behaviour.turns import Floats, Ints, Mask

LEAST_GAIN: Final = 5.0
"""The log likelihood that a rule must add: one for each of its parameters, as in Akaike's test."""

_MOST_STEPS: Final = 300
_ROUGHLY_SETTLED, _SETTLED = 0.1, 0.004
_FEWEST_FOLLOWERS: Final = 0.01
_LEVEL_SPREAD, _NOISE_SPREAD = 4.0, 2.0
"""Each rule gets one imagined follower, this many points and places in the grid from its mean.
Otherwise a rule could shrink around a single subject."""
_OUTLIERS: Final = 1e-6
"""The share of a rule's followers who may be anywhere on the grid."""


class Parameters(NamedTuple):
    """Each is `(rules, fits)`. Noise is measured by its place in the grid, which is a log scale."""

    share: Floats
    level: Floats
    level_spread: Floats
    noise: Floats
    noise_spread: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """The fits, and what they say of each subject. Rules that nobody follows are left out."""

    rules: Ints
    """The places in the grid of the rules that remain."""
    parameters: Parameters
    follows: Floats
    """`(rules, fits, subjects)`: the probability that the subject follows the rule."""
    levels: Floats
    """`(rules, fits, subjects)`: the subject's expected level, if they do."""
    level_variances: Floats
    noises: Floats
    """`(rules, subjects)`, as the first fit has them. A noise is its expected place in the grid."""
    log_likelihoods: Floats
    """Of each subject, in the first fit."""
    converged: bool


def fit(log_likelihoods: Floats, levels: Floats, rules: Ints, weights: Floats) -> Mixture:
    """Fits a mixture of some of a grid's rules. The first stands alone unless others beat it.

    `log_likelihoods` is `(rules, subjects, levels, noises)` and `levels` is `(rules, levels)`.
    `weights` is `(fits, subjects)`.
    """
    em = _EM(log_likelihoods, levels, rules, weights)
    parameters = em.select()
    if others := np.count_nonzero(em.rules != rules[0]):
        plain = _EM(log_likelihoods, levels, rules[:1], weights)
        alone = plain.select()
        gain = weights[0] @ (em.log_likelihoods(parameters) - plain.log_likelihoods(alone))
        if gain < LEAST_GAIN * others:
            em, parameters = plain, alone
    parameters, _ = em.run(parameters, _SETTLED)
    copies = Parameters(*(np.repeat(each, len(weights), axis=1) for each in parameters))
    return em.result(*em.run(copies, _SETTLED))


class _EM:
    def __init__(self, logs: Floats, levels: Floats, rules: Ints, weights: Floats) -> None:
        likelihoods = logs[rules].reshape(len(rules), logs.shape[1], -1)
        self.scale = likelihoods.max(axis=(0, 2))
        likelihoods -= self.scale[:, None]
        np.exp(likelihoods, out=likelihoods, where=(matter := likelihoods > -35))
        likelihoods *= matter
        self.likelihoods, self.weights = likelihoods, weights.astype(np.float32)
        self.levels, self.rules = levels[rules, None, :], rules
        self.noises, self.widths = np.arange(float(logs.shape[3])), np.gradient(levels[0])

    def log_likelihoods(self, parameters: Parameters) -> Floats:
        """Of each subject, in the first fit."""
        mass = self._sums(self._prior(parameters)[:, :1])
        return np.asarray(np.log(mass[:, 0].sum(axis=0)) + self.scale)

    def start(self) -> Parameters:
        ones = np.ones((len(self.rules), 1))
        centre = np.median(self.levels, axis=2)
        return Parameters(ones / len(ones), centre, 10 * ones, self.noises.mean() * ones, 6 * ones)

    def select(self) -> Parameters:
        """Fits all subjects, and drops rules one at a time while one does not earn its place."""
        parameters = self.start()
        while True:
            parameters, _ = self.run(parameters, _ROUGHLY_SETTLED)
            if len(self.rules) == 1:
                return parameters
            gains = self._gains(parameters)
            if gains.min() >= LEAST_GAIN:
                return parameters
            parameters = self._keep(parameters, np.arange(len(gains)) != gains.argmin())

    def run(self, parameters: Parameters, settled: float) -> tuple[Parameters, bool]:
        """Steps until no rule's followers change by `settled` subjects, or points each."""
        weights = self.weights[: parameters.share.shape[1]]
        subjects = weights.sum(axis=1)
        for _ in range(_MOST_STEPS):
            before, parameters = parameters, self._step(parameters, weights)
            moved = min(subjects[0], 100) * abs(parameters.share - before.share)
            moved += parameters.share * abs(parameters.level - before.level)
            followed = (subjects * parameters.share).max(axis=1) >= _FEWEST_FOLLOWERS
            if not followed.all():
                parameters = self._keep(parameters, followed)
            elif moved.max() < settled:
                return parameters, True
        return parameters, False

    def _keep(self, parameters: Parameters, keep: Mask) -> Parameters:
        self.likelihoods, self.levels = self.likelihoods[keep], self.levels[keep]
        self.rules = self.rules[keep]
        share, *rest = (each[keep] for each in parameters)
        return Parameters(share / share.sum(axis=0), *rest)

    def _gains(self, parameters: Parameters) -> Floats:
        """The log likelihood that each rule adds, against sharing its weight among the others."""
        mass, others = self._sums(self._prior(parameters))[:, 0], 1 - np.eye(len(self.rules))
        without = (others @ mass) / (others @ parameters.share)
        return np.asarray(np.log(mass.sum(axis=0) / without.clip(1e-300)) @ self.weights[0])

    def result(self, parameters: Parameters, converged: bool) -> Mixture:
        prior = self._prior(parameters)
        mass = self._sums(prior)
        some = mass.clip(1e-35)
        offsets = (self.levels - np.median(self.levels, axis=2, keepdims=True))[..., None]
        offset = self._sums(prior * offsets) / some
        square = self._sums(prior[:, :1] * offsets**2)[:, 0] / some[:, 0]
        return Mixture(
            self.rules,
            parameters,
            follows=mass / mass.sum(axis=0),
            levels=offset + np.median(self.levels, axis=2, keepdims=True),
            level_variances=(square - offset[:, 0] ** 2).clip(0),
            noises=self._sums(prior[:, :1] * self.noises)[:, 0] / some[:, 0],
            log_likelihoods=self.log_likelihoods(parameters),
            converged=converged,
        )

    def _step(self, parameters: Parameters, weights: Floats) -> Parameters:
        """Counts the subjects expected at each point of the grid, and takes their moments."""
        prior = self._prior(parameters)
        scaled = weights / self._sums(prior).sum(axis=0).astype(np.float32)
        expected = (scaled @ self.likelihoods).reshape(prior.shape) * prior
        by_level, by_noise = expected.sum(axis=3), expected.sum(axis=2)
        followers = by_level.sum(axis=2) + 1e-6
        return Parameters(
            followers / followers.sum(axis=0),
            *_moments(by_level, self.levels, parameters.level, _LEVEL_SPREAD),
            *_moments(by_noise, self.noises, parameters.noise, _NOISE_SPREAD),
        )

    def _prior(self, parameters: Parameters) -> Floats:
        """`(rules, fits, levels, noises)`."""
        level = _normal(self.levels, self.widths, parameters.level, parameters.level_spread)
        noise = _normal(self.noises, 1.0, parameters.noise, parameters.noise_spread)
        level *= parameters.share[..., None]
        return level.astype(np.float32)[..., None] * noise.astype(np.float32)[..., None, :]

    def _sums(self, prior: Floats) -> Floats:
        """Each subject's likelihood, summed over the grid: `(rules, fits, subjects)`."""
        flat = prior.reshape(*prior.shape[:2], -1).astype(np.float32, copy=False)
        return np.asarray(flat @ self.likelihoods.transpose(0, 2, 1), np.float64)


def _normal(places: Floats, widths: Floats | float, mean: Floats, spread: Floats) -> Floats:
    density = np.exp(-0.5 * ((places - mean[..., None]) / spread[..., None]) ** 2) + _OUTLIERS
    mass = density * widths
    return np.asarray(mass / mass.sum(axis=-1, keepdims=True))


def _moments(counts: Floats, places: Floats, before: Floats, spread: float) -> list[Floats]:
    total = counts.sum(axis=-1, dtype=np.float64)
    mean = ((counts * places).sum(axis=-1) + 1e-6 * before) / (total + 1e-6)
    squares = (counts * (places - mean[..., None]) ** 2).sum(axis=-1)
    return [mean, np.sqrt((squares + spread**2) / (total + 1))]
