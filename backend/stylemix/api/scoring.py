"""Routes for scoring, and for models that were fitted elsewhere."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field, JsonValue

from stylemix.api.common import IdempotencyKey, Listing, Name, Paging, Record, listing
from stylemix.services import records, scoring
from stylemix.services.access import Caller
from stylemix.services.idempotency import fingerprint, once
from stylemix.services.permissions import (
    EditableModel,
    EditableProject,
    ScorableAnalysis,
    ScorableModel,
    SignedIn,
    ViewableProject,
)
from stylemix.spec.base import Document
from stylemix.store.tables import ImportedModel

if TYPE_CHECKING:
    from stylemix.analysis.scoring.saved_model import SavedModel

MAX_RESPONSES = 50_000

router = APIRouter(tags=["Scoring"])

Cell = str | int | float | bool | None
_RESPONSE = {"id": "r17", "Q1": 4, "Q2": "5", "Q3": ""}
_SCORE = {
    "id": "r17",
    "status": "scored",
    "n_answered": 2,
    "class": "ordinal",
    "p_ordinal": 0.74,
    "p_midpoint": 0.26,
    "trust": 0.81,
    "trust_se": 0.66,
    "p_careless": 0.004,
    "kind": None,
    "onset": None,
    "reason": None,
}
OneResponse = Annotated[dict[str, Cell], Body(examples=[_RESPONSE])]


class Responses(Document):
    responses: list[dict[str, Any]] = Field(max_length=MAX_RESPONSES, examples=[[_RESPONSE]])


class Scores(BaseModel):
    """One for each response, in order, with the columns of `respondents.csv` and `quality.csv`."""

    scores: list[dict[str, Cell]] = Field(examples=[[_SCORE]])


def _scores(caller: Caller, model: SavedModel, responses: list[dict[str, Any]]) -> list[dict[str, Cell]]:
    table = scoring.score_rows(caller, model, responses)
    rows: list[dict[str, Cell]] = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows


@router.post("/analyses/{analysis_id}/models/{key}/score")
def score_with_analysis(caller: SignedIn, analysis: ScorableAnalysis, key: str, body: Responses) -> Scores:
    """Items are matched by name. A response that cannot be scored gets a `status` that says why."""
    return Scores(scores=_scores(caller, scoring.fitted_model(caller, analysis, key), body.responses))


@router.post("/analyses/{analysis_id}/models/{key}/score-one")
def score_one_with_analysis(
    caller: SignedIn, analysis: ScorableAnalysis, key: str, response: OneResponse
) -> dict[str, Cell]:
    """One flat object in and one out, for a survey platform's web-service step."""
    return _scores(caller, scoring.fitted_model(caller, analysis, key), [response])[0]


@router.post("/models", status_code=201)
def import_model(
    caller: SignedIn,
    project: EditableProject,
    document: Annotated[dict[str, JsonValue], Body(description="A `model.json`.")],
    name: Annotated[Name | None, Query()] = None,
    key: IdempotencyKey = None,
) -> Record:
    """Keep a `model.json` for scoring. It needs no data set, and holds no respondent's answers."""
    content = json.dumps(document).encode()
    model = once(
        caller,
        ImportedModel,
        key,
        fingerprint(project.id, content, name or ""),
        lambda caller: scoring.import_model(caller, project, content, name),
    )
    return Record.model_validate(model)


@router.get("/models")
def list_models(caller: SignedIn, project: ViewableProject, page: Paging) -> Listing[Record]:
    return listing(Record, scoring.in_project(caller, project, page), page)


@router.post("/models/{model_id}/score")
def score_with_model(caller: SignedIn, model: ScorableModel, body: Responses) -> Scores:
    return Scores(scores=_scores(caller, scoring.imported_model(caller, model), body.responses))


@router.post("/models/{model_id}/score-one")
def score_one_with_model(caller: SignedIn, model: ScorableModel, response: OneResponse) -> dict[str, Cell]:
    return _scores(caller, scoring.imported_model(caller, model), [response])[0]


@router.delete("/models/{model_id}", status_code=204)
def delete_model(caller: SignedIn, model: EditableModel) -> None:
    records.delete(caller, model)
