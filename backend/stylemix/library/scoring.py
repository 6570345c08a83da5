"""Scoring new respondents in the caller's process."""

import sys
from collections.abc import Mapping

import pandas as pd

from stylemix.library.survey import Data, read_survey
from stylemix.spec.answers import SCORED
from stylemix.store.settings import usable_cores
from stylemix.surveys.coding.new_rows import code_table


def score(model: bytes, data: Data, options: Mapping[str, object], quiet: bool = False) -> pd.DataFrame:
    """`model` is a `model.json`. What the analyst should know goes to standard error."""
    # Imported here because it loads numba, which a fit never needs in the caller's process.
    from stylemix.analysis.scoring.saved_model import SavedModel

    saved, survey = SavedModel.parse(model), read_survey(data, options)
    answers = code_table(survey.table, saved.scales, codebook=saved.spec)
    scores = saved.score(answers, usable_cores())
    notes = [note.text for note in saved.notes_on(answers)]
    if unscored := int((scores["status"] != SCORED).sum()):
        notes.append(f"Not scored: {unscored:,} of {len(scores):,}. The status column says why.")
    if notes and not quiet:
        print(*notes, sep="\n", file=sys.stderr)
    return survey.indexed(scores)
