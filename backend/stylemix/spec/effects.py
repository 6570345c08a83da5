"""`MODEL/effects.json`: whether styles change the scores and the comparisons, and who is in each class."""

from typing import Literal

from stylemix.spec.base import Document
from stylemix.spec.result import Estimate, Note

EFFECTS_FILE = "effects.json"
COMPARED_SCORES_FILE = "compared-scores.csv"
PLAUSIBLE_VALUES_FILE = "plausible-values.csv"
PLAUSIBLE_VALUES = 10
# A score that changes by more SDs than this has moved far.
FAR = 0.25

ScoreKind = Literal["sum", "no_style", "adjusted"]


class ScoreSummary(Document):
    """`reliability` is Cronbach's alpha for sum scores. `correlation` is with the adjusted scores."""

    reliability: float | None
    correlation: float | None


class ScoredRespondent(Document):
    """Each kind of score, standardised."""

    id: str
    class_name: str
    scores: dict[ScoreKind, float]


class ScaleScores(Document):
    """A move is from the score `before` to the adjusted one, in SDs. `moves` has each class's average."""

    scale: str
    summaries: dict[ScoreKind, ScoreSummary]
    before: ScoreKind
    moved_far: float
    moves: dict[str, float | None]
    movers: list[ScoredRespondent]
    sample: list[ScoredRespondent]


class Level(Document):
    """A group, or a value of a numeric covariate.

    `sums`, `no_style` and `traits` are differences from the covariate's first level, in SDs, by trait.
    `odds_ratios` are against that level and the first class; `joint_` holds the other covariates equal.
    `shares` is each class's part of the level, and `parts` the level's part of each class.
    """

    label: str
    respondents: int | None
    sums: dict[str, Estimate] = {}
    no_style: dict[str, Estimate] = {}
    traits: dict[str, Estimate] = {}
    joint_traits: dict[str, Estimate] = {}
    odds_ratios: dict[str, Estimate] = {}
    joint_odds_ratios: dict[str, Estimate] = {}
    shares: dict[str, Estimate] = {}
    parts: dict[str, Estimate] = {}


class CovariateEffects(Document):
    """A numeric covariate has two levels: its mean, and one SD more.

    `means` is its mean in each class, and `mean_differences` that less the first class's.
    """

    name: str
    kind: Literal["groups", "number"]
    missing: int
    levels: list[Level]
    means: dict[str, Estimate] = {}
    mean_differences: dict[str, Estimate] = {}


class Effects(Document):
    """`baseline` is the model with no style. Differences in the traits `within_classes` are between members
    of the same class. `conditioning` names the covariates of the joint model and the plausible values.
    The item parameters were `refitted` with the covariates, or else held.
    """

    model: str
    baseline: str | None
    scales: list[ScaleScores]
    styles: list[str]
    within_classes: list[str]
    covariates: list[CovariateEffects]
    conditioning: list[str]
    refitted: bool
    notes: list[Note]
