"""One chain of Hamiltonian Monte Carlo, for a posterior that is nearly normal.

In whitened coordinates the posterior is a standard normal times a remainder. The normal part moves
position and momentum round a circle, which is followed exactly, so only the remainder limits the step. A
quarter turn gives an independent draw: with a few gradients for a thousand respondents, and with one or two
for a hundred thousand. The Metropolis test keeps the draws exact for any posterior.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Floats

# A little over a quarter turn, which suits the parameters with the heaviest tails.
_TURN = 1.8
# Three quarters of a turn serve a normal posterior as well, and go further in a wide, flat one.
_LONG_TURN = 1.5 * math.pi
_ACCEPTANCE, _JITTER = 0.9, 0.15
_FIRST_STEP, _MOST_STEPS = 0.3, 64
_DIVERGENT_ENERGY = 1000.0


class Draw(NamedTuple):
    free: Floats
    diverged: bool


class _Point(NamedTuple):
    """`remainder` is the log density less the standard normal's, and `force` its gradient in z."""

    free: Floats
    z: Floats
    remainder: float
    force: Floats


class Chain:
    """The free values are `centre + root @ (shift + scale * z)`. Warm-up learns the shift and the scale."""

    def __init__(
        self,
        log_density: Callable[[Floats], tuple[float, Floats]],
        centre: Floats,
        root: Floats,
        start: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.gradients, self.goes_far = 0, False
        self._log_density, self._centre, self._root, self._rng = log_density, centre, root, rng
        self._shift, self._scale = np.zeros(centre.size), np.ones(centre.size)
        self._step, self._recent = _FIRST_STEP, list[_Point]()
        self._point = self._at(start)

    def warm_up(self, windows: Sequence[int]) -> None:
        """Tune the step throughout, and refit the normal part before each window."""
        moves = 0
        for window in windows:
            self._refit()
            for _ in range(window):
                moves += 1
                gain = 2 / (moves + 3) ** 0.7
                self._step = min(self._step * math.exp(gain * (self._move()[0] - _ACCEPTANCE)), _TURN)

    def draw(self) -> Draw:
        diverged = self._move()[1]
        return Draw(self._point.free, diverged)

    def _at(self, z: Floats) -> _Point:
        self.gradients += 1
        free = self._centre + self._root @ (self._shift + self._scale * z).astype(self._root.dtype)
        value, gradient = self._log_density(free)
        force = self._scale * (gradient.astype(self._root.dtype) @ self._root) + z
        return _Point(free, z, value + float(z @ z) / 2, force)

    def _move(self) -> tuple[float, bool]:
        """Propose a point, and accept it or not. Gives the chance of accepting, and whether it diverged."""
        rounding, jitter, luck = self._rng.random(3)
        turn = _LONG_TURN if self.goes_far else _TURN
        steps = math.ceil(turn / self._step - rounding)
        angle = turn / steps * (1 + _JITTER * (2 * jitter - 1))
        cos, sin, kick = math.cos(angle), math.sin(angle), math.tan(angle / 2)
        momentum: Floats = self._rng.standard_normal(self._centre.size)
        point = self._point
        before = _energy(point, momentum)
        for _ in range(min(steps, _MOST_STEPS)):
            momentum = momentum + kick * point.force
            point, momentum = self._at(cos * point.z + sin * momentum), cos * momentum - sin * point.z
            momentum += kick * point.force
            if point.remainder == -math.inf:
                break
        error = _energy(point, momentum) - before
        chance = math.exp(-max(error, 0))
        if luck < chance:
            self._point = point
        self._recent.append(self._point)
        return chance, error > _DIVERGENT_ENERGY

    def _refit(self) -> None:
        """Match the normal part to the recent points and their gradients, which is exact for a normal."""
        recent, self._recent = self._recent[len(self._recent) // 4 :], []
        if len({id(point) for point in recent}) < 5:
            return
        z = np.array([point.z for point in recent])
        gradient = np.array([point.force for point in recent]) - z
        stretch = np.sqrt(z.std(axis=0) / gradient.std(axis=0))
        mean = z.mean(axis=0) + stretch**2 * gradient.mean(axis=0)
        self._shift, self._scale = self._shift + self._scale * mean, self._scale * stretch
        self._point = self._at((self._point.z - mean) / stretch)


def _energy(point: _Point, momentum: Floats) -> float:
    return float(point.z @ point.z + momentum @ momentum) / 2 - point.remainder
