"""The table of respondents, one respondent's page, and the user's data with the scores joined on."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from stylemix.reports.respondents import chosen_rows, score_columns, scores, scores_table
from stylemix.ui.results import View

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
