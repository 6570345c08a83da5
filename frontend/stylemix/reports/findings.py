"""An analysis's files, seen through one chosen model."""

from collections.abc import Callable
from functools import cached_property

from stylemix.analysis.steps import RESULT_FILE
from stylemix.spec.details import ModelDetails
from stylemix.spec.errors import InputError
from stylemix.spec.result import Result

Read = Callable[[str], bytes]


class Findings:
    """Left to itself, the chosen model is the verdict's, or else the one with the lowest BIC."""

    def __init__(self, read: Read, key: str | None = None) -> None:
        self.read = read
        self.result = result = Result.model_validate_json(read(RESULT_FILE))
        self.fitted = {key: model for key, model in result.models.items() if model.error is None}
        if not self.fitted:
            raise InputError("No model could be fitted, so there is nothing to report.", "no_model")
        self.lowest_bic = min(self.fitted, key=lambda key: self.fitted[key].bic or float("inf"))
        self.key = key or (result.verdict and result.verdict.model) or self.lowest_bic
        if self.key not in self.fitted:
            raise InputError(f"This analysis has no fitted model '{self.key}'.", "unknown_model")
        self.model = self.fitted[self.key]
        self.is_mixture = len(self.model.classes) > 1
        self.is_bayesian = result.spec.method == "bayes"
        self.scales = result.spec.scales or {}

    @cached_property
    def details(self) -> ModelDetails:
        return ModelDetails.model_validate_json(self.read(f"{self.key}/details.json"))

    @property
    def intervals(self) -> str:
        return "95% credible intervals" if self.is_bayesian else "95% confidence intervals"
