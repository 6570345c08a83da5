"""What a regression says of chosen points: (points, covariates) rows of its design, the reference first.

Each function gives values and their variances.
"""

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.effects.evidence import Measurement, Population
from stylemix.engine.effects.regression import Coefficients, Regression

Estimated = tuple[Floats, Floats]


def trait_differences(fit: Regression, measurement: Measurement, points: Floats) -> Estimated:
    """(points, traits): mean traits less the reference's, in SDs, among the classes that measure them.

    Where the classes are not linked, this is the difference between members of the same class.
    """

    def differences(coefficients: Coefficients, population: Population) -> Floats:
        weights = population.shares[:, None] * measurement.measured
        apart = population.means - np.average(population.means, axis=0, weights=weights)
        sd = np.sqrt(np.average(population.sds**2 + apart**2, axis=0, weights=weights))
        within = coefficients.offsets * measurement.linked + (points @ coefficients.slopes)[:, None]
        shares = np.exp(coefficients.log_shares(points))[..., None] * measurement.measured
        means = np.average(population.means + population.sds * within, axis=1, weights=shares)
        return np.asarray((means - means[0]) / sd)

    return fit.estimate(differences)


def class_shares(fit: Regression, points: Floats) -> Estimated:
    """(points, classes)."""
    return fit.estimate(lambda coefficients, _: np.exp(coefficients.log_shares(points)))


def log_odds_ratios(fit: Regression, points: Floats) -> Estimated:
    """(points, classes but the first), against the reference and the first class."""
    return fit.estimate(lambda coefficients, _: (points - points[0]) @ coefficients.odds)


def class_means(
    fit: Regression, rows: Floats, outcomes: Floats, weights: Floats, squared_weights: Floats
) -> Estimated:
    """(2, outcomes, classes): each class's means of (rows, outcomes), then those less the first class's.

    `rows` is a design made from the outcomes. Its shares turn their distribution round by Bayes' rule.
    """

    def with_differences(values: Floats) -> Floats:
        return np.array([values, values - values[..., :1]])

    def parts(coefficients: Coefficients) -> Floats:
        shares = np.exp(coefficients.log_shares(rows))
        return np.asarray(shares / (weights @ shares))

    def means(coefficients: Coefficients, _: Population) -> Floats:
        return with_differences((outcomes.T * weights) @ parts(coefficients))

    value, variance = fit.estimate(means)
    # The outcomes are a sample too.
    influence = with_differences((outcomes[..., None] - value[0]) * parts(fit.coefficients[0])[:, None])
    return value, variance + np.einsum("n,dnoc->doc", squared_weights, influence**2)


def score_differences(scores: Floats, design: Floats, weights: Floats, points: Floats) -> Estimated:
    """(points,): differences in observed scores, by least squares with robust errors.

    NaN scores are left out, and a difference that the rest cannot show is NaN.
    """
    seen = ~np.isnan(scores)
    x, weights = np.column_stack([np.ones(len(design)), design])[seen], weights[seen]
    contrasts = np.column_stack([np.zeros(len(points)), points - points[0]])
    information = (x.T * weights) @ x
    inverse = np.linalg.pinv(information, 1e-10, hermitian=True)
    slopes = inverse @ (x.T @ (weights * scores[seen]))
    influence = (x * (weights * (scores[seen] - x @ slopes))[:, None]) @ (inverse @ contrasts.T)
    shown = np.isclose(contrasts @ inverse @ information, contrasts, atol=1e-6).all(axis=1)
    return np.where(shown, contrasts @ slopes, np.nan), (influence**2).sum(axis=0)
