"""The results of Tijmstra et al.'s two follow-ups of a mixture."""

from typing import Literal

from stylemix.spec.base import Document

FollowUp = Literal["within_classes", "by_scale"]


class Refit(Document):
    """A one-class model fitted to one class's respondents. `own` marks the model that the class assumes."""

    title: str
    own: bool
    log_likelihood: float | None = None
    parameters: int | None = None
    bic: float | None = None
    error: str | None = None


class ClassRefits(Document):
    """`refits` is in order of rising BIC."""

    respondents: int
    refits: list[Refit]


class ScaleFit(Document):
    """The mixture on one scale alone. `agreement` is the part assigned as by the fit to all scales.

    It `shows_classes` if its solution is stable, and beats each of its classes alone by adjusted BIC.
    """

    shares: dict[str, float]
    entropy: float
    agreement: float
    shows_classes: bool


class ScalePair(Document):
    """Whether respondents keep their class from one scale to another.

    `counts` crosses the assigned classes, with the first scale in rows. `same` is the part on its diagonal,
    and `by_chance` what unrelated classes would give. `kept` is `same` corrected for misclassification.
    """

    scales: tuple[str, str]
    counts: list[list[int]]
    same: float
    by_chance: float
    kept: float
    lower: float
    upper: float


class WithinClasses(Document):
    """`errors` says, by class, why there is no refit."""

    model: str | None = None
    text: str
    classes: dict[str, ClassRefits] = {}
    errors: dict[str, str] = {}


class ByScale(Document):
    """`errors` says, by scale, why there is no fit."""

    model: str | None = None
    text: str
    scales: dict[str, ScaleFit] = {}
    pairs: list[ScalePair] = []
    errors: dict[str, str] = {}
