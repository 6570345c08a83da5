"""The log posterior (or, with flat priors, the log-likelihood) as a function of free values.

The free values are the logarithms of the positive parameters, the real ones, the centred log shares but
the last, and the logits of the partial correlations.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.prior_graph import prior_graph
from stylemix.engine.estimation.priors import Priors, partial_limits
from stylemix.engine.likelihood.base import Likelihood
from stylemix.engine.models.structure import Structure


@dataclass(frozen=True)
class Posterior:
    """A `tilt` is added to the likelihood's gradient, but not to its value."""

    likelihood: Likelihood
    priors: Priors
    tilt: Floats | float = field(default=0.0, kw_only=True)

    @property
    def structure(self) -> Structure:
        return self.likelihood.structure

    def theta(self, free: Floats) -> Floats:
        theta: Floats = prior_graph().forward(free, *self.priors)[0]
        return theta

    def thetas(self, free: Floats) -> Floats:
        """theta for each row of free values."""
        return np.array([self.theta(row) for row in np.ascontiguousarray(free, float)])

    def __call__(self, free: Floats) -> tuple[float, Floats]:
        """The log density and its gradient. The density is -inf where the numbers overflow."""
        value, d_theta = self.likelihood.value_and_gradient(self.theta(free))
        log_prior, gradient = prior_graph().backward(free, d_theta + self.tilt, *self.priors)
        value += float(log_prior)
        if math.isfinite(value) and np.isfinite(gradient).all():
            return value, gradient
        return -np.inf, np.zeros(free.size)

    def nearby_value(self, free: Floats) -> float:
        """The log density alone, at a point near that of the latest gradient."""
        theta = self.theta(free)
        value = self.likelihood.nearby_value(theta)
        value += float(prior_graph().backward(free, np.zeros(theta.size), *self.priors)[0])
        return value if math.isfinite(value) else -np.inf


def to_free(structure: Structure, theta: Floats) -> Floats:
    positive, real = np.split(theta[: len(structure.parameters)], [structure.positives])
    log_shares = theta[structure.log_shares]
    cholesky = np.linalg.cholesky(structure.correlation_matrix(theta) + 1e-12 * np.eye(len(structure.traits)))
    left = np.sqrt(np.cumsum(cholesky[:, ::-1] ** 2, axis=1)[:, ::-1])
    below = np.tril_indices(structure.correlated, -1)
    partials = np.clip(cholesky[below] / left[below] / partial_limits(structure), -0.9999, 0.9999)
    parts = np.log(positive), real, (log_shares - log_shares.mean())[:-1], 2 * np.arctanh(partials)
    return np.concatenate(parts)
