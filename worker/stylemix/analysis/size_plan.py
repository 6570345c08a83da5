"""Is the survey large enough? Its steps, one for each simulated survey. No numerics."""

from collections.abc import Iterator

from stylemix.analysis.catalogue import offered_models
from stylemix.analysis.examples import SimulatedSurvey, simulate_survey
from stylemix.analysis.steps import Step
from stylemix.spec.errors import InputError
from stylemix.spec.specification import Spec
from stylemix.spec.survey_size import PlannedSurvey, SizeQuestion

_MIXTURES = ("midpoint-mixture", "extreme-mixture", "crm-mixture-2")
_MOST_ANSWERS = 10_000_000


def size_steps(spec: Spec) -> Iterator[Step]:
    if not (question := spec.survey_size):
        return
    model = true_model(spec, question.model)
    for size in dict.fromkeys(question.respondents) or [None]:
        for run in range(1, question.runs + 1):
            label = f"Simulated survey {run} of {question.runs}" + (
                f", of {size:,} respondents" if size else ""
            )
            yield Step(
                key=f"size:{size or 'own'}:{run}", kind="size", label=label, model=model, respondents=size
            )


def true_model(spec: Spec, wanted: str | None) -> str:
    """The mixture to simulate: one of the papers', since they say what its item parameters are like."""
    usual = {model.key for model in offered_models(spec) if model.by_default}
    suitable = [key for key in _MIXTURES if key in usual]
    if not suitable:
        message = "No mixture suits answers in two categories, so no survey size would find one."
        raise InputError(message, "unsuitable_model", key="survey_size")
    if wanted and wanted not in suitable:
        message = f"'{wanted}' cannot be simulated for these answers. Choose from: {', '.join(suitable)}."
        raise InputError(message, "unsuitable_model", key="survey_size")
    # Where there are sliders, only the models for sliders tell of them.
    return wanted or ("crm-mixture-2" if "crm-mixture-2" in suitable else suitable[0])


def check_size_question(spec: Spec, items: int) -> None:
    if question := spec.survey_size:
        true_model(spec, question.model)
        if max(question.respondents, default=0) * items > _MOST_ANSWERS:
            message = f"A simulated survey can hold {_MOST_ANSWERS:,} answers. Ask about fewer respondents."
            raise InputError(message, "too_large", key="survey_size")


def stand_in(planned: PlannedSurvey) -> SimulatedSurvey:
    """One survey of a design that has no answers yet, with the specification that asks the question of it."""
    design = planned.model_dump(include={"items", "scales", "categories", "missing", "seed"})
    question = SizeQuestion(**planned.model_dump(include=set(SizeQuestion.model_fields)), stand_in=True)
    blank = simulate_survey("crm" if planned.slider else "gpcm", respondents=1, **design).spec
    asked = blank.model_copy(update={"survey_size": question, "seed": planned.seed, "sample": False})
    check_size_question(asked, planned.items)
    shares = [1 - planned.share, planned.share]
    survey = simulate_survey(
        true_model(asked, planned.model), planned.respondents[0], shares=shares, **design
    )
    return SimulatedSurvey(survey.csv, asked, survey.truth, survey.theta)
