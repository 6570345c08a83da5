"""Choose a joint model: what content alone explains, which styles there are, whether they form classes, and
whether anyone answered badly. Bad answering is allowed for throughout, so that it cannot make a style."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from stylemix.engine.estimation.joint_search import JointFit, Known, fit_joint, start_from
from stylemix.engine.estimation.priors import weak_priors
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.likelihood.threads import side_by_side
from stylemix.engine.models.declaration import Item
from stylemix.engine.models.joint import STYLES, Choice, forms_for, why_unseen
from stylemix.engine.models.parameters import Parameter
from stylemix.engine.models.structure import Structure
from stylemix.engine.summaries.style_sizes import StyleSize, style_size
from stylemix.spec.answers import BATTERY
from stylemix.spec.result import STRONG_EVIDENCE, Style

# A style counts if its highest and its lowest tenth differ in this part of their answers.
MATERIAL_GAP = 0.15
# One that correlates more with the scales' traits only mends the shape of their items.
_MOST_CONTENT = 0.8
# Classes count if they make two humps at least this many SDs apart, and each has at least this share.
SEPARATION, SMALLEST_CLASS = 2.5, 0.08


class Selector:
    """Each model starts from the one that it extends. `sizes` are those of the styles that were found."""

    def __init__(self, items: Sequence[Item], patterns: Patterns) -> None:
        self.items, self.patterns = items, patterns
        self.fits: dict[Choice, JointFit] = {}
        self._sizes = cache(self._measure_sizes)
        baselines = [Choice(form) for form in forms_for(items)]
        side_by_side(self.bic, baselines)
        self.baseline = min(baselines, key=self.bic)
        styled = self._with_styles(self._extended(self.baseline, replace(self.baseline, careless=True)))
        self.sizes = self._sizes(styled)
        if items[0].scale == BATTERY:
            size = style_size(self.fits[styled].structure, self.fits[styled].theta, "acquiescence")
            self.sizes |= {"acquiescence": size} if size.own >= MATERIAL_GAP else {}
        shaped = min([styled, *side_by_side(partial(self._shaped, styled), styled.styles)], key=self.bic)
        self.with_careless = self.fits[shaped]
        attentive = self._extended(shaped, replace(shaped, careless=False))
        self.best = shaped if self._beats(shaped, attentive) else attentive

    @property
    def shows_any_style(self) -> bool:
        """Whether one improves the fit, however small it is."""
        content = replace(self.baseline, careless=True)
        return any(choice.styles and self._beats(choice, content) for choice in self.fits if choice.careless)

    def bic(self, choice: Choice, known: Known | None = None) -> float:
        if choice not in self.fits:
            structure = Structure(choice.model, self.items)
            start = start_from(structure, self.patterns, known or {})
            self.fits[choice] = fit_joint(structure, self.patterns, weak_priors(structure), start)
        fit = self.fits[choice]
        return fit.structure.free_parameters * math.log(self.patterns.weights.sum()) - 2 * fit.log_likelihood

    def _extended(self, fitted: Choice, choice: Choice) -> Choice:
        """Fit `choice`, from the estimates of `fitted` and, in another form, those of its baseline."""
        known = self.fits[fitted].known
        if choice.form != fitted.form:
            known = {name: value for name, value in known.items() if not name.node}
            known |= self.fits[Choice(choice.form)].known
        self.bic(choice, known)
        return choice

    def _beats(self, choice: Choice, other: Choice) -> bool:
        return self.bic(choice) < self.bic(other) - STRONG_EVIDENCE

    def _with_styles(self, best: Choice) -> Choice:
        """Add the best style while there is one. The first also settles the form."""
        hopeful = [style for style in STYLES if not why_unseen(style, self.items)]
        while hopeful:
            tried = {style: best.with_styles({*best.styles, style}) for style in hopeful}
            side_by_side(partial(self._extended, best), list(tried.values()))
            ranked = sorted((each for each in tried.values() if self._beats(each, best)), key=self.bic)
            if not (found := next(filter(self._is_material, ranked), None)):
                break
            hopeful = [s for s, each in tried.items() if each != found and self.bic(each) < self.bic(best)]
            forms = [found.form] if best.styles else forms_for(self.items)
            rivals = (self._extended(found, replace(found, form=form)) for form in forms)
            best = min(filter(self._is_material, rivals), key=self.bic)
        return best

    def _measure_sizes(self, choice: Choice) -> dict[Style, StyleSize]:
        fit = self.fits[choice]
        return {style: style_size(fit.structure, fit.theta, style) for style in choice.styles}

    def _is_material(self, choice: Choice) -> bool:
        sizes = self._sizes(choice).values()
        return all(
            min(size.own, size.high - size.low) >= MATERIAL_GAP and size.content < _MOST_CONTENT
            for size in sizes
        )

    def _shaped(self, normal: Choice, style: Style) -> Choice:
        """Where two classes fit better than a normal style, a skewed or flat one may do as well."""
        grouped = self._extended(normal, replace(normal, grouped=style))
        if not self._beats(grouped, normal):
            return normal
        skewed, known = self._extended(normal, replace(normal, skewed=style)), self.fits[grouped].known
        apart, share = 1 / known[Parameter("trait_sd", part=style)], known[Parameter("share", part=style)]
        if _are_distinct(apart, min(share, 1 - share)) and self._beats(grouped, skewed):
            return grouped
        return skewed if self._beats(skewed, normal) else normal


def _are_distinct(apart: float, share: float) -> bool:
    """Whether two normal classes make two humps. A small class near a large one is only its tail."""
    if apart < SEPARATION or share < SMALLEST_CLASS:
        return False
    root = math.sqrt(apart**2 - 4)
    return math.log((1 - share) / share) < 2 * math.log((apart - root) / 2) + apart * root / 2
