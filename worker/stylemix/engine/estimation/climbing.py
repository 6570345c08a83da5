"""Climb from one start to the mode above it."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.guesses import first_guess
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.parameters import KINDS
from stylemix.engine.models.structure import Structure

_LOGIT_LIMIT = 7.0
_STIFFNESS, _FARTHEST = 1000.0, 9.0
_FIRST_PART_OF_NEWTON = 0.4
# Logarithms, and the shares and correlations that all items inform, are known more closely than intercepts.
_LOG_UNIT, _SHARED_UNIT = 0.7, 0.3


class Limits(NamedTuple):
    """Bounds on the free values."""

    low: Floats
    high: Floats

    def reached(self, free: Floats) -> Floats:
        """-1 at the lower limit, 1 at the upper, else 0."""
        return np.asarray(1.0 * (free > self.high - 0.01) - (free < self.low + 0.01))


class Peak(NamedTuple):
    """`gain` is its height above the start."""

    free: Floats
    height: float
    gain: float


def limits_of(structure: Structure, patterns: Patterns) -> Limits:
    guess = first_guess(structure, patterns)
    bounds = np.tile([-_LOGIT_LIMIT, _LOGIT_LIMIT], (structure.free_parameters, 1))
    for position, parameter in enumerate(structure.parameters):
        bounds[position] = np.array(KINDS[parameter.kind].limits) * (
            guess[position] if parameter.kind == "noise" else 1
        )
    bounds[: structure.positives] = np.log(bounds[: structure.positives])
    return Limits(*bounds.T.copy())


def climb(
    posterior: Posterior,
    limits: Limits,
    start: Floats,
    tolerance: float = 1e-4,
    steps: int = 2000,
    root: Floats | None = None,
    should_stop: Callable[[Peak, float], bool] | None = None,
    part: float = 0.0,
) -> Peak:
    """Stop when a step gains less than `tolerance`, when two gain less than this `part` of all so far, or
    when it `should_stop`. That is given the point reached, and what all steps would gain at the recent pace.

    A `root` of the covariance near the mode speeds the climb.
    """
    first, slope = posterior(start)
    if first == -np.inf:
        return Peak(start, first, 0.0)
    worst = first - 10 * abs(first) - 1000
    if root is not None:
        # L-BFGS-B's first step always has a length of 1, so the axes are stretched to suit it.
        root = root * _FIRST_PART_OF_NEWTON * np.linalg.norm(slope @ root)
    units = np.ones(start.size)
    units[: posterior.structure.positives], units[len(posterior.structure.parameters) :] = (
        _LOG_UNIT,
        _SHARED_UNIT,
    )

    # After a line search that fails, SciPy gives back the point before it, with the value of its last try.
    best, heights = Peak(start, -np.inf, 0.0), deque[float](maxlen=10)

    def loss(moved: Floats) -> tuple[float, Floats]:
        nonlocal best
        free = start + (units * moved if root is None else root @ moved)
        # The limits are soft walls, as box bounds would not survive the change of axes.
        excess = free - np.minimum(np.maximum(free, limits.low), limits.high)
        # Far beyond them rounding errors swamp the likelihood, and could pass for a peak.
        if excess @ excess < _FARTHEST:
            value, gradient = posterior(free) if moved.any() else (first, slope)
        else:
            value, gradient = worst, 0 * free
        gradient = _STIFFNESS * excess - gradient
        # L-BFGS-B steps back from a large value, but stops at an infinite one.
        height = max(value, worst) - _STIFFNESS / 2 * float(excess @ excess)
        if height > best.height:
            best = Peak(free, height, height - first)
        return -height, gradient * units if root is None else gradient @ root

    def check(_: Floats) -> None:
        heights.append(best.height)
        pace = (best.height - heights[0]) / len(heights) if len(heights) == heights.maxlen else np.inf
        has_slowed = len(heights) > 2 and best.height - heights[-3] < part * best.gain
        if has_slowed or (should_stop and should_stop(best, pace * steps)):
            raise StopIteration

    options = {"ftol": tolerance / max(abs(first), 1), "gtol": 0, "maxiter": steps, "maxcor": 15, "maxls": 10}
    minimize(loss, 0 * start, jac=True, method="L-BFGS-B", options=options, callback=check)
    return best
