"""The estimate of theta and then a few draws round it, which carry the item parameters' uncertainty."""

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.models.structure import Structure
from stylemix.engine.summaries.criteria import posterior_mean, thin

DRAWS = 30
# Where the likelihood is nearly flat, a normal draw would land far outside what the answers allow.
_WIDEST_SD = 1.0


def from_posterior(structure: Structure, draws: Floats) -> Floats:
    return np.vstack([posterior_mean(structure, draws), thin(draws, DRAWS)])


def from_curvature(
    posterior: Posterior, mode: Floats, covariance: Floats, rng: np.random.Generator
) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    # The symmetric root, unlike the axes, does not jump when the covariance changes slightly.
    steps = (rng.normal(size=(DRAWS, mode.size)) @ axes * np.sqrt(variances.clip(0, _WIDEST_SD**2))) @ axes.T
    return posterior.thetas(np.vstack([mode, mode + steps]))
