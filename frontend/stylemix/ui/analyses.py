"""Choosing models, and starting, following, stopping and listing analyses."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from stylemix.analysis.plan.catalogue import offered_models
from stylemix.analysis.plan.step import RESULT_FILE
from stylemix.engine.models.catalogue import model_for
from stylemix.reports.sections.summary import NEEDS_ACTION
from stylemix.services import analyses, datasets, results
from stylemix.services.access import Caller
from stylemix.services.permissions import (
    EditableAnalysis,
    EditableDataset,
    SignedIn,
    ViewableAnalysis,
    ViewableProject,
)
from stylemix.spec.codebook import Codebook
from stylemix.spec.errors import InputError
from stylemix.spec.specification import Spec
from stylemix.store.tables import Analysis, Dataset
from stylemix.ui.codebook import checked, starting_spec
from stylemix.ui.edits import is_stale
from stylemix.ui.page_words import in_page_words
from stylemix.ui.prospects import prospects
from stylemix.ui.rendering import project_page, render, see_other

router = APIRouter()
_STALE = (
    "The codebook or your own models were changed after this page was opened. "
    "It now follows them, and has kept your choices. Press Analyse to go on."
)


class Choices(BaseModel):
    """The models form. `spec` carries the confirmed codebook."""

    spec: str
    seen: str = ""
    choice: Literal["all", "trust", "own"]
    models: list[str] = []
    anchors: list[str] = []
    anchor_search: bool = False
    bootstrap: int = 0
    follow_ups: list[str] = []
    class_percent: float | Literal[""] = ""
    preferred: str = ""
    method: str
    priors: str
    seed: int
    name: str = ""

    def as_spec(self) -> Spec:
        chosen = self.model_dump(exclude={"spec", "seen", "choice", "name", "class_percent"})
        chosen["preferred"] = self.preferred or None
        given = Spec.parse(self.spec)
        chosen["models"] = {"all": None, "trust": _plain_model(given), "own": self.models or None}[
            self.choice
        ]
        before = given.model_dump()
        share = self.class_percent and {"share": self.class_percent / 100}
        chosen["survey_size"] = (before["survey_size"] or {}) | share if share else None
        return Spec.parse(before | chosen)


def _plain_model(spec: Spec) -> list[str]:
    """Every analysis judges its respondents, and one of a single model with no style does little else."""
    suitable = (each.key for each in offered_models(spec) if not each.unsuitable)
    return [key for key in suitable if model_for(key, spec).claim == "none"][:1]


def _models_page(
    request: Request, caller: Caller, dataset: Dataset, spec: Spec, status: int = 200, **context: object
) -> Response:
    resolved, checks = checked(caller, dataset, spec)
    context |= {"dataset": dataset, "spec": resolved, "checks": checks, "offered": offered_models(resolved)}
    context |= {"prospects": prospects(resolved, checks.analysed), "needs_action": NEEDS_ACTION}
    return project_page(request, dataset.project_id, "models.html", status, **context)


@router.get("/datasets/{dataset_id}/models")
def choose_models(
    request: Request, caller: SignedIn, dataset: EditableDataset, like: str | None = None, name: str = ""
) -> Response:
    return _models_page(request, caller, dataset, starting_spec(caller, dataset, like), like=like, name=name)


@router.post("/datasets/{dataset_id}/analyses")
def start(
    request: Request, caller: SignedIn, dataset: EditableDataset, choices: Annotated[Choices, Form()]
) -> Response:
    if is_stale(choices.seen, dataset):
        choices.spec = dataset.spec.model_dump_json()
        return _models_page(request, caller, dataset, choices.as_spec(), 409, error=_STALE, choices=choices)
    spec = choices.as_spec()
    try:
        if choices.choice == "own" and not choices.models:
            raise InputError("Tick at least one model.", key="models")
        earlier = len(analyses.of_dataset(caller, dataset))
        name = choices.name.strip() or (f"{dataset.name}, analysis {earlier + 1}" if earlier else None)
        analysis = analyses.create(caller, dataset, spec, name)
    except InputError as error:
        message = in_page_words(error.message, {*spec.items, *spec.other_columns, *(spec.scales or ())}, spec)
        return _models_page(request, caller, dataset, spec, 422, error=message, choices=choices)
    keep_choices(caller, dataset, spec)
    return see_other(f"/analyses/{analysis.id}")


def keep_choices(caller: Caller, dataset: Dataset, spec: Spec) -> None:
    """The codebook may be that of an earlier analysis, and does not replace the data set's."""
    chosen = {key: value for key, value in spec if key not in Codebook.model_fields}
    datasets.save_spec(caller, dataset, (dataset.spec or spec).model_copy(update=chosen))


@router.get("/analyses")
def list_analyses(request: Request, caller: SignedIn, project: ViewableProject) -> Response:
    return project_page(request, project.id, "analyses.html", analyses=analyses.in_project(caller, project))


def progress_of(caller: Caller, analysis: Analysis) -> dict[str, object]:
    """What `progress.html` shows. The `edition` counts how often the result has been written."""
    steps = [] if analysis.is_over else analyses.steps(caller, analysis)
    return {
        "analysis": analysis,
        "has_result": RESULT_FILE in results.paths(caller, analysis),
        "edition": sum(job.step.kind == "assemble" and job.state == "done" for job in steps),
        "steps": steps,
        "warming_up": not analysis.is_over and analyses.warming_up(caller),
    }


@router.get("/analyses/{analysis_id}/progress")
def progress(request: Request, caller: SignedIn, analysis: ViewableAnalysis, edition: int) -> Response:
    """205 tells the page that it is out of date as a whole."""
    now = progress_of(caller, analysis)
    if analysis.is_over or now["edition"] != edition:
        return Response(status_code=205)
    return render(request, "progress.html", **now)


@router.post("/analyses/{analysis_id}/cancel")
def cancel(caller: SignedIn, analysis: EditableAnalysis) -> Response:
    analyses.cancel(caller, analysis)
    return see_other(f"/analyses/{analysis.id}")


@router.post("/analyses/{analysis_id}/delete")
def delete(caller: SignedIn, analysis: EditableAnalysis) -> Response:
    analyses.delete(caller, analysis)
    return see_other(f"/analyses?project_id={analysis.project_id}")
