"""The kinds of parameter, and a node with the places of its own."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stylemix.engine.models.declaration import Item, Node

# Where theta holds these two constants.
ZERO, ONE = -2, -1


class Kind(NamedTuple):
    """`prior` is the centre and SD of a weak normal prior, on the logarithm if the kind is positive.

    Without priors a parameter can run off for ever, so it has `limits`, far outside what real items show.
    A search starts from `guess`, and a simulation takes `usual`, unless the node's family knows better.
    """

    positive: bool
    prior: tuple[float, float]
    limits: tuple[float, float]
    guess: float = 0.0
    usual: float = 0.0


KINDS = {
    "slope": Kind(True, (0.0, 1.0), (1e-3, 25.0)),
    "intercept": Kind(False, (0.0, 4.0), (-60.0, 60.0)),
    # The distance between neighbouring thresholds of a cumulative node.
    "gap": Kind(True, (0.0, 1.5), (1e-3, 40.0)),
    # Its limits are times a first guess, which is near the item's SD.
    "noise": Kind(True, (0.0, 1.0), (0.05, 20.0)),
    "trait_mean": Kind(False, (0.0, 2.0), (-20.0, 20.0), usual=0.5),
    "trait_sd": Kind(True, (0.0, 1.0), (0.02, 50.0), 1.0, 0.7),
    "tail": Kind(True, (2.0, 1.0), (1.0, 200.0), 8.0, 4.0),
    "signed_slope": Kind(False, (0.0, 1.0), (-10.0, 10.0), usual=0.2),
    # A segmented node's gaps are its item's unit, times the segments' lengths and their rates.
    "unit": Kind(True, (0.5, 1.0), (0.02, 50.0), 1.5, 1.5),
    "rate": Kind(True, (0.0, 1.5), (1e-3, 500.0), 1.0, 1.0),
    # The odds that a mark goes straight to an end of its line. From a larger guess they can take over
    # the ends before the outer segments have adapted, which is a poorer mode.
    "snap": Kind(True, (-4.0, 2.0), (1e-4, 100.0), 0.0005, 0.05),
    # The cubic term of a curved link. About 0.012 gives the normal's tails.
    "link": Kind(True, (-5.5, 1.5), (1e-5, 0.1), 0.004, 0.004),
    # The logarithm of a bent trait's slope in one stretch, and the rate at which a skewed style's grows.
    "bend": Kind(False, (0.0, 1.0), (-5.0, 5.0), usual=0.2),
    "skew": Kind(False, (0.0, 1.0), (-2.0, 2.0), usual=0.4),
    # At 1 a style is about uniform, and beyond it has two humps.
    "flatness": Kind(False, (0.0, 1.0), (-2.0, 1.0), usual=0.3),
    # The log odds of one kind of bad answering, or of one stretch of onsets, against the first.
    "odds": Kind(False, (0.0, 2.0), (-8.0, 8.0)),
}


class Parameter(NamedTuple):
    """A parameter's name, which is the same in every model that has the parameter.

    `part` is a slope's trait or an intercept's step. For a class's own parameters `variant` is the class.
    """

    kind: str
    node: str = ""
    variant: str = ""
    item: str = ""
    part: str = ""


@dataclass(frozen=True)
class PlacedNode:
    """A node of the item in this `column`, with the positions of its traits and, in theta, its parameters."""

    node: Node
    item: Item
    column: int
    traits: tuple[int, ...]
    slopes: tuple[int, ...]
    intercepts: tuple[int, ...]
    gaps: tuple[int, ...]
    noise: int
    unit: int
    link: int
    snap: int


type Form = Literal["intercept", "threshold"]
INTERCEPT_FORM: tuple[Form, ...] = ("intercept",)
THRESHOLD_FORM: tuple[Form, ...] = ("threshold",)
BOTH_FORMS = INTERCEPT_FORM + THRESHOLD_FORM


class Formula(NamedTuple):
    """A reported quantity: `sign * top ** power / theta[bottom]`, or for a share `exp(top)`.

    `top` is theta at that position, plus the `added` positions times their factors.
    """

    top: int
    range: Literal["real", "positive", "share", "correlation"] = "real"
    bottom: int = ONE
    sign: int = 1
    power: int = 1
    added: tuple[tuple[int, float], ...] = ()
