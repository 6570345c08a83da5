"""Decide from the screen whether respondents use the scale in different ways, and whether as groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from stylemix.analysis.screen import Screen
from stylemix.analysis.steps import Probe
from stylemix.engine.estimation.cross_validation import HeldOut
from stylemix.engine.summaries.criteria import predictive
from stylemix.spec.result import Claim, ModelResult, VerdictOutcome

# Cross-validation speaks when a difference exceeds this many standard errors.
CLEAR = 2.0
# With fewer respondents, finding no style says little.
ENOUGH_RESPONDENTS = 200

Doubt = Literal[
    "too_few_models",
    "missing_rivals",
    "two_topics",
    "criteria_disagree",
    "not_repeated",
    "too_few_respondents",
]


@dataclass(frozen=True)
class Contest:
    """How far `model` is ahead of `other`: in BIC, and in standard errors of cross-validation."""

    model: str
    other: str
    bic: float
    errors: float


@dataclass(frozen=True)
class Decision:
    """`explained_by` is a probe that did better than the model in the lead."""

    outcome: VerdictOutcome
    model: str
    contest: Contest | None = None
    doubt: Doubt | None = None
    explained_by: tuple[Probe, ModelResult] | None = None


def decide(screen: Screen, held_out: Mapping[str, HeldOut], respondents: int) -> Decision:
    """Each claim must beat all simpler ones, and their probes, by BIC and then by cross-validation."""

    def contest(model: str, *claims: Claim) -> Contest:
        """Against the best of the others by each criterion."""
        others = [key for key, other in screen.compared.items() if other.claim in claims]
        by_bic = min(others, key=screen.bic)
        ours, theirs = (
            held_out[model],
            min((held_out[key] for key in others), key=lambda each: predictive(*each).value),
        )
        gap = predictive(theirs.log_likelihood - ours.log_likelihood, ours.weights, ours.squared_weights)
        return Contest(model, by_bic, screen.bic(by_bic) - screen.bic(model), gap.value / max(gap.se, 1e-9))

    leader, plain = screen.best(), screen.best("none")
    one_class, mixture = screen.best("none", "degree"), screen.best("groups")
    if not (leader and plain and one_class and screen.best("degree", "groups")):
        return Decision("unclear", leader or min(screen.models, key=screen.bic), doubt="too_few_models")

    explained_by = None
    if mixture:
        against = contest(mixture, "none", "degree")
        explained_by = _better_probe(screen, mixture, "none", "degree")
        if leader == mixture and not explained_by:
            doubt: Doubt | None = None
            if screen.missing_rivals:
                doubt = "missing_rivals"
            elif not screen.models[mixture].diagnostics.converged:
                doubt = "not_repeated"
            elif against.errors < CLEAR:
                doubt = "criteria_disagree"
            return Decision("unclear" if doubt else "groups", mixture, against, doubt)
        if leader == mixture and explained_by and explained_by[0] == "split":
            return Decision("unclear", one_class, against, "two_topics", explained_by)
        if against.errors > CLEAR and not explained_by:
            return Decision("unclear", one_class, against, "criteria_disagree")
        explained_by = explained_by if leader == mixture else None

    if one_class != plain:
        against = contest(one_class, "none")
        instead = _better_probe(screen, one_class, "none")
        if instead and instead[0] == "split":
            return Decision("unclear", plain, against, "two_topics", instead)
        if not instead:
            if against.errors < CLEAR:
                return Decision("unclear", one_class, against, "criteria_disagree")
            return Decision("degree", one_class, against, explained_by=explained_by)
        explained_by = instead

    against = contest(plain, "degree", "groups")
    if respondents < ENOUGH_RESPONDENTS:
        return Decision("unclear", plain, against, "too_few_respondents")
    if against.errors < -CLEAR and not explained_by and not _better_probe(screen, against.other, "none"):
        return Decision("unclear", plain, against, "criteria_disagree")
    return Decision("none", plain, against, explained_by=explained_by)


def _better_probe(screen: Screen, model: str, *claims: Claim) -> tuple[Probe, ModelResult] | None:
    """The best probe of a model with one of these claims, if it beats both `model` and its own base."""
    kinds: tuple[Probe, ...] = ("uneven", "split", "careless")
    better = [
        (result.bic, kind, result)
        for kind in kinds
        for base, result in screen.probed(kind).items()
        if result.claim in claims
        and result.bic is not None
        and result.bic < min(screen.bic(model), screen.bic(base))
    ]
    return min(better, key=lambda entry: entry[0])[1:] if better else None
