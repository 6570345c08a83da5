"""A map from a standard normal to something like the posterior, fitted to points and their gradients.

The fit lowers the Fisher divergence. Gradients tell far more than points alone: for a normal, a few give
the exact answer.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.code_cache import cached
from stylemix.engine.estimation.curvature import matrix_power

# A skewed axis is a hyperbola, which turns from one straight tail to the other within this many SDs.
_BEND, _MOST_SKEW = 2.0, 0.9
_SKEW_STEPS = 4
# Turning the axes counts the old ones as this many points for each parameter.
_INERTIA = 0.1


@cached
def _bend(z: Floats, shift: Floats, scale: Floats, skew: Floats) -> tuple[Floats, Floats, Floats]:
    """The place along each axis, its derivative in z, and the derivative of that one's logarithm."""
    arc = np.sqrt(_BEND**2 + z * z)
    slope = 1 + skew * z / arc
    return shift + scale * (z + skew * arc), scale * slope, skew * _BEND**2 / (arc**3 * slope)


@dataclass(frozen=True)
class TransportMap:
    """z is shifted, scaled and skewed along each axis. The axes are the columns of `root`, from `centre`."""

    centre: Floats
    root: Floats
    shift: Floats
    scale: Floats
    skew: Floats

    @classmethod
    def normal(cls, centre: Floats, root: Floats) -> Self:
        return cls(centre, root.astype(np.float32), 0 * centre, np.ones(centre.size), 0 * centre)

    def place(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """The free values, then the last two results of `_bend`."""
        along, slope, turning = _bend(z, self.shift, self.scale, self.skew)
        return self.centre + self.root @ along.astype(np.float32), slope, turning

    def z_of(self, free: Floats) -> Floats:
        return self._unbend(self._along(free))

    def misfit(self, free: Floats, gradients: Floats) -> float:
        """The Fisher divergence from the posterior, at rows of free values."""
        z, in_z = self._seen_from_z(self._along(free), gradients @ self.root)
        return float(np.sum((in_z + z) ** 2) / len(z))

    def fitted(self, free: Floats, gradients: Floats) -> Self:
        """With the same axes, by Gauss-Newton steps in the skew, and exact ones in the shift and scale."""
        fitted, along, in_along = self, self._along(free), gradients @ self.root
        for step in range(_SKEW_STEPS + 1):
            z, in_z = fitted._seen_from_z(along, in_along)
            stretch = np.sqrt(z.std(axis=0) / in_z.std(axis=0))
            mean = z.mean(axis=0) + stretch**2 * in_z.mean(axis=0)
            z, in_z, skew = (z - mean) / stretch, stretch * in_z, fitted.skew
            if step < _SKEW_STEPS:
                arc = np.sqrt(_BEND**2 + z * z)
                effect = arc + z * z / arc + _BEND**2 / arc**3
                effect -= effect.mean(axis=0)
                change = ((in_z + z) * effect).sum(axis=0) / (1 + (effect**2).sum(axis=0))
                skew = np.clip(skew + np.clip(change, -0.3, 0.3), -_MOST_SKEW, _MOST_SKEW)
            middle, scale = _bend(mean, fitted.shift, fitted.scale, fitted.skew)[0], fitted.scale * stretch
            fitted = replace(fitted, shift=middle - scale * skew * _BEND, scale=scale, skew=skew)
        return fitted

    def turned(self, free: Floats, gradients: Floats) -> Self:
        """Fitted with new axes, for a posterior whose bulk is unlike its mode, as when a class is empty."""
        root, inertia = self.root * self.scale, _INERTIA * self.centre.size * np.eye(self.centre.size)
        of_points, of_gradients = (
            len(free) * np.atleast_2d(np.cov(each.T)) + inertia
            for each in (self._along(free) / self.scale, gradients @ root)
        )
        # The best covariance is the geometric mean of the points' covariance and the gradients' precision.
        half = np.linalg.cholesky(of_points)
        root = root @ half
        covariance = root @ matrix_power(half.T @ of_gradients @ half, -0.5) @ root.T
        return self.normal(free.mean(axis=0), matrix_power(covariance, 0.5)).fitted(free, gradients)

    def _along(self, free: Floats) -> Floats:
        return np.linalg.solve(self.root, (free - self.centre).T).T.copy()

    def _unbend(self, along: Floats) -> Floats:
        bent, rest = (along - self.shift) / self.scale, 1 - self.skew**2
        return np.asarray((bent - self.skew * np.sqrt(bent**2 + _BEND**2 * rest)) / rest)

    def _seen_from_z(self, along: Floats, in_along: Floats) -> tuple[Floats, Floats]:
        """Rows of places along the axes, and of the log density's gradients there, in terms of z."""
        z = self._unbend(along)
        _, slope, turning = _bend.py_func(z, self.shift, self.scale, self.skew)  # type: ignore[attr-defined]
        return z, in_along * slope + turning
