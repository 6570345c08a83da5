"""Decide which model speaks for the answers, and so what is found of each style."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from stylemix.analysis.plan.screen import Screen
from stylemix.engine.estimation.cross_validation import HeldOut
from stylemix.engine.models.catalogue import model_for
from stylemix.engine.summaries.criteria import predictive
from stylemix.spec.result import ENOUGH_RESPONDENTS, STRONG_EVIDENCE, Finding, Style, VerdictOutcome

# A mixture's lead must hold in cross-validation, by this many standard errors.
CONFIRMS = 1.0
# With fewer respondents, not even a continuous style is claimed.
_FEWEST_FOR_A_STYLE = 50

Doubt = Literal["not_tested", "no_mixture", "nothing_to_see", "too_few_respondents"]


@dataclass(frozen=True)
class Decision:
    """`rival` is the best model with a simpler claim. An `unconfirmed` mixture led by one criterion only."""

    outcome: VerdictOutcome
    model: str
    findings: Mapping[Style, Finding] = field(default_factory=dict)
    rival: str | None = None
    unconfirmed: str | None = None
    doubt: Doubt | None = None


def decide(screen: Screen, held_out: Mapping[str, HeldOut], respondents: float) -> Decision:
    """`respondents` is their effective number, which unequal weights lower."""
    selection, plain, mixture = screen.selection, screen.best("none"), screen.leading_mixture
    key = screen.best(without=screen.mixtures)
    if not (selection and plain and key):
        return Decision("unclear", mixture or key or min(screen.models, key=screen.bic), doubt="not_tested")
    if screen.bic(key) > screen.bic(plain) - STRONG_EVIDENCE:
        key = plain
    rival = plain if key != plain else None
    if mixture and _is_confirmed(mixture, screen, held_out):
        key, rival, mixture = mixture, screen.best("none", "degree"), None

    model = model_for(key, screen.spec)
    enough = respondents >= (_FEWEST_FOR_A_STYLE if model.claim == "degree" else ENOUGH_RESPONDENTS)
    held = [style for style in model.styles if style in selection.sizes] or model.styles[:1]
    # A battery's one trait is a style.
    claim = model.claim
    if not screen.spec.scales and "acquiescence" in selection.sizes:
        held, claim = [*held, "acquiescence"], "degree" if claim == "none" else claim

    def finding(style: Style) -> Finding:
        if style in held and enough:
            return "groups" if claim == "groups" and model.grouped in (None, style) else "degree"
        return "cannot_tell" if selection.needs[style] or respondents < ENOUGH_RESPONDENTS else "none"

    findings = {style: finding(style) for style in selection.needs}
    if not enough or (model.claim == "none" and all(selection.needs.values())):
        return Decision("unclear", key, findings, doubt="nothing_to_see" if enough else "too_few_respondents")
    if claim == "none" and screen.lost_every_mixture:
        return Decision("unclear", key, findings, doubt="no_mixture")
    assert claim != "exploration"
    return Decision(claim, key, findings, rival, mixture)


def _is_confirmed(mixture: str, screen: Screen, held_out: Mapping[str, HeldOut]) -> bool:
    """Whether it was found again from another start, and predicts better than any model without groups."""
    others = [each for key, each in held_out.items() if screen.models[key].claim != "groups"]
    if mixture not in held_out or not others:
        return False
    ours, theirs = held_out[mixture], min(others, key=lambda each: predictive(*each).value)
    gap = predictive(theirs.log_likelihood - ours.log_likelihood, ours.weights, ours.squared_weights)
    return screen.models[mixture].diagnostics.converged and gap.value > CONFIRMS * gap.se
