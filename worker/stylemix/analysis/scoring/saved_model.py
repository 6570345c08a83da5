"""`model.json`, and scoring respondents with it. A fit scores its own respondents the same way."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError, model_validator

from stylemix.analysis.model_data import patterns_of
from stylemix.analysis.runtime import fill_cache
from stylemix.analysis.scoring.drift import Wave
from stylemix.analysis.scoring.judge import Judge
from stylemix.analysis.scoring.saved_fit import SavedFit
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.likelihood.threads import THREADS
from stylemix.engine.models.structure import Structure
from stylemix.engine.summaries.scores import Scores, score
from stylemix.spec.answers import Answers
from stylemix.spec.errors import InputError
from stylemix.spec.result import Note

FEWEST_ANSWERS = 3
# Fewer respondents than this would only wait behind the parts of another request.
_WORTH_THREADS = 1000


class SavedModel(SavedFit):
    """All that scoring needs. Version 2 added the `judge`, and the joint models' `places` and `clusters`."""

    format_version: Literal[1, 2] = 2
    version: str
    wave: Wave
    judge: Judge | None = None

    @classmethod
    def parse(cls, content: bytes | str) -> Self:
        try:
            return cls.model_validate_json(content)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            message = (
                f"This is not a model.json that this version of Stylemix can read ({place}: {fault['msg']})."
            )
            raise InputError(message.replace("(: ", "("), "invalid_model") from None

    def score(self, answers: Answers, threads: int = 1) -> pd.DataFrame:
        """The rows of `respondents.csv` and of `quality.csv`, for answers coded against `scales`."""
        # The fit left nobody out, so whoever answered as much as one of its respondents is scored too.
        too_few = (~np.isnan(answers.values)).sum(axis=1) < min(FEWEST_ANSWERS, self.wave.fewest_answers)
        answers = replace(
            answers, status=np.where(too_few & answers.analysed, "too few answers", answers.status)
        )
        patterns = patterns_of(answers)
        with THREADS.set(threads if len(patterns) >= _WORTH_THREADS else 1):
            scores = self.score_patterns(patterns)
            quality = self.judge.assess(answers) if self.judge else None
        table = respondents_table(self.unpacked[0], answers, patterns, scores, quality)
        return table if quality is None else table.join(quality.drop(columns=table.columns, errors="ignore"))

    def notes_on(self, answers: Answers) -> list[Note]:
        """What reading these answers found, and how they differ from the fitted ones."""
        return [*answers.notes, *self.wave.changes_in(Wave.of(self.fitted_items(), patterns_of(answers)))]

    def score_patterns(self, patterns: Patterns) -> Scores:
        fill_cache()
        structure, draws = self.unpacked
        return score(structure, patterns, np.array(self.grid_points), draws)

    @model_validator(mode="after")
    def _check_judge(self) -> Self:
        if self.judge and self.judge.fit.scales != self.scales:
            raise ValueError("its judge has other items")
        return self


def respondents_table(
    structure: Structure, answers: Answers, patterns: Patterns, scores: Scores, quality: pd.DataFrame | None
) -> pd.DataFrame:
    """One row for every uploaded respondent. Those who were not analysed have only a status."""
    membership = scores.membership[patterns.of_respondent]
    # The judge knows more of who is careless than the answers alone do.
    if quality is not None and structure.odds_positions:
        careless, others = quality["p_careless"].to_numpy()[answers.analysed, None], membership[:, :-1]
        membership = np.hstack([others / others.sum(axis=1, keepdims=True) * (1 - careless), careless])
    columns: dict[str, object] = {"class": np.array(structure.class_names)[membership.argmax(axis=1)]}
    columns |= {f"p_{name}": each for name, each in zip(structure.class_names, membership.T, strict=True)}
    for name, values, errors in zip(structure.traits, scores.traits.T, scores.errors.T, strict=True):
        columns |= {name: values[patterns.of_respondent], f"{name}_se": errors[patterns.of_respondent]}
    scored = pd.DataFrame(columns, index=np.flatnonzero(answers.analysed)).round(6)
    answered = (~np.isnan(answers.values)).sum(axis=1)
    return pd.DataFrame({"id": answers.ids, "status": answers.status, "n_answered": answered}).join(scored)
