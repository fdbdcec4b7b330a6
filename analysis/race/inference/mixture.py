"""The model: a finite mixture of rules of behaviour, fitted to one treatment.

Subject i follows rule r with probability p[r]. In turn t they aim for

    aim[r](t) - level[i] + noise[i] * e[t],    e[t] standard normal,

and hold on reaching that, or name the nearest number of dice. A share of all choices are random
lapses. Within a rule, level and log noise are independent and normal between subjects, so

    L[i] = sum over r of p[r] * integral of P(choices of i | r, level, noise) dN[r](level, noise).

The bias is the benchmark minus the aim without noise, averaged over the turns played. The EM
algorithm maximises the likelihood. Many fits run side by side, each with its own weights on the
subjects: the first has everyone, and each of the others leaves out a group for the jackknife.

Dempster, Laird and Rubin (1977), Journal of the Royal Statistical Society B 39(1), give the
algorithm. Moffatt (2016), Experimetrics, describes such mixtures of types with lapses.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, log, sqrt
from typing import Final, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr

from analysis.behaviour.rules import Logit, RandomChoice, Rule, with_lapses
from analysis.behaviour.turns import Floats, Ints, Mask, Turns, spacing
from analysis.race.codebook import STAKES_UNKNOWN
from analysis.race.inference import likelihood
from analysis.race.inference.likelihood import ParameterGrid
from analysis.race.inference.sample import ALLOWANCE, Play, Refits, TreatmentPlay
from analysis.statistics.jackknife import Jackknife, without_interval

LEAST_GAIN: Final = 5.0
"""The log likelihood that a rule must add: one for each of its parameters, as in Akaike's test."""

_MOST_STEPS: Final = 300
_FEWEST_REFIT_STEPS, _REFIT_WORK = 50, 100_000
"""The jackknife's refits of a large sample stop sooner: at this many steps times subjects. Later
steps only trade followers between variants that make the same choices."""
_ROUGHLY_SETTLED, _SETTLED = 0.1, 0.004
_FEWEST_FOLLOWERS: Final = 0.01
_LEVEL_SPREAD, _NOISE_SPREAD = 4.0, 2.0
"""A weak prior on each rule's spreads, in points and in places of the grid, with the weight of one
subject. Otherwise a rule could shrink around one person: Fraley and Raftery (2007), Journal of
Classification 24(2)."""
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


def fit_mixture(log_likelihoods: Floats, levels: Floats, rules: Ints, weights: Floats) -> Mixture:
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
    parameters, converged = em.run(parameters, _SETTLED)
    copies = Parameters(*(np.repeat(each, len(weights), axis=1) for each in parameters))
    steps = max(_FEWEST_REFIT_STEPS, min(_MOST_STEPS, _REFIT_WORK // weights.shape[1]))
    refits, settled = em.run(copies, _SETTLED, steps)
    return em.result(refits, settled or (converged and steps < _MOST_STEPS))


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

    def run(
        self, parameters: Parameters, settled: float, steps: int = _MOST_STEPS
    ) -> tuple[Parameters, bool]:
        """Steps until no rule's followers change by `settled` subjects, or points each."""
        weights = self.weights[: parameters.share.shape[1]]
        subjects = weights.sum(axis=1)
        for _ in range(steps):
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


LEAST_LAPSES: Final = 0.002
"""So that one slip of the finger cannot rule out a subject's rule."""
MANY_LAPSES: Final = 0.01
_MOST_LAPSES: Final = 0.5
_MOST_ROUNDS: Final = 5
_FEWEST_AIMING: Final = 0.2
"""Where nearly all choose at random, the few who seem not to may only have been lucky."""
_TRACKING_ALLOWANCE: Final = 0.05
"""Tracking is fitted in sixths, which can move its mean about this far."""


@dataclass(frozen=True, eq=False)
class Model:
    """A treatment's fitted mixture. Arrays by rule are for `rules`, those that have followers."""

    sample: TreatmentPlay
    refits: Refits
    grid: ParameterGrid
    log_likelihoods: Floats
    lapses: float
    mixture: Mixture

    @classmethod
    def fit(cls, sample: TreatmentPlay, rules: Sequence[Rule], refits: Refits) -> "Model":
        """Alternates between the mixture and the rate of lapses, until the rate settles."""
        grid, lapses = ParameterGrid.around(sample, rules), LEAST_LAPSES
        for _ in range(_MOST_ROUNDS):
            table = grid.log_likelihoods(sample, lapses)
            fitted = fit_mixture(table, grid.levels, np.arange(len(rules)), refits.weights)
            model = cls(sample, refits, grid, table, lapses, fitted)
            lapses = model._likeliest_lapses()
            if abs(lapses - model.lapses) < max(0.2 * lapses, LEAST_LAPSES):
                break
        return model

    def restricted(self, keep: Callable[[Rule], bool]) -> "Model":
        """Fitted again with only some of the rules."""
        if all(map(keep, self.rules)):
            return self
        rules = np.flatnonzero([keep(rule) for rule in self.grid.rules])
        fitted = fit_mixture(self.log_likelihoods, self.grid.levels, rules, self.refits.weights)
        return replace(self, mixture=fitted)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.grid.rules[index] for index in self.mixture.rules)

    @property
    def names(self) -> set[str]:
        """Of the rules that were tried, with followers or not."""
        return {rule.name for rule in self.grid.rules}

    @property
    def log_likelihood(self) -> float:
        return float(self.mixture.log_likelihoods[self.sample.chose].sum())

    def which(self, test: Callable[[Rule], bool]) -> Mask:
        return np.array([test(rule) for rule in self.rules], bool)

    @cached_property
    def aiming(self) -> Floats:
        """`mixture.follows`, but 0 for random choice, which has no aim."""
        return self.mixture.follows * self.which(has_aim)[:, None, None]

    @cached_property
    def aims(self) -> Floats:
        """`(rules, fits, subjects)`: the subject's mean aim over their turns, under the rule."""
        at_level_0 = [self._per_turn(rule.aims) for rule in self.rules]
        return np.array(at_level_0)[:, None] - self.mixture.levels + self._hidden_by_busts()

    def _hidden_by_busts(self) -> Floats | float:
        """Where busts tell nothing, only the turns that escaped one are seen, and they aimed low.

        Each further point of aim cuts the chance of escaping by the same `rate`. That lowers the
        mean of a normal aim by the rate times its variance, and leaves the variance as it is.
        """
        if STAKES_UNKNOWN not in self.sample.lacks:
            return 0.0
        race = self.sample.plays[0].turns.race
        rate = -log(1 - race.bust_chance) / race.points_per_die
        return np.asarray(rate * self._turn_noises**2)[:, None]

    def caution_from_noise(self) -> float:
        """The points of the bias that would be noise, were each turn's noise drawn at every choice.

        Every choice is then a chance to stop by mistake. The turns end much as if they had one aim
        each, which was lower and varied a little less. So each fitted noise implies such a gap.
        """
        die = self.sample.plays[0].turns.race.points_per_die
        spreads = die * np.geomspace(0.02, 20, 40)
        totals = np.linspace(-6, 6, 121)[:, None] * spreads
        earlier = totals - die * np.arange(240)[:, None, None]
        stops = -np.diff(np.exp(log_ndtr(-earlier / spreads).sum(axis=0)), axis=0)
        aims = (totals[1:] + totals[:-1]) / 2
        mean = (stops * aims).sum(axis=0)
        gaps = np.interp(
            self._turn_noises, np.sqrt((stops * (aims - mean) ** 2).sum(axis=0)), -mean
        )
        turns = self.aiming[:, 0] * self.sample.turns * self.sample.chose
        return float(np.average(gaps, weights=turns))

    @cached_property
    def _turn_noises(self) -> Floats:
        """`(rules, subjects)`: the standard deviation of a turn's aim, or 0 without one aim."""
        noises = np.array([self.noise(at, own) for at, own in enumerate(self.mixture.noises)])
        return np.asarray(noises * self.which(has_one_aim_a_turn)[:, None])

    @cached_property
    def biases(self) -> Floats:
        """`(rules, fits, subjects)`: the subject's mean benchmark minus that aim."""
        return self._per_turn(lambda turns: turns.benchmark) - self.aims

    @cached_property
    def slopes(self) -> Floats:
        """For each rule, the points of aim for each point of benchmark, in the turns played."""
        turns = [play.turns for play in self.sample.plays]
        benchmark = np.concatenate([each.benchmark - each.benchmark.mean() for each in turns])
        aims = [np.concatenate([rule.aims(each) for each in turns]) for rule in self.rules]
        return np.asarray(np.array(aims) @ benchmark / (benchmark @ benchmark or np.nan))

    @cached_property
    def past_goal(self) -> Floats:
        """`(rules, fits, subjects)`: the mean points by which the aim lies past the goal.

        Whoever aims there just rolls until they win, so only a number of dice shows such an aim.
        """
        points, shares = np.zeros((2, len(self.rules), len(self.sample.group)))
        for index, rule in enumerate(self.rules):
            for play in (play for play in self.sample.plays if not play.turns.race.turns.in_dice):
                race = play.turns.race
                goal = (np.ceil(play.turns.needed / spacing(race)) - 0.5) * spacing(race)
                past = rule.aims(play.turns) - self.mixture.levels[index, 0, play.subject] - goal
                points[index] += np.bincount(play.subject, past.clip(0), points.shape[1])
                shares[index] += np.bincount(play.subject, past > 0, points.shape[1])
        moved = self.mixture.levels - self.mixture.levels[:, :1]
        return np.asarray((points[:, None] - shares[:, None] * moved) / self.sample.turns.clip(1))

    def bias(self, up_to_goal: bool = False) -> Jackknife:
        """The benchmark minus the aim, over the turns of subjects who have one."""
        turns, follows = self.sample.turns * self.sample.chose, self.aiming[:, 0]
        if follows.sum(axis=0)[self.sample.chose].mean() < _FEWEST_AIMING:
            return without_interval()
        squares = (self.biases[:, 0] - np.nan_to_num(self.expected(self.biases))) ** 2
        variances = (follows * (squares + self.mixture.level_variances)).sum(axis=0)
        least = sqrt(turns**2 @ variances) / (turns @ follows.sum(axis=0))
        biases = self.biases + self.past_goal if up_to_goal else self.biases
        totals, counts = (self.aiming * biases).sum(axis=0), self.aiming.sum(axis=0)
        # Busts that tell nothing move the other variants too, by up to another half point.
        allowance = ALLOWANCE * (1 + (STAKES_UNKNOWN in self.sample.lacks))
        return self.refits.mean(turns * totals, turns * counts, least, allowance)

    def tracking(self) -> Jackknife:
        """Never surer than a slope through the stops seen, were each off by one die."""
        stops = [
            play.turns.benchmark[play.choices.turn[play.stops]] / play.turns.race.points_per_die
            for play in self.sample.plays
        ]
        least = 1 / sqrt(sum(len(each) * each.var() for each in stops if len(each)) + 1)
        totals = np.tensordot(self.slopes, self.aiming, 1)
        return self.refits.mean(totals, self.aiming.sum(axis=0), least, _TRACKING_ALLOWANCE)

    def share(self, *names: str) -> Jackknife:
        """Never surer than the share of as many subjects whose rules were known."""
        follows = self.mixture.follows[self.which(lambda rule: rule.name in names)].sum(axis=0)
        subjects = self.sample.chose.sum() + 4
        share = (follows[0] @ self.sample.chose + 2) / subjects
        return self.refits.mean(follows, np.ones(1), sqrt(share * (1 - share) / subjects))

    def expected(self, values: Floats) -> Floats:
        """Each subject's mean of a value over the rules with an aim, by their probabilities."""
        follows = self.aiming[:, 0]
        with np.errstate(invalid="ignore"):
            return np.asarray((follows * values[:, 0]).sum(axis=0) / follows.sum(axis=0))

    @cached_property
    def likeliest(self) -> Ints:
        """Each subject's likeliest variant, as a place in `rules`."""
        return np.asarray(self.mixture.follows[:, 0].argmax(axis=0))

    def noise(self, rule: int, place: Floats) -> Floats:
        """A standard deviation or a precision, from its place in the grid."""
        noises = self.grid.noises[self.mixture.rules[rule]]
        return np.asarray(np.exp(np.interp(place, np.arange(len(noises)), np.log(noises))))

    def followers(self) -> Iterator[tuple[Rule, Play, Floats, Floats]]:
        """Each rule's likeliest followers: their play, and the level and noise at each choice."""
        for index, rule in enumerate(self.rules):
            noises = self.noise(index, self.mixture.noises[index])
            for play in self.sample.plays:
                own = play.in_turns(((self.likeliest == index) & self.sample.chose)[play.subject])
                if len(own.rows):
                    yield rule, own, self.mixture.levels[index, 0, own.chooser], noises[own.chooser]

    def _per_turn(self, value: Callable[[Turns], Floats]) -> Floats:
        values = [value(play.turns) for play in self.sample.plays]
        return np.asarray(self.sample.per_subject(values) / self.sample.turns.clip(1))

    def _likeliest_lapses(self) -> float:
        made = [
            (likelihood.chances(rule, play.choices, level, noise), likelihood.moves(play.choices))
            for rule, play, level, noise in self.followers()
            if has_aim(rule)
        ]
        if not made:
            return self.lapses
        chances, moves = map(np.concatenate, zip(*made, strict=True))
        best = minimize_scalar(
            lambda x: -np.log(with_lapses(chances, exp(x), moves)).sum(),
            bounds=(log(LEAST_LAPSES), log(_MOST_LAPSES)),
            options={"xatol": 0.05},
        )
        return exp(best.x)


def has_aim(rule: Rule) -> bool:
    return not isinstance(rule, RandomChoice)


def has_one_aim_a_turn(rule: Rule) -> bool:
    """Whether the rule takes each turn's stop at face value, as the shortfall does."""
    return not (isinstance(rule, Logit | RandomChoice) or rule.redrawn)


def describe_model(rules: Sequence[Rule] = ()) -> str:
    """The model in one paragraph, for a report or a preregistration.

    Parameters
    ----------
    rules : sequence of Rule, optional
        A researcher's own rules.

    Returns
    -------
    str

    Examples
    --------
    >>> describe_model().startswith("Each subject follows one rule")
    True
    """
    own = "".join(f"the rule “{name}”; " for name in dict.fromkeys(rule.name for rule in rules))
    return (
        "Each subject follows one rule: the equilibrium; an aim that tracks the equilibrium's "
        "partly, by one to five sixths; a fixed aim in points; a fixed count of dice; keeping "
        f"pace with the rival; {own}or random choice. A subject has a level of their own, which "
        "shifts the rule's aim, and a noise of their own. Noise is a normal error in the aim, "
        "drawn once a turn. For the equilibrium and a fixed aim it may instead be drawn at each "
        "choice, and for the equilibrium it may be logit choice on the true win probabilities. "
        "Within each of these variants, level and log noise are normal between subjects, and a "
        "common share of all choices are random lapses. The mixture is fitted to each treatment "
        "by maximum likelihood, keeping the variants that each add at least 5 to the log "
        "likelihood. The bias is the benchmark minus the aim without noise, averaged over the "
        "turns played by subjects who have an aim. Standard errors come from refitting without "
        "each matching group in turn, and intervals of the bias allow for half a point of "
        "systematic error. An aim past the goal cannot be seen, so a verdict must also hold with "
        "aims cut at the points needed."
    )
