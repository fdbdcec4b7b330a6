"""The model in words."""

from collections.abc import Sequence

from analysis.behaviour.rules import Rule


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
        "systematic error."
    )
