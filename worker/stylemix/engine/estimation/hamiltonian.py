"""Chains of Hamiltonian Monte Carlo, for a posterior that a `TransportMap` makes nearly normal.

In z the posterior is a standard normal times a remainder. The normal part moves position and momentum
round a circle, which is followed exactly, so only the remainder limits the step. A quarter turn gives an
independent draw: with a few gradients for a thousand respondents, and with one or two for a hundred thousand.
The Metropolis test keeps the draws exact for any posterior.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.transport import TransportMap

# A little over a quarter turn, which suits the parameters with the heaviest tails.
_TURN = 1.8
_ACCEPTANCE, _JITTER = 0.9, 0.15
_FIRST_STEP, _MOST_STEPS = 0.3, 64
_DIVERGENT_ENERGY = 1000.0
# Moves of all chains together between fits of the map. The long ones follow only while the step is small.
_WINDOWS, _LONG_WINDOWS, _LAST_WINDOW = (32, 64, 160), (320, 640, 1280), 64
_SMALL_STEP = 0.4
_MOST_REMEMBERED = 2000


class Draw(NamedTuple):
    free: Floats
    diverged: bool


class _Point(NamedTuple):
    """`remainder` is the log density of z less the standard normal's, and `force` its gradient."""

    free: Floats
    gradient: Floats
    z: Floats
    remainder: float
    force: Floats


class HmcSampler:
    """Chains that start near the rows of `starts`. They learn one map and step, and draw independently."""

    def __init__(
        self,
        log_density: Callable[[Floats], tuple[float, Floats]],
        transport: TransportMap,
        starts: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.evaluations, self._log_density, self._map, self._rng = 0, log_density, transport, rng
        self._step = _FIRST_STEP
        self._recent = deque[_Point](maxlen=_MOST_REMEMBERED)
        self._points = [self._at(z) for z in transport.z_of(starts) + rng.normal(size=starts.shape) / 2]

    def warm_up(self) -> None:
        for window in _WINDOWS:
            self._tune(window)
            self._refit()
        for window in _LONG_WINDOWS:
            if self._step < _SMALL_STEP:
                self._tune(window)
                self._refit()
        self._tune(_LAST_WINDOW)

    def learn_from_draws(self) -> None:
        self._refit()
        self._tune(_LAST_WINDOW)

    def draw(self, chain: int) -> Draw:
        diverged = self._move(chain)[1]
        return Draw(self._points[chain].free, diverged)

    def _at(self, z: Floats) -> _Point:
        self.evaluations += 1
        free, slope, turning = self._map.place(z)
        value, gradient = self._log_density(free)
        force = slope * (gradient.astype(np.float32) @ self._map.root) + turning + z
        return _Point(free, gradient, z, value + float(np.log(slope).sum() + z @ z / 2), force)

    @np.errstate(over="ignore", invalid="ignore")
    def _move(self, chain: int) -> tuple[float, bool]:
        """Propose a point, and accept it or not. Gives the chance of accepting, and whether it diverged."""
        rounding, jitter, luck = self._rng.random(3).tolist()
        steps = math.ceil(_TURN / self._step - rounding)
        angle = _TURN / steps * (1 + _JITTER * (2 * jitter - 1))
        cos, sin, kick = math.cos(angle), math.sin(angle), math.tan(angle / 2)
        point = self._points[chain]
        momentum: Floats = self._rng.standard_normal(point.z.size)
        before = _energy(point, momentum)
        for _ in range(min(steps, _MOST_STEPS)):
            momentum = momentum + kick * point.force
            point, momentum = self._at(cos * point.z + sin * momentum), cos * momentum - sin * point.z
            momentum += kick * point.force
            if not math.isfinite(point.remainder):
                break
        error = _energy(point, momentum) - before
        diverged = not error < _DIVERGENT_ENERGY  # which an overflow's NaN is too
        chance = 0.0 if diverged else math.exp(-max(error, 0))
        if luck < chance:
            self._points[chain] = point
        self._recent.append(self._points[chain])
        return chance, diverged

    def _tune(self, moves: int) -> None:
        for move in range(moves):
            gain = 2 / (move + 8) ** 0.7
            chance = self._move(move % len(self._points))[0]
            self._step = min(self._step * math.exp(gain * (chance - _ACCEPTANCE)), _TURN)

    def _refit(self) -> None:
        """Fit the map to the recent points. New axes must earn their place on points held back."""
        recent = list(self._recent)[len(self._recent) // 8 :]
        if len({id(point) for point in recent}) < 10:
            return
        free, gradients = np.array([(point.free, point.gradient) for point in recent]).swapaxes(0, 1)
        maps, used = [self._map.fitted(free, gradients)], 4 * len(free) // 5
        if used > free.shape[1] / 2:
            maps.append(maps[0].turned(free[:used], gradients[:used]))
        self._map = min(maps, key=lambda each: each.misfit(free[used:], gradients[used:]))
        self._points = [self._at(z) for z in self._map.z_of(np.array([p.free for p in self._points]))]


def _energy(point: _Point, momentum: Floats) -> float:
    return float(point.z @ point.z + momentum @ momentum) / 2 - point.remainder
