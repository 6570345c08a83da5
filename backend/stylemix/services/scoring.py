"""Scoring new respondents with a finished model. It runs at once, in this process, and stores nothing."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from stylemix.services import datasets, records, results
from stylemix.services.access import Caller
from stylemix.services.errors import Refusal, not_found
from stylemix.services.records import EVERYTHING, Page
from stylemix.spec.proposal import ReadOptions
from stylemix.spec.result import Note
from stylemix.store.tables import Analysis, ImportedModel, Project
from stylemix.surveys.coding.new_rows import code_rows, code_table
from stylemix.surveys.columns.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

    from stylemix.analysis.scoring.saved_model import SavedModel

MAX_MODEL_BYTES = 32 * 2**20


@lru_cache(maxsize=16)
def _parse(content: bytes) -> SavedModel:
    # Only scoring brings the compiled kernel into the web process.
    from stylemix.analysis.scoring.saved_model import SavedModel

    return SavedModel.parse(content)


def fitted_model(caller: Caller, analysis: Analysis, key: str) -> SavedModel:
    results.require_done(analysis)
    if (path := f"{key}/model.json") not in results.paths(caller, analysis):
        raise not_found("fitted model in this analysis")
    return _parse(results.read(caller, analysis, path))


def imported_model(caller: Caller, model: ImportedModel) -> SavedModel:
    return _parse(records.load(caller, model, ImportedModel.content))


def import_model(caller: Caller, project: Project, content: bytes, name: str | None) -> ImportedModel:
    if len(content) > MAX_MODEL_BYTES:
        raise Refusal(413, "too_large", f"A model may have {MAX_MODEL_BYTES // 2**20} MB.")
    key = _parse(content).model
    model = ImportedModel(project_id=project.id, name=name or key, size=len(content), content=content)
    with caller.site.database.begin() as db:
        records.require_room(db, caller, model.size)
        return records.add(db, caller, model)


def in_project(caller: Caller, project: Project, page: Page = EVERYTHING) -> list[ImportedModel]:
    return records.newest_first(caller, ImportedModel, ImportedModel.project_id == project.id, page)


def score_rows(caller: Caller, model: SavedModel, rows: Sequence[Mapping[str, object]]) -> DataFrame:
    return model.score(code_rows(rows, model.scales, codebook=model.spec), caller.site.settings.cores)


def score_file(
    caller: Caller, model: SavedModel, name: str, content: bytes, options: ReadOptions | None = None
) -> tuple[DataFrame, list[Note]]:
    parquet, _ = datasets.read_upload(content, name, options)
    answers = code_table(Table.from_parquet(parquet), model.scales, codebook=model.spec)
    return model.score(answers, caller.site.settings.cores), model.notes_on(answers)
