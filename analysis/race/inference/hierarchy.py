"""Maximum likelihood for subjects who differ.

Each subject has a bias b and a log noise u, drawn from a bivariate normal whose mean and covariance
are the five parameters. The integral over a subject's pair is a Gaussian variational one: their
posterior is taken as normal. Each round replaces every subject's log likelihood by the quadratic
that fits it best over that posterior, and solves the normal model that results. So a model need
give no derivatives, kinks do no harm, and time grows in proportion to the choices.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from numba import njit

from analysis.race.inference.benchmark import Floats

CLEAR_GAIN: Final = 5.0
"""The log likelihood that a richer account of the choices must gain over a simpler one."""

MOST_ROUNDS: Final = 80
TOLERANCE: Final = 3e-4
"""The mean squared step that counts as none, in posterior standard deviations."""
SETTLED: Final = 0.02
"""Subjects with next to no noise can keep a fit trembling, which below this does not matter."""

# Slight penalties keep a fit finite where the choices cannot: a vague normal on the mean, and a
# little scatter added to the subjects' own.
_MEAN_PRECISION: Final = np.diag([1 / 100**2, 1 / 3**2])
_SCATTER: Final = np.diag([0.25, 0.01])
_LONGEST_STEP: Final = np.array([6.0, 1.0])

_IDENTITY: Final = np.eye(2)
_COFACTORS: Final = np.array([[1.0, -1.0], [-1.0, 1.0]])

# A hexagon and its centre integrate polynomials up to degree 5 against the standard normal.
_ANGLES: Final = np.arange(6) * np.pi / 3
_NODES: Final = np.vstack([[0, 0], 2 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])])
_WEIGHTS: Final = np.array([1 / 2] + [1 / 12] * 6)
_HERMITE: Final = (_NODES[:, :, None] * _NODES[:, None, :] - _IDENTITY).reshape(-1, 4)


class Likelihood(NamedTuple):
    at: Callable[[Floats, float], Floats]
    """From `(subjects, nodes, 2)` values of (b, u), and a rate of lapses, to `(subjects, nodes)`
    log likelihoods."""
    typical_u: float
    lapses: float = 0.0
    """The chance that a choice is made at random among the legal moves."""


@dataclass(frozen=True, eq=False)
class Hierarchy:
    mean: Floats
    covariance: Floats
    centres: Floats
    """`(subjects, 2)`: the posterior means."""
    information: Floats
    """`(subjects, 2, 2)`: what each subject's choices say about their own pair."""
    log_likelihoods: Floats
    weights: Floats
    """How far each subject belongs to this population."""
    converged: bool

    @property
    def scores(self) -> Floats:
        """Each subject's slope of the log likelihood in the mean."""
        return self.weights[:, None] * (self.centres - self.mean) @ _inverse(self.covariance)

    @property
    def curvatures(self) -> Floats:
        """Each subject's information on the mean, with an even share of the penalty's."""
        precision = _inverse(self.covariance)
        own = precision @ _inverse(self.information + precision) @ self.information
        return self.weights[:, None, None] * own + _MEAN_PRECISION / len(own)

    @property
    def least_variance(self) -> float:
        """The variance that the mean bias would have if all subjects were alike."""
        return float(
            _inverse(np.tensordot(self.weights, self.information, 1) + _MEAN_PRECISION)[0, 0]
        )


class _Quadratics(NamedTuple):
    """Each subject's log likelihood over a normal posterior."""

    centres: Floats
    spreads: Floats
    level: Floats
    slope: Floats
    curvature: Floats
    """Negated, so that it is positive at a peak."""

    def bounds(self, mean: Floats, precision: Floats) -> Floats:
        """The variational bounds: `level`, less each posterior's divergence from the population."""
        ratio, offsets = self.spreads @ precision, self.centres - mean
        distance = (offsets @ precision * offsets).sum(axis=1) + ratio[:, 0, 0] + ratio[:, 1, 1]
        return np.asarray(self.level - (distance - 2 - np.log(_determinant(ratio))) / 2)


def fit(likelihood: Likelihood, weights: Floats, start: Hierarchy | None = None) -> Hierarchy:
    anchor: Floats = np.array([0, likelihood.typical_u])
    centres: Floats
    information: Floats
    if start is None:
        mean, covariance = anchor, np.diag([9, 0.3])
        centres = np.tile(anchor, (len(weights), 1))
        information = np.tile(np.diag([1.0, 30.0]), (len(weights), 1, 1))
    else:
        mean, covariance = start.mean, start.covariance
        centres, information = start.centres, start.information
    pace, step = np.ones(len(weights)), np.zeros_like(centres)
    precision: Floats = _inverse(covariance)
    local = _quadratics(likelihood, centres, _inverse(information + precision))
    for _ in range(MOST_ROUNDS):
        information = information + pace[:, None, None] * (local.curvature - information)
        sharpness, previous = information + precision, step
        step = _times(_inverse(sharpness), local.slope - (local.centres - mean) @ precision)
        overshot = _inner(step + previous / 2, sharpness, previous) < 0
        pace = np.where(overshot, pace / 2, np.minimum(pace * 1.3, 1))
        aim = local.centres + pace[:, None] * _shortened(step)
        pull = _times(sharpness, aim) - precision @ mean

        mean, covariance = _normal_model(information, pull, weights, anchor, mean, covariance)
        precision = _inverse(covariance)
        spreads = _inverse(information + precision)
        moved = _shortened(_times(spreads, pull + precision @ mean) - local.centres)
        centres, bounds = local.centres + moved, local.bounds(mean, precision)
        distance = np.average(_inner(moved, information + precision, moved), weights=weights)
        if distance < TOLERANCE:
            break

        trial = _quadratics(likelihood, centres, spreads)
        worse = np.flatnonzero(trial.bounds(mean, precision) < bounds - 1)
        for new, old in zip(trial, local, strict=True):
            new[worse] = old[worse]
        local = trial
        pace[worse] /= 3
    settled = bool(distance < SETTLED)
    return Hierarchy(mean, covariance, centres, information, bounds, weights, settled)


def _quadratics(likelihood: Likelihood, centres: Floats, spreads: Floats) -> _Quadratics:
    """Stein's identities give the expected slope and curvature from values alone."""
    roots = np.linalg.cholesky(spreads)
    terms = _WEIGHTS * likelihood.at(centres[:, None] + _NODES @ roots.mT, likelihood.lapses)
    whiten = _inverse(roots).mT
    # Far from its peak a log likelihood may curve upward. Turning that over keeps the step uphill.
    curvature = whiten @ _absolute((terms @ _HERMITE).reshape(-1, 2, 2)) @ whiten.mT
    slope = _times(whiten, terms @ _NODES)
    return _Quadratics(centres, spreads, terms.sum(axis=1), slope, curvature)


def _determinant(matrices: Floats) -> Floats:
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def _inverse(matrices: Floats) -> Floats:
    """Of 2 by 2 matrices, for which LAPACK's overhead would be most of a fit's time."""
    adjugates = matrices[..., ::-1, ::-1].mT * _COFACTORS
    return np.asarray(adjugates / _determinant(matrices)[..., None, None])


def _absolute(matrices: Floats) -> Floats:
    """With both eigenvalues made positive: the square root of the square."""
    size = np.abs(_determinant(matrices))[:, None, None]
    squares = matrices @ matrices + size * _IDENTITY
    return np.asarray(squares / np.sqrt(squares[:, :1, :1] + squares[:, 1:, 1:] + 1e-200))


def _shortened(steps: Floats) -> Floats:
    return np.asarray(steps / np.abs(steps / _LONGEST_STEP).max(axis=1, keepdims=True).clip(1))


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _inner(left: Floats, matrices: Floats, right: Floats) -> Floats:
    return (left[:, None] @ matrices @ right[:, :, None])[:, 0, 0]


@njit(cache=True)
def _normal_model(
    information: Floats,
    pull: Floats,
    weights: Floats,
    anchor: Floats,
    mean: Floats,
    covariance: Floats,
) -> tuple[Floats, Floats]:
    """The population that best explains log likelihoods `pull . x - x . information . x / 2`.

    A Newton step for the mean alternates with an EM step for the covariance. The 2 by 2 algebra is
    written out, with p the population's precision and s a subject's posterior covariance.
    """
    b, u = mean[0], mean[1]
    c_bb, c_bu, c_uu = covariance[0, 0], covariance[0, 1], covariance[1, 1]
    total = weights.sum()
    for _ in range(100):
        p_bb, p_bu, p_uu = _invert(c_bb, c_bu, c_uu)
        sum_b = sum_u = sum_bb = sum_bu = sum_uu = all_bb = all_bu = all_uu = 0.0
        for i, weight in enumerate(weights):
            j_bb, j_bu, j_uu = information[i, 0, 0], information[i, 0, 1], information[i, 1, 1]
            s_bb, s_bu, s_uu = _invert(j_bb + p_bb, j_bu + p_bu, j_uu + p_uu)
            g_b, g_u = pull[i, 0] - j_bb * b - j_bu * u, pull[i, 1] - j_bu * b - j_uu * u
            d_b, d_u = s_bb * g_b + s_bu * g_u, s_bu * g_b + s_uu * g_u
            sum_b, sum_u = sum_b + weight * d_b, sum_u + weight * d_u
            sum_bb, all_bb = sum_bb + weight * d_b * d_b, all_bb + weight * s_bb
            sum_bu, all_bu = sum_bu + weight * d_b * d_u, all_bu + weight * s_bu
            sum_uu, all_uu = sum_uu + weight * d_u * d_u, all_uu + weight * s_uu
        g_b = p_bb * sum_b + p_bu * sum_u - _MEAN_PRECISION[0, 0] * (b - anchor[0])
        g_u = p_bu * sum_b + p_uu * sum_u - _MEAN_PRECISION[1, 1] * (u - anchor[1])
        q_bb, q_bu = p_bb * all_bb + p_bu * all_bu, p_bb * all_bu + p_bu * all_uu
        q_ub, q_uu = p_bu * all_bb + p_uu * all_bu, p_bu * all_bu + p_uu * all_uu
        v_bb, v_bu, v_uu = _invert(
            total * p_bb - q_bb * p_bb - q_bu * p_bu + _MEAN_PRECISION[0, 0],
            total * p_bu - q_bb * p_bu - q_bu * p_uu,
            total * p_uu - q_ub * p_bu - q_uu * p_uu + _MEAN_PRECISION[1, 1],
        )
        move_b, move_u = v_bb * g_b + v_bu * g_u, v_bu * g_b + v_uu * g_u
        b, u = b + move_b, u + move_u
        beyond = max(abs(b - mean[0]) / _LONGEST_STEP[0], abs(u - mean[1]) / _LONGEST_STEP[1])
        if beyond > 1:
            b, u = mean[0] + (b - mean[0]) / beyond, mean[1] + (u - mean[1]) / beyond
            break
        if move_b * g_b + move_u * g_u < 0.01:
            c_bb = (sum_bb + all_bb + _SCATTER[0, 0]) / total
            c_bu = (sum_bu + all_bu) / total
            c_uu = (sum_uu + all_uu + _SCATTER[1, 1]) / total
        if c_bb > 2 * covariance[0, 0] or c_uu > 2 * covariance[1, 1]:
            break
    return np.array([b, u]), np.array([[c_bb, c_bu], [c_bu, c_uu]])


@njit(cache=True)
def _invert(bb: float, bu: float, uu: float) -> tuple[float, float, float]:
    determinant = bb * uu - bu * bu
    return uu / determinant, -bu / determinant, bb / determinant
