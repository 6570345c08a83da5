"""Plausible values: draws of each respondent's class and traits, given their answers and covariates."""

from collections.abc import Iterator

import numpy as np

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.effects.evidence import Measurement
from stylemix.engine.effects.regression import Regression, condition


def plausible_values(
    measurement: Measurement, fit: Regression, design: Floats, rng: np.random.Generator
) -> Iterator[tuple[Integers, Floats]]:
    """Classes and (respondents, traits), for each draw of theta. The fit's coefficients are drawn too."""
    variances, axes = np.linalg.eigh(fit.covariance)
    root, weights = axes * np.sqrt(variances.clip(0)) @ axes.T, measurement.weights
    for theta, population, centre in zip(
        fit.draws[1:], fit.populations[1:], fit.coefficients[1:], strict=True
    ):
        coefficients = centre.moved(root @ rng.normal(size=len(root)))
        classes, traits = np.empty(len(design), int), np.empty((len(design), len(measurement.traits)))
        for piece in condition(measurement.evidence(theta), population, coefficients, design, weights):
            classes[piece.rows] = drawn = rng.multinomial(1, piece.membership).argmax(axis=1)
            own = np.arange(len(drawn)), drawn
            noise = rng.normal(size=piece.means[own].shape)
            traits[piece.rows] = piece.means[own] + np.matvec(
                np.linalg.cholesky(piece.covariances[own]), noise
            )
        # Classes whose levels cannot be compared are taken to be alike, given the covariates.
        traits -= (coefficients.offsets * ~(measurement.linked & measurement.measured))[classes]
        yield classes, population.means[classes] + population.sds[classes] * traits
