"""The table of respondents, one respondent's page, and their scores as files."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile

from stylemix.reports.formats.downloads import DataFormat
from stylemix.reports.sections.respondents import chosen_rows, score_columns, scores, scores_table
from stylemix.services import datasets, scoring
from stylemix.services.errors import not_found
from stylemix.spec.answers import SCORED
from stylemix.spec.errors import InputError
from stylemix.ui.results import View, document

router = APIRouter(prefix="/analyses/{analysis_id}")
_PAGE_ROWS, _MOST_REASONS = 25, 3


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
    among = among if among in findings.model.classes else ""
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
    from stylemix.reports.sections.one_respondent import one_respondent

    rows = scores(view.findings)
    if not 1 <= row <= len(rows):
        raise not_found("respondent")
    survey = datasets.table(view.caller, view.analysis.dataset)
    section = one_respondent(view.findings, survey, rows.iloc[row - 1])
    return view.page("analysis.html", "respondents", sections=[section])


@router.get("/scored-data.{suffix}")
def download_scored_data(view: View, suffix: DataFormat) -> Response:
    return document(view, f"scored-data.{suffix}")


@router.post("/score")
def score_new_file(view: View, file: UploadFile) -> dict[str, object]:
    """Nothing is stored, so the scores go back in the answer."""
    from stylemix.analysis.outputs.csv_files import write_csv

    model = scoring.fitted_model(view.caller, view.analysis, view.findings.key)
    rows, notes = scoring.score_file(view.caller, model, file.filename or "survey", file.file.read())
    scored, texts = int((rows["status"] == SCORED).sum()), [note.text for note in notes]
    reasons = rows["status"][rows["status"] != SCORED].value_counts().head(_MOST_REASONS)
    why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
    if not scored:
        raise InputError(
            " ".join([f"None of the {len(rows):,} respondents could be scored ({why}).", *texts])
        )
    if why:
        texts.insert(0, f"The others were not scored ({why}). The status column says which.")
    summary = f"{scored:,} of {len(rows):,} respondents were scored."
    return {"summary": summary, "complete": not why, "notes": texts, "csv": write_csv(rows).decode()}
