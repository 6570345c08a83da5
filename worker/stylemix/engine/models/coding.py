"""Answers as the nodes see them: a category, and for a continuous answer a position as well."""

from collections.abc import Sequence

import numpy as np

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.models.declaration import INTERIOR, MAXIMUM, MINIMUM, Item, Line

MISSING = 31
MOST_CATEGORIES = MISSING

# A censored model sees the line as -4 to 4, about the range of the logits, so that priors suit both.
_CENSORED_WIDTH = 8.0


def categories_of(items: Sequence[Item], values: Floats) -> Integers:
    """(respondents, items) categories, with `MISSING` for no answer."""
    categories = np.empty(values.shape, np.uint8)
    for column, item in enumerate(items):
        answer = values[:, column]
        if item.line is None:
            category = answer
        else:
            low, high = np.float32(item.line.low), np.float32(item.line.high)
            category = np.select([answer <= low, answer >= high], [MINIMUM, MAXIMUM], INTERIOR)
        categories[:, column] = np.where(np.isnan(answer), MISSING, category)
    return categories


def to_position(line: Line, family: str, answer: Floats) -> tuple[Floats, Floats]:
    """Interior answers on a normal node's scale, and the log derivative of that map."""
    width = line.high - line.low
    part = (np.asarray(answer, float) - line.low) / width
    if family == "logit":
        return np.log(part / (1 - part)), -np.log(width * part * (1 - part))
    return _CENSORED_WIDTH * (part - 0.5), np.full(part.shape, np.log(_CENSORED_WIDTH / width))


def to_answer(line: Line, family: str, position: Floats) -> Floats:
    part = (1 + np.tanh(position / 2)) / 2 if family == "logit" else position / _CENSORED_WIDTH + 0.5
    return np.asarray(line.low + part * (line.high - line.low))


def censoring_point(line: Line) -> float:
    """A censored node gives an end to positions this far from 0: half a step inside it."""
    return _CENSORED_WIDTH * (0.5 - line.step / (line.high - line.low) / 2)
