"""Is a survey large enough to find a class? The question, a design to ask it of, and the answer."""

from typing import Annotated

from pydantic import Field

from stylemix.spec.base import Document
from stylemix.spec.parsing import Written

Size = Annotated[int, Field(ge=50, le=100_000)]


class Question(Document):
    """`share` is that of the mixture's last class. `runs` surveys are simulated for each of `respondents`.

    Left out, the model is the papers' mixture for the answer format, and the size is the survey's own.
    """

    share: float = Field(0.25, ge=0.01, le=0.99)
    model: str | None = None
    respondents: list[Size] = Field([], max_length=6)
    runs: int = Field(20, ge=1, le=200)


class SizeQuestion(Question):
    """The question for the analysed answers. They are a `stand_in` if simulated for a planned survey."""

    stand_in: bool = False


class PlannedSurvey(Question, Written):
    """The question for a survey that has no answers yet. The items are spread evenly over the scales."""

    respondents: list[Size] = Field([1000], min_length=1, max_length=6)
    items: int = Field(20, ge=3, le=300)
    scales: int = Field(1, ge=1, le=26)
    categories: int = Field(5, ge=2, le=31)
    slider: bool = False
    missing: float = Field(0, ge=0, le=0.9)
    seed: int = Field(1, ge=0, lt=2**32)


class SizeFindings(Document):
    """What the runs at one size gave. `outcomes` counts their verdicts, and those that `failed`.

    `chance` is the part whose verdict was `groups`, with its 95% interval, and `right_model` the part that
    also named the true model. The rest are means over the true model's fits: the part of all respondents,
    and of the class's members, who are put in their own class, and the class's estimated share.
    """

    respondents: int
    runs: int
    outcomes: dict[str, int]
    chance: float
    lower: float
    upper: float
    right_model: float
    accuracy: float | None
    members_found: float | None
    estimated_share: float | None


class SurveySize(Document):
    model: str
    class_name: str
    share: float
    headline: str
    text: str
    sizes: list[SizeFindings]
