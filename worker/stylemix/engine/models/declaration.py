"""The one form that every model takes: nodes make classes, and classes make a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from stylemix.spec.result import Claim

# Stands for the trait of whichever scale an item belongs to.
CONTENT = "content"

# The categories of a continuous answer.
MINIMUM, INTERIOR, MAXIMUM = range(3)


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
    """What a model may know of an item. One with a `line` is continuous, and has three categories."""

    name: str
    scale: str
    categories: int
    reversed: bool = False
    line: Line | None = None

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest answer, as coded."""
        return (self.line.low, self.line.high) if self.line else (0, self.categories - 1)


@dataclass(frozen=True)
class Loading:
    """A node's dependence on one trait: outcome k has `slope * scores[k] * trait` in its logit."""

    trait: str
    scores: tuple[int, ...] = ()


@dataclass(frozen=True)
class Node:
    """One step of answering an item.

    `outcomes` maps each category to an outcome, or to None where the answer does not pass this way.
    The family `credit` is a generalized partial credit model, whose steps are numbered from
    `first_step`; `logit` is a normal model of an interior answer's logit, and `censored` one of the
    answer itself. Classes whose nodes have the same `name` and `variant` share their parameters; a
    `pooled` node shares them among items too. A `mirrored` node sees the answer as it was given.
    """

    name: str
    description: str
    outcomes: tuple[int | None, ...]
    loadings: tuple[Loading, ...]
    family: Literal["credit", "logit", "censored"] = "credit"
    variant: str = ""
    pooled: bool = False
    mirrored: bool = False
    first_step: int = 1

    @property
    def steps(self) -> int:
        return max(outcome for outcome in self.outcomes if outcome is not None)


@dataclass(frozen=True)
class RespondentClass:
    """One way of answering.

    With `own_traits` the class has its own trait mean and SD on each scale where it shares a node with
    the last class. With `heavy_tails` each respondent has their own spread of continuous answers.
    """

    name: str
    description: str
    nodes: Callable[[Item], Sequence[Node]]
    own_traits: bool = False
    heavy_tails: bool = False


@dataclass(frozen=True)
class Model:
    """`unsuitable` gives the reason why the model cannot be fitted to these items, if there is one.

    `claim` is what it says of response styles: there are none, they differ by degree, or they form groups.
    Traits correlate, except the `independent` ones. The first `exchangeable` classes differ only in their
    parameters, and are put in order of falling share.
    """

    key: str
    title: str
    description: str
    claim: Claim
    classes: tuple[RespondentClass, ...]
    unsuitable: Callable[[Sequence[Item]], str | None] = lambda items: None
    source: Literal["tijmstra", "kim-bolt", "zopluoglu"] | None = None
    independent: frozenset[str] = frozenset()
    exchangeable: int = 0
    for_sliders: bool = False
