"""Asking whether a survey that has no answers yet will be large enough."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from stylemix.services import survey_size
from stylemix.services.permissions import EditableProject, SignedIn, ViewableProject
from stylemix.spec.errors import InputError
from stylemix.spec.survey_size import PlannedSurvey
from stylemix.ui.rendering import project_page, see_other

router = APIRouter(prefix="/survey-size")


class Design(BaseModel):
    """The form. A `categories` of 0 is a slider."""

    respondents: list[str] = ["1000"]
    items: int = 20
    scales: int = 1
    categories: int = 5
    model: str = ""
    percent: float = 25
    percent_missing: float = 0
    runs: int = 20

    def as_planned(self) -> PlannedSurvey:
        return PlannedSurvey.parse(
            self.model_dump(include={"items", "scales", "runs"})
            | ({"categories": self.categories} if self.categories else {"slider": True})
            | {"respondents": list(filter(None, self.respondents)), "model": self.model or None}
            | {"share": self.percent / 100, "missing": self.percent_missing / 100}
        )


@router.get("")
def design_form(request: Request, project: ViewableProject) -> Response:
    return project_page(request, project.id, "survey_size.html", design=Design())


@router.post("")
def simulate_design(
    request: Request, caller: SignedIn, project: EditableProject, design: Annotated[Design, Form()]
) -> Response:
    try:
        analysis = survey_size.ask(caller, project, design.as_planned())
    except InputError as error:
        return project_page(request, project.id, "survey_size.html", 422, design=design, error=error.message)
    return see_other(f"/analyses/{analysis.id}")
