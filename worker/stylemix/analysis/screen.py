"""What the finished searches and probes have shown so far. No numerics, since the plan reads it too."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from stylemix.analysis.catalogue import offered_models
from stylemix.analysis.steps import Outcome, Probe
from stylemix.spec.result import Claim, ModelResult
from stylemix.spec.specification import Spec


class Screen:
    """`models` holds those of `keys` that were fitted, and `compared` those that the verdict may weigh."""

    def __init__(self, spec: Spec, finished: Mapping[str, Outcome], keys: Iterable[str]) -> None:
        self.spec, self._finished = spec, finished
        self.models = {key: result for key in keys if (result := self._result(f"search:{key}"))}
        # Densities are never compared with probabilities.
        continuous = all(model.continuous for model in self.models.values())
        self.compared = {
            key: model
            for key, model in self.models.items()
            if model.continuous == continuous and model.claim != "exploration"
        }

    def best(self, *claims: Claim) -> str | None:
        """The compared model with the lowest BIC, of those that make one of these claims, or of all."""
        keys = [key for key, model in self.compared.items() if not claims or model.claim in claims]
        return min(keys, key=self.bic, default=None)

    def bic(self, key: str) -> float:
        bic = self.models[key].bic
        assert bic is not None
        return bic

    def probed(self, probe: Probe) -> dict[str, ModelResult]:
        """The results of one kind of probe, by the model that was changed."""
        return {key: result for key in self.models if (result := self._result(f"probe:{probe}:{key}"))}

    @cached_property
    def missing_rivals(self) -> list[str]:
        """The suitable one-class models that were not compared."""
        usual = [model for model in offered_models(self.spec) if model.by_default and len(model.classes) == 1]
        return [model.key for model in usual if model.key not in self.compared]

    def _result(self, step: str) -> ModelResult | None:
        outcome = self._finished.get(step)
        return ModelResult.model_validate(outcome.summary) if outcome and outcome.summary else None
