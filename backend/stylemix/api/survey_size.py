"""The route that asks whether a planned survey is large enough."""

from fastapi import APIRouter

from stylemix.api.analyses import AnalysisSummary
from stylemix.services import survey_size
from stylemix.services.permissions import EditableProject, SignedIn
from stylemix.spec.survey_size import PlannedSurvey

router = APIRouter(tags=["Analyses"])


@router.post("/survey-size", status_code=202)
def ask_survey_size(caller: SignedIn, project: EditableProject, planned: PlannedSurvey) -> AnalysisSummary:
    """Starts an analysis, to follow or cancel like any other. Its result has `survey_size`."""
    return AnalysisSummary.model_validate(survey_size.ask(caller, project, planned))
