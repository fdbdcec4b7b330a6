"""The equilibrium's threshold and logit variants, each fitted to everyone, and compared.

They are the usual models of the literature, and `jrg power` takes its settings from them. Neither
gives the bias: both misread subjects who follow a rule of thumb.
"""

from collections.abc import Mapping
from typing import Final

import numpy as np

from analysis.behaviour.rules import LOGIT, THRESHOLD, Logit
from analysis.race.inference.model import MANY_LAPSES, Model, has_aim
from analysis.race.inference.results import Alone, Basis, Comparison, ModelFit

_NEARLY_ALL: Final = 0.8


def fitted_alone(model: Model) -> dict[Alone, Model]:
    return {
        "threshold": model.restricted(lambda rule: rule is THRESHOLD),
        "logit": model.restricted(lambda rule: rule is LOGIT),
    }


def model_fit(name: Alone, alone: Model) -> ModelFit:
    fitted = alone.mixture.parameters
    place, spread = fitted.noise[0, 0], fitted.noise_spread[0, 0]
    low, typical, high = alone.noise(0, place + spread * np.array([-1, 0, 1]))
    return ModelFit(
        model=name,
        bias=alone.bias().estimate(),
        bias_spread=float(fitted.level_spread[0, 0]),
        noise=float(typical),
        noise_spread=float(abs(np.log(high / low)) / 2),
        log_likelihood=alone.log_likelihood,
        converged=alone.mixture.converged,
    )


def compare(model: Model, alone: Mapping[Alone, Model]) -> Comparison:
    lead = alone["logit"].mixture.log_likelihoods - alone["threshold"].mixture.log_likelihoods
    total = float(lead[model.sample.chose].sum())
    shares = model.mixture.parameters.share[:, 0]
    return Comparison(
        better="logit" if total > 0 else "threshold",
        log_likelihood_ratio=abs(total),
        p_value=model.refits.mean(lead, np.ones(1)).estimate().p_value,
        logit_share=float(shares[model.which(lambda rule: rule is LOGIT)].sum()),
        basis=_basis(model),
    )


def _basis(model: Model) -> Basis:
    if model.lapses > MANY_LAPSES:
        return "lapses"
    shares = model.mixture.parameters.share[:, 0] * model.which(has_aim)
    logit = model.which(lambda rule: isinstance(rule, Logit))
    redrawn = model.which(lambda rule: rule.redrawn)
    kinds: dict[Basis, np.ndarray] = {"logit": logit, "redrawn": redrawn}
    kinds["threshold"] = ~logit & ~redrawn
    most = (name for name, kind in kinds.items() if shares @ kind > _NEARLY_ALL * shares.sum())
    return next(most, "mixture")
