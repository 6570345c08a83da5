"""What an analysis has produced."""

from functools import partial

from stylemix.analysis.plan.step import RESULT_FILE, WORK_FOLDER
from stylemix.reports.blocks import Byline
from stylemix.reports.findings import Findings
from stylemix.reports.formats.downloads import DOCUMENTS, LABELLED_VALUES, SCORED_DATA
from stylemix.reports.sections.respondents import scores_and_quality
from stylemix.services import datasets, decisions
from stylemix.services.access import Caller
from stylemix.services.errors import Refusal, not_found
from stylemix.spec.decisions import Decisions
from stylemix.spec.effects import PLAUSIBLE_VALUES_FILE
from stylemix.spec.result import Result
from stylemix.store import files
from stylemix.store.tables import Analysis


def result(caller: Caller, analysis: Analysis) -> Result | None:
    """While the analysis runs this may be a first comparison, which a later one replaces."""
    with caller.site.database() as db:
        content = files.read(db, analysis.id, RESULT_FILE)
    return None if content is None else Result.model_validate_json(content)


def paths(caller: Caller, analysis: Analysis) -> list[str]:
    with caller.site.database() as db:
        stored = [path for path in files.paths(db, analysis.id) if not path.startswith(WORK_FOLDER)]
    return [*DOCUMENTS, *SCORED_DATA, *stored] if RESULT_FILE in stored else stored


def findings_of(caller: Caller, analysis: Analysis, model: str | None = None) -> Findings:
    """With the flags as the analyst has left them."""
    findings = Findings(partial(read, caller, analysis), model)
    if not findings.quality or decisions.read(caller, analysis) == Decisions():
        return findings
    from stylemix.services.review import Review

    review = Review(caller, analysis)
    return findings.reviewed(review.summary(), review.decisions)


def read(caller: Caller, analysis: Analysis, path: str, model: str | None = None) -> bytes:
    """Documents and scored data are made when they are asked for, and follow the `model`."""
    if path in DOCUMENTS or path in SCORED_DATA:
        require_done(analysis)
    if path in DOCUMENTS:
        byline = Byline(analysis.dataset.name, analysis.created_at.date())
        return DOCUMENTS[path](findings_of(caller, analysis, model), byline)
    if path in SCORED_DATA:
        from stylemix.reports.formats.scored_data import scored_data

        findings, table = findings_of(caller, analysis, model), datasets.table(caller, analysis.dataset)
        return scored_data(table, findings.result.spec, scores_and_quality(findings), SCORED_DATA[path])
    key, _, name = path.rpartition("/")
    if name in LABELLED_VALUES:
        from stylemix.reports.formats.plausible_values import labelled_values

        return labelled_values(
            read(caller, analysis, f"{key}/{PLAUSIBLE_VALUES_FILE}"), LABELLED_VALUES[name]
        )
    with caller.site.database() as db:
        content = None if path.startswith(WORK_FOLDER) else files.read(db, analysis.id, path)
    if content is None:
        require_done(analysis)
        raise not_found("file")
    return content


def require_done(analysis: Analysis) -> None:
    if analysis.state != "done":
        reason = {"failed": f"failed: {analysis.error}", "cancelled": "was cancelled."}
        raise Refusal(409, "not_done", f"The analysis {reason.get(analysis.state, 'has not finished yet.')}")
