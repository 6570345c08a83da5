"""Put the models' figures side by side as `result.json`: after the screen, for the summary, and last."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version

from stylemix.analysis.model_data import kept_patterns
from stylemix.analysis.plan.schedule import LAST, screened_models
from stylemix.analysis.plan.screen import Screen
from stylemix.analysis.plan.step import (
    QUALITY,
    RESULT_FILE,
    Outcome,
    Step,
    StepInputs,
    StepOutput,
    held_out_file,
)
from stylemix.analysis.steps.survey_size import survey_size
from stylemix.analysis.steps.validate import unpack_held_out
from stylemix.analysis.verdict.rule import decide
from stylemix.analysis.verdict.wording import word_verdict
from stylemix.engine.models.catalogue import model_for
from stylemix.spec.follow_ups import ByScale, WithinClasses
from stylemix.spec.quality import Quality
from stylemix.spec.result import BootstrapTest, ModelResult, Note, Predictive, Respondents, Result


def assemble(step: Step, inputs: StepInputs) -> StepOutput:
    # Other steps may have ended too, by chance, and would make the result depend on the workers.
    inputs = replace(inputs, finished={key: inputs.finished[key] for key in step.after})
    spec, answers, finished = inputs.spec, inputs.answers, inputs.finished
    keys = screened_models(spec, finished)
    models = {key: _model_result(key, inputs) for key in keys}
    screen = Screen(spec, finished, keys)
    if not screen.models:
        causes = " ".join(f"{model.title}: {model.error}" for model in models.values())
        return StepOutput(Outcome(error=f"No model could be fitted. {causes}"))
    analysed = int(answers.analysed.sum())
    validated = (key for key in screen.compared if held_out_file(key) in step.reads)
    held_out = {key: unpack_held_out(inputs.files[held_out_file(key)]) for key in validated}
    decision = decide(screen, held_out, float(kept_patterns(answers).weights.sum()))
    judged = finished[QUALITY]
    quality = None if judged.error else Quality.model_validate(judged.summary)
    result = Result(
        version=version("stylemix"),
        spec=spec,
        complete=step.key == LAST,
        respondents=Respondents(
            uploaded=len(answers.status),
            analysed=analysed,
            excluded=Counter(answers.status[~answers.analysed]),
        ),
        verdict=word_verdict(decision, screen, models, quality),
        quality=quality,
        models=models,
        bootstrap_tests=list(_bootstrap_tests(screen, finished)),
        within_classes=_follow_up(WithinClasses, finished.get("within_classes")),
        by_scale=_follow_up(ByScale, finished.get("by_scale")),
        survey_size=survey_size(spec, finished, analysed),
        notes=[*answers.notes, *_notes(screen, judged)],
    )
    outcome = Outcome(summary={"winner": decision.model})
    return StepOutput(outcome, {RESULT_FILE: result.model_dump_json(indent=2).encode()})


def _model_result(key: str, inputs: StepInputs) -> ModelResult:
    outcome = inputs.finished.get(f"estimate:{key}") or inputs.finished[f"search:{key}"]
    if outcome.error:
        return ModelResult(title=model_for(key, inputs.spec).title, error=outcome.error)
    result = ModelResult.model_validate(outcome.summary)
    if validated := inputs.finished.get(f"validate:{key}", Outcome()).summary:
        result.cross_validation = Predictive.model_validate(validated)
    if effects := inputs.finished.get(f"effects:{key}"):
        result.has_effects = not effects.error
        if effects.error:
            text = f"Scores and groups could not be compared. {effects.error}"
            result.notes.append(Note(code="effects_failed", text=text))
    return result


def _follow_up[Found: (WithinClasses, ByScale)](kind: type[Found], outcome: Outcome | None) -> Found | None:
    if outcome is None:
        return None
    return kind(text=outcome.error) if outcome.error else kind.model_validate(outcome.summary)


def _bootstrap_tests(screen: Screen, finished: Mapping[str, Outcome]) -> Iterator[BootstrapTest]:
    simulated: dict[tuple[str, str], list[float]] = {}
    for key, outcome in sorted(finished.items()):
        if key.startswith("bootstrap:") and isinstance(statistics := outcome.summary.get("statistics"), list):
            pair = str(outcome.summary["null"]), str(outcome.summary["alternative"])
            simulated.setdefault(pair, []).extend(
                each for each in statistics if isinstance(each, int | float)
            )
    for (null, alternative), values in simulated.items():
        gain = (screen.models[alternative].log_likelihood or 0) - (screen.models[null].log_likelihood or 0)
        statistic = max(2 * gain, 0)
        p_value = (1 + sum(value >= statistic for value in values)) / (1 + len(values))
        yield BootstrapTest(
            null=null, alternative=alternative, statistic=statistic, p_value=p_value, simulated=sorted(values)
        )


def _notes(screen: Screen, judged: Outcome) -> Iterator[Note]:
    if judged.error:
        yield Note(code="quality_failed", text=f"The respondents could not be judged. {judged.error}")
    if clusters := screen.selection and screen.selection.clusters:
        text = (
            "Some items share more than their scale's trait, and may say nearly the same or have a topic of "
            f"their own: {'; '.join(map(', '.join, clusters))}. The test of styles allows for that."
        )
        columns = list(dict.fromkeys(name for names in clusters for name in names))
        yield Note(code="item_cluster", text=text, columns=columns)
    if screen.spec.bootstrap and not any(model_for(key, screen.spec).nested for key in screen.models):
        text = "No bootstrap test was run, since it needs a mixture, and none was fitted."
        yield Note(code="no_bootstrap", text=text)
