"""The table of respondents, one respondent's page, and the user's data with the scores joined on."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from stylemix.reports.respondents import chosen_rows, score_columns, scores, scores_table
from stylemix.services import datasets
from stylemix.services.errors import not_found
from stylemix.ui.results import View, attachment

router = APIRouter(prefix="/analyses/{analysis_id}")
_PAGE_ROWS = 25


@router.get("/respondents")
def list_respondents(
    view: View,
    find: str = "",
    among: str = "",
    sort: str = "",
    descending: bool = False,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    findings = view.findings
    rows = chosen_rows(scores(findings), find.strip(), among, sort, descending)
    last_page = max(1, -(-len(rows) // _PAGE_ROWS))
    page = min(page, last_page)
    shown = rows.iloc[(page - 1) * _PAGE_ROWS : page * _PAGE_ROWS]
    chosen = {"find": find, "among": among, "sort": sort, "descending": descending}
    return view.page(
        "respondents.html",
        "respondents",
        table=scores_table(findings, shown),
        keys=list(score_columns(findings)),
        numbers=list(shown.index + 1),
        total=len(rows),
        page=page,
        last_page=last_page,
        link=partial(view.address, "respondents", **chosen),
        **chosen,
    )


@router.get("/respondents/{row}")
def show_respondent(view: View, row: int) -> Response:
    """Rows count from 1, since ids may repeat."""
    from stylemix.reports.one_respondent import one_respondent

    rows = scores(view.findings)
    if not 1 <= row <= len(rows):
        raise not_found("respondent")
    survey = datasets.table(view.caller, view.analysis.dataset)
    section = one_respondent(view.findings, survey, rows.iloc[row - 1])
    return view.page("analysis.html", "respondents", sections=[section])


@router.get("/scored-data.{suffix}")
def download_scored_data(view: View, suffix: Literal["csv", "xlsx", "sav"]) -> Response:
    from stylemix.reports.scored_data import scored_data

    survey = datasets.table(view.caller, view.analysis.dataset)
    return attachment(scored_data(survey, scores(view.findings), suffix), f"scored-data.{suffix}")
