"""A bent trait: the items see f(t), where t is normal and f rises in five straight stretches.

That takes in skew, floors, ceilings and two humps. f has mean 0 and SD 1, so slopes keep their meaning.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import Model
from stylemix.engine.models.parameters import Parameter

KNOTS = (-1.2, -0.4, 0.4, 1.2)
_BOUNDS = np.array(list(pairwise((-math.inf, *KNOTS, math.inf))))
# From the parameters to the stretches' log slopes. A skewed trait is like an exponential of t, and a flat
# one like t's distribution function.
_MIDDLES = np.linspace(-1.6, 1.6, 5)
_FREE, _SKEWED = np.delete(np.eye(5), 2, axis=1), np.column_stack([_MIDDLES, -(_MIDDLES**2) / 2])


def parameters(model: Model, trait: str, is_content: bool) -> list[Parameter]:
    if is_content and model.joint:
        return [Parameter("bend", item=trait, part=part) for part in ("lowest", "low", "high", "highest")]
    return [Parameter(kind, item=trait) for kind in ("skew", "flatness")] if trait == model.skewed else []


@dataclass(frozen=True)
class Bend:
    """f(t) is `coefficients` times the `stretches` of t, and then 1.

    With no parameters, f is t less a half. That centres two classes whose means are 0 and 1, so that the
    items' estimates under a normal style are a good start for theirs.
    """

    positions: list[int]

    def coefficients(self, theta: Floats) -> tuple[Floats, Floats]:
        """The six coefficients, and their (6, parameters) derivatives."""
        if not self.positions:
            return np.array([1, 1, 1, 1, 1, -0.5]), np.empty((6, 0))
        (mean, covariance), design = _moments(), _FREE if len(self.positions) > 2 else _SKEWED
        slopes = np.exp(design @ theta[self.positions])
        slopes /= np.sqrt(slopes @ covariance @ slopes)
        derivatives = slopes[:, None] * (design - (slopes * (covariance @ slopes)) @ design)
        return np.append(slopes, -mean @ slopes), np.vstack([derivatives, -mean @ derivatives])

    def apply(self, theta: Floats, trait: Floats) -> Floats:
        coefficients, _ = self.coefficients(theta)
        return np.asarray(_stretches(trait) @ coefficients[:-1] + coefficients[-1])


def _stretches(trait: Floats) -> Floats:
    return np.clip(trait[:, None], _BOUNDS[:, 0], _BOUNDS[:, 1])


@cache
def _moments() -> tuple[Floats, Floats]:
    """Of the stretches of a standard normal trait."""
    points = np.linspace(-8, 8, 4001)
    weights, stretches = np.exp(-(points**2) / 2), _stretches(points)
    return np.average(stretches, axis=0, weights=weights), np.cov(stretches.T, aweights=weights, ddof=0)
