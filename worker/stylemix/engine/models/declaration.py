"""The one form that every model takes: nodes make classes, and classes make a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from stylemix.engine.models.sources import Paper, Source
from stylemix.spec.result import Style, StyleClaim

# Stands for the trait of whichever scale an item belongs to.
CONTENT = "content"

# Begins the name of a trait that only a cluster of items shares.
CLUSTER = "cluster_"

# The categories of a continuous answer.
MINIMUM, INTERIOR, MAXIMUM = range(3)
# A segmented node's parts of a line between its ends, counted from the middle.
SEGMENTS = range(-5, 6)

type FamilyName = Literal["credit", "cumulative", "segmented", "logit", "censored"]


class UnsupportedModelError(ValueError):
    """The engine cannot compute this model. The message says why."""


@dataclass(frozen=True)
class Line:
    """The range of a continuous answer, the gap between neighbouring answers, and which ends occur."""

    low: float
    high: float
    step: float
    has_minimum: bool = False
    has_maximum: bool = False


@dataclass(frozen=True)
class Item:
    """What a model may know of an item. One with a `line` is continuous, and has three categories.

    `place` orders the items as they were shown. Items in one of the numbered `clusters` share more than
    their scale's trait.
    """

    name: str
    scale: str
    categories: int
    reversed: bool = False
    line: Line | None = None
    place: int = 0
    clusters: tuple[int, ...] = ()

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest answer, as coded."""
        return (self.line.low, self.line.high) if self.line else (0, self.categories - 1)


@dataclass(frozen=True)
class Loading:
    """A node's dependence on one trait: outcome k has `slope * scores[k] * trait` in its logit.

    The slope is the item's own, fixed at 1, or shared: on content by the items of a scale, and on a style by
    those of an answer format. It is positive unless it is `signed`. A loading that `widens` multiplies the
    gap between the thresholds of outcome k by exp(slope * scores[k] * trait) instead, or at the end of a line
    the odds of snapping to it. A `label` tells a node's further loadings on one trait apart.
    """

    trait: str
    scores: tuple[float, ...] = ()
    slope: Literal["own", "shared", "fixed"] = "own"
    signed: bool = False
    widens: bool = False
    label: str = ""

    @property
    def name(self) -> str:
        return f"{self.trait}_{self.label}" if self.label else self.trait


@dataclass(frozen=True)
class Node:
    """One step of answering an item, by one of the `families`.

    `outcomes` maps each category to an outcome, or to None where the answer does not pass this way. Steps
    between outcomes are numbered from `first_step`. Classes whose nodes have the same `name` and `variant`
    share their parameters; a `pooled` node shares them among items too. A `mirrored` node sees a continuous
    answer as it was given. In a `curved` one, the link's tails may be lighter than the logistic's.
    """

    name: str
    description: str
    outcomes: tuple[int | None, ...]
    loadings: tuple[Loading, ...]
    family: FamilyName = "credit"
    variant: str = ""
    pooled: bool = False
    mirrored: bool = False
    first_step: int = 1
    curved: bool = False

    @property
    def steps(self) -> int:
        return max(outcome for outcome in self.outcomes if outcome is not None)


@dataclass(frozen=True)
class RespondentClass:
    """One way of answering.

    With `own_traits` the class has its own trait mean and SD on each scale where it shares a node with
    the last class. With `heavy_tails` each respondent has their own spread of continuous answers. One that
    `ignores_items` has no nodes: it answers in one of the ways of `bad_answers`.
    """

    name: str
    description: str
    nodes: Callable[[Item], Sequence[Node]]
    own_traits: bool = False
    heavy_tails: bool = False
    ignores_items: bool = False


@dataclass(frozen=True)
class Model:
    """All that is known of a model. Its key is only a label."""

    key: str
    title: str
    description: str
    # What it says of response styles: there are none, they differ by degree, or they form groups.
    claim: StyleClaim
    classes: tuple[RespondentClass, ...]
    # Gives the reason why the model cannot be fitted to these items, if there is one.
    unsuitable: Callable[[Sequence[Item]], str | None] = lambda items: None
    # Whether it is fitted unasked, or when a mixture leads; listed for the user to choose; or only known by
    # its key.
    offered: Literal["screened", "challenger", "listed", "unlisted"] = "listed"
    source: Source | None = None
    # A paper's model is sampled by default, and can take that paper's priors.
    paper: Paper | None = None
    # The key of the model that this one varies, and those of the models that are special cases of it.
    base: str | None = None
    nested: tuple[str, ...] = ()
    # Models of one series differ only in their number of classes.
    series: str | None = None
    # Traits correlate, except these.
    independent: frozenset[str] = frozenset()
    # This many classes, the first, differ only in their parameters, and are put in order of falling share.
    exchangeable: int = 0
    for_sliders: bool = False
    # The styles that it holds, of those on which the verdict gives a finding. The main one comes first.
    styles: tuple[Style, ...] = ()
    # A joint model has one node for each item, on any number of traits, and its content traits are bent.
    joint: bool = False
    # In a joint model, the style whose distribution is skewed or flat, and that in which two classes differ.
    skewed: Style | None = None
    grouped: Style | None = None

    @property
    def takes_anchors(self) -> bool:
        return self.for_sliders and self.exchangeable > 1
