"""Put the models' figures side by side as `result.json`."""

from collections import Counter
from importlib.metadata import version

from stylemix.analysis.catalogue import chosen_models
from stylemix.analysis.steps import RESULT_FILE, Outcome, Step, StepInputs, StepOutput
from stylemix.engine.models.catalogue import model_for
from stylemix.spec.result import ModelResult, Respondents, Result


def assemble(step: Step, inputs: StepInputs) -> StepOutput:
    spec, answers = inputs.spec, inputs.answers
    models = {key: _model_result(key, inputs) for key in chosen_models(spec)}
    if all(model.error for model in models.values()):
        causes = " ".join(f"{model.title}: {model.error}" for model in models.values())
        return StepOutput(Outcome(error=f"No model could be fitted. {causes}"))
    respondents = Respondents(
        uploaded=len(answers.status),
        analysed=int(answers.analysed.sum()),
        excluded=Counter(answers.status[~answers.analysed]),
    )
    result = Result(
        version=version("stylemix"), spec=spec, respondents=respondents, models=models, notes=answers.notes
    )
    return StepOutput(Outcome(), {RESULT_FILE: result.model_dump_json(indent=2).encode()})


def _model_result(key: str, inputs: StepInputs) -> ModelResult:
    outcome = inputs.finished.get(f"estimate:{key}") or inputs.finished[f"search:{key}"]
    if outcome.error:
        return ModelResult(title=model_for(key, inputs.spec.anchors).title, error=outcome.error)
    return ModelResult.model_validate(outcome.summary)
