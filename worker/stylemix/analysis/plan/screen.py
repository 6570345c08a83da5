"""What the finished searches have shown so far. No numerics, since the plan reads it too."""

from collections.abc import Iterable, Mapping

from stylemix.analysis.plan.step import SELECT, Outcome
from stylemix.engine.models.catalogue import model_for
from stylemix.engine.models.more_classes import CARELESS
from stylemix.spec.base import Document
from stylemix.spec.result import STRONG_EVIDENCE, ModelResult, Style, StyleClaim
from stylemix.spec.specification import Spec

FAR_BEHIND = 100


class Selection(Document):
    """The keys of the best joint model and of that with content alone, and the best one's fit to the sample.

    `sizes` has the highest and the lowest tenth of each style that was found, and `needs` what the
    questionnaire lacks to show each style, or None. `clusters` name items that share more than their trait.
    """

    baseline: str
    best: str
    log_likelihood: float
    parameters: int
    shows_any_style: bool
    sizes: dict[Style, tuple[float, float]]
    needs: dict[Style, str | None]
    clusters: list[list[str]]


class Screen:
    """`models` holds those of `keys` that were fitted, and `compared` those that the verdict may weigh."""

    def __init__(self, spec: Spec, finished: Mapping[str, Outcome], keys: Iterable[str]) -> None:
        self.spec = spec
        searches = {key: finished.get(f"search:{key}", Outcome()).summary for key in keys}
        self.models = {key: ModelResult.model_validate(found) for key, found in searches.items() if found}
        fitted = [bool(found) for key, found in searches.items() if model_for(key, spec).claim == "groups"]
        self.lost_every_mixture = bool(fitted) and not any(fitted)
        selected = finished.get(SELECT, Outcome()).summary
        self.selection = Selection.model_validate(selected) if selected else None
        # Densities are never compared with probabilities.
        continuous = all(model.continuous for model in self.models.values())
        self.compared = {
            key: model
            for key, model in self.models.items()
            if model.continuous == continuous and model.claim != "exploration" and self._is_credible(key)
        }

    def best(self, *claims: StyleClaim, without: Iterable[str] = ()) -> str | None:
        """Of the compared models, or of those that make one of these claims, that with the lowest BIC."""
        keys = [key for key, model in self.compared.items() if model.claim in (claims or [model.claim])]
        return min((key for key in keys if key not in without), key=self.bic, default=None)

    @property
    def mixtures(self) -> list[str]:
        """Those whose classes have items of their own, as in the papers."""
        groups = (key for key, model in self.compared.items() if model.claim == "groups")
        return [key for key in groups if not model_for(key, self.spec).joint]

    @property
    def leading_mixture(self) -> str | None:
        """BIC is harsh on a mixture's many parameters, so the best one leads if it beats every other kind of
        model by the sample-size-adjusted BIC. That does not hold for a third numbered class, since one more
        free class can nearly always be found."""
        if not (mixture := min(self.mixtures, key=self.bic, default=None)):
            return None
        criterion = self.bic if model_for(mixture, self.spec).exchangeable > 2 else self.adjusted_bic
        others = set(self.compared).difference(self.mixtures)
        return mixture if all(criterion(mixture) < criterion(key) for key in others) else None

    @property
    def contenders(self) -> list[str]:
        """A leading mixture, and the models without groups that by their AIC may predict best."""
        others = {key: model.aic or 0.0 for key, model in self.compared.items() if model.claim != "groups"}
        close = [key for key, aic in others.items() if aic < min(others.values()) + FAR_BEHIND]
        return [mixture, *close] if (mixture := self.leading_mixture) else []

    def is_far_behind(self, key: str) -> bool:
        best = self.best() or key
        gaps = self.bic(key) - self.bic(best), self.adjusted_bic(key) - self.adjusted_bic(best)
        return key in self.compared and min(gaps) > FAR_BEHIND

    def bic(self, key: str) -> float:
        return self.models[key].bic or 0.0

    def adjusted_bic(self, key: str) -> float:
        return self.models[key].adjusted_bic or 0.0

    def _is_credible(self, key: str) -> bool:
        """On a rigid baseline, a style or a careless class can win by taking up other misfit."""
        model = model_for(key, self.spec)
        if self.selection is None or key == self.selection.best:
            return True
        if any(group.name == CARELESS and not group.ignores_items for group in model.classes):
            return False
        if not model.styles or model.joint:
            return not model.styles
        baseline = self.selection.baseline
        stands_out = baseline in self.models and self.bic(key) < self.bic(baseline) - STRONG_EVIDENCE
        return self.selection.shows_any_style or (model.claim == "groups" and stands_out)
