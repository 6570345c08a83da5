"""What the columns of a table mean."""

from typing import Annotated, Literal

from pydantic import Field

from stylemix.spec.base import Document

Code = int | float | str


class Likert(Document):
    """Answers in ordered categories, listed from low to high."""

    kind: Literal["likert"] = "likert"
    categories: list[Code] = Field(min_length=2)
    missing: list[Code] = []


class Slider(Document):
    """Answers anywhere on a line from `min` to `max`."""

    kind: Literal["slider"] = "slider"
    min: float
    max: float
    missing: list[Code] = []


AnswerFormat = Annotated[Likert | Slider, Field(discriminator="kind")]


class Codebook(Document):
    """Keys that are left out are proposed from the file.

    `filter` maps a column to the values that a respondent must have there to be analysed.
    """

    answers: AnswerFormat | None = None
    answers_by_scale: dict[str, AnswerFormat] = {}
    scales: dict[str, list[str]] | None = None
    reversed: list[str] | None = None
    id: str | None = None
    weight: str | None = None
    covariates: list[str] = []
    filter: dict[str, list[Code]] = {}

    def format_of(self, scale: str) -> Likert | Slider:
        """The answer format of one scale of a resolved codebook."""
        answers = self.answers_by_scale.get(scale, self.answers)
        if answers is None:
            raise LookupError(f"The codebook has no answer format for {scale!r}.")
        return answers
