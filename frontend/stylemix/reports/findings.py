"""An analysis's files, seen through one chosen model."""

import io
from collections.abc import Callable
from copy import copy
from functools import cached_property

from stylemix.analysis.plan.step import RESULT_FILE
from stylemix.engine.models.catalogue import model_for
from stylemix.engine.models.declaration import CLUSTER, Model
from stylemix.engine.models.more_classes import CARELESS
from stylemix.spec.answers import scales_of
from stylemix.spec.decisions import Decisions
from stylemix.spec.details import ModelDetails
from stylemix.spec.effects import COMPARED_SCORES_FILE, EFFECTS_FILE, Effects
from stylemix.spec.errors import InputError
from stylemix.spec.quality import Quality
from stylemix.spec.result import Result

Read = Callable[[str], bytes]


class Findings:
    """By default the model is the preferred one, the verdict's, or the one with the lowest BIC."""

    def __init__(self, read: Read, key: str | None = None) -> None:
        self.read = read
        self.result = result = Result.model_validate_json(read(RESULT_FILE))
        ranked = sorted(result.models.items(), key=lambda entry: entry[1].bic or float("inf"))
        self.fitted = {key: model for key, model in ranked if model.error is None}
        if not self.fitted:
            raise InputError("No model could be fitted, so there is nothing to report.", "no_model")
        # Densities are never compared with probabilities.
        only_lines = all(model.continuous for model in self.fitted.values())
        self.rivals = {key: model for key, model in self.fitted.items() if model.continuous == only_lines}
        self.lowest_bic = next(iter(self.rivals))
        # A bootstrap adds a mixture without the user's anchors, which may win, but was not asked for.
        anchored = result.spec.anchors and self.declared(result.verdict.model).base
        favoured = [result.spec.preferred, anchored, result.verdict.model, self.lowest_bic]
        self.key = key or next(each for each in favoured if isinstance(each, str) and each in self.fitted)
        if self.key not in self.fitted:
            raise InputError(f"This analysis has no fitted model '{self.key}'.", "unknown_model")
        self.model = self.fitted[self.key]
        self.is_estimated = result.complete or self.model.has_effects
        self.is_joint = self.declared(self.key).joint
        # A joint model's careless class is no way of using the scale, and is reported as quality.
        self.classes = {
            name: each
            for name, each in self.model.classes.items()
            if not (self.is_joint and name == CARELESS)
        }
        self.is_mixture = len(self.classes) > 1
        # A mixture gives classes on any data, so they are reported unless the verdict is against them.
        self.has_groups = self.is_mixture and result.verdict.outcome not in ("degree", "none")
        self.clusters = [each for each in self.model.traits if each.startswith(CLUSTER)]
        content = [*(result.spec.scales or ()), *self.clusters]
        self.styles = [each for each in self.model.traits if each not in content]
        self.is_bayesian = result.spec.method == "bayes"
        self.quality, self.decisions = result.quality, Decisions()

    def reviewed(self, quality: Quality, decisions: Decisions) -> Findings:
        """The same, with the flags that an analyst's cut-off and decisions leave."""
        findings = copy(self)
        findings.quality, findings.decisions = quality, decisions
        return findings

    def declared(self, key: str) -> Model:
        return model_for(key, self.result.spec)

    def by_class[Value](self, values: dict[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in values.items() if name in self.classes}

    @property
    def mixtures(self) -> list[str]:
        return [key for key, model in self.fitted.items() if len(model.classes.keys() - {CARELESS}) > 1]

    @cached_property
    def of_verdict(self) -> Findings:
        key = self.result.verdict.model
        return Findings(self.read, key) if key != self.key and key in self.fitted else self

    @cached_property
    def details(self) -> ModelDetails:
        return ModelDetails.model_validate_json(self.read(f"{self.key}/details.json"))

    @cached_property
    def effects(self) -> Effects | None:
        if not self.model.has_effects:
            return None
        return Effects.model_validate_json(self.read(f"{self.key}/{EFFECTS_FILE}"))

    @cached_property
    def weights(self) -> list[float] | None:
        """The survey weight of every uploaded respondent, if the analysis has weights."""
        import pandas as pd

        key = next((key for key, model in self.fitted.items() if model.has_effects), None)
        if not (key and self.result.spec.weight):
            return None
        return list(
            pd.read_csv(io.BytesIO(self.read(f"{key}/{COMPARED_SCORES_FILE}")), usecols=["weight"])["weight"]
        )

    @cached_property
    def scales(self) -> dict[str, list[str]]:
        """Without the items that were set aside, once the model is estimated."""
        scales = {scale.name: list(scale.items) for scale in scales_of(self.result.spec)}
        if not self.is_estimated:
            return scales
        used = {parameter.item for parameter in self.details.items}
        return {name: kept for name, items in scales.items() if (kept := [i for i in items if i in used])}

    @property
    def intervals(self) -> str:
        if not self.is_bayesian:
            return "95% confidence intervals"
        return "95% credible intervals" if self.model.sampled else "approximate 95% credible intervals"
