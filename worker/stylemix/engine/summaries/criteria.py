"""Information criteria, all on the deviance scale: lower is better."""

from typing import NamedTuple

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.likelihood.base import Likelihood
from stylemix.engine.likelihood.choice import likelihood_of
from stylemix.engine.likelihood.marginal import GridLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.conditional import conditional_log_likelihood
from stylemix.engine.models.families.base import People
from stylemix.engine.models.structure import Structure
from stylemix.engine.summaries.scores import Scores
from stylemix.spec.result import Dic, Predictive

_PIECE = 4096
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_COST = 1000, 100, 3e10
_FEWEST_ROUGH_DRAWS = 30
# The conditional log-likelihood's variance hardly changes from draw to draw.
_DRAWS_A_VARIANCE = 10
# Importance weights that vary less than this, in the variance of their logarithm, need no smoothing.
_TAME = 0.05


class PosteriorCriteria(NamedTuple):
    dic: Dic
    waic: Predictive
    loo: Predictive | None


def penalised_criteria(log_likelihood: float, parameters: int, respondents: float) -> dict[str, float]:
    penalties = {
        "aic": 2,
        "bic": np.log(respondents),
        "adjusted_bic": np.log((respondents + 2) / 24),
        "caic": np.log(respondents) + 1,
    }
    return {name: float(-2 * log_likelihood + parameters * each) for name, each in penalties.items()}


def posterior_criteria(
    likelihood: Likelihood, all_draws: Floats, scores: Scores, is_exact: bool = True
) -> PosteriorCriteria:
    """DIC, WAIC and PSIS-LOO by respondent, from (draws, theta). LOO needs the tails of exact draws."""
    structure, patterns = likelihood.structure, likelihood.patterns
    effort = np.clip(_MOST_COST / likelihood.cost, _FEWEST_DRAWS, _MOST_DRAWS)
    draws = thin(all_draws, int(effort if is_exact else max(effort / 10, _FEWEST_ROUGH_DRAWS)))
    centre = posterior_mean(structure, all_draws)
    pieces = [
        _summarise(structure, piece, likelihood.points, draws, is_exact) for piece in patterns.pieces(_PIECE)
    ]
    marginal, given_mean, given_variance = sum(totals for totals, _ in pieces)  # type: ignore[misc]
    fit, waic_penalty, loo_fit, shapes = np.concatenate([each for _, each in pieces], axis=1)

    mean_deviance = -2 * marginal.mean()
    at_centre = sum(
        _likelihood(structure, each, likelihood.points, draws).value(centre)
        for each in patterns.pieces(_PIECE)
    )
    dic = Dic(marginal=2 * mean_deviance + 2 * at_centre, marginal_penalty=mean_deviance + 2 * at_centre)
    if not structure.model.joint:
        people = People(scores.membership.argmax(axis=1), scores.traits, scores.precision)
        plug_in = (
            -2 * patterns.weights @ conditional_log_likelihood(structure, centre, people, patterns.values)
        )
        dic.conditional_mean_deviance = given = float(-2 * given_mean.mean())
        dic.conditional, dic.conditional_penalty = float(2 * given - plug_in), float(given - plug_in)
        dic.conditional_variance_penalty = half = float(2 * (given_variance.mean() + given_mean.var(ddof=1)))
        dic.conditional_variance = given + half
    waic = predictive(fit - waic_penalty, patterns.weights, patterns.squared_weights)
    loo = predictive(loo_fit, patterns.weights, patterns.squared_weights)
    waic.penalty, loo.penalty = (
        float(patterns.weights @ waic_penalty),
        float(patterns.weights @ (fit - loo_fit)),
    )
    loo.unreliable_respondents = int(patterns.counts @ (shapes > min(1 - 1 / np.log10(len(draws)), 0.7)))
    return PosteriorCriteria(dic, waic, loo if is_exact else None)


def predictive(log_densities: Floats, weights: Floats, squared_weights: Floats) -> Predictive:
    """The weighted sum of a figure for each pattern, with its standard error over respondents."""
    centred = log_densities - np.average(log_densities, weights=weights)
    size = weights.sum() ** 2 / squared_weights.sum()
    variance = squared_weights @ centred**2 * size / (size - 1)
    return Predictive(value=-2 * weights @ log_densities, se=2 * np.sqrt(variance))


def posterior_mean(structure: Structure, draws: Floats) -> Floats:
    """Of (draws, theta), with the mean of the shares themselves."""
    mean: Floats = draws.mean(axis=0)
    mean[structure.log_shares] = np.log(np.exp(draws[:, structure.log_shares]).mean(axis=0))
    return mean


def thin(draws: Floats, size: int) -> Floats:
    return draws.take(np.linspace(0, len(draws) - 1, min(size, len(draws))).astype(int), axis=0)


def _likelihood(structure: Structure, patterns: Patterns, points: Integers, draws: Floats) -> Likelihood:
    """A joint model's is anchored at the draws' centre."""
    likelihood = likelihood_of(structure, patterns, points, single=structure.model.joint)
    likelihood.value(posterior_mean(structure, draws))
    return likelihood


def _summarise(
    structure: Structure, patterns: Patterns, points: Integers, draws: Floats, smooth: bool
) -> tuple[Floats, Floats]:
    """By draw: the marginal log-likelihood, and the conditional one's mean and variance. By pattern: the
    log predictive density, WAIC's penalty, the leave-one-out density, and Pareto k.

    The conditional log-likelihood depends on class and traits. Its posterior mean and variance are the first
    two derivatives of the marginal one in the power to which it is raised, so they need not be drawn.
    """
    likelihood, step = _likelihood(structure, patterns, points, draws), 0.005
    pointwise, totals = np.empty((len(patterns), len(draws))), np.zeros((3, len(draws)))
    for index, theta in enumerate(draws):
        pointwise[:, index] = likelihood.pointwise(theta)
        totals[0, index] = patterns.weights @ pointwise[:, index]
        if isinstance(likelihood, GridLikelihood):
            rise = (likelihood.pointwise(theta, 1 + step) - pointwise[:, index]) / step
            if index % _DRAWS_A_VARIANCE == 0:
                bend = (rise - (pointwise[:, index] - likelihood.pointwise(theta, 1 - step)) / step) / step
            totals[1:, index] = patterns.weights @ (rise - step / 2 * bend), patterns.squared_weights @ bend
    variance = pointwise.var(axis=1, ddof=1)
    log_weights, shapes = -pointwise - logsumexp(-pointwise, axis=1, keepdims=True), np.zeros(len(patterns))
    if smooth and (wild := variance > _TAME).any():
        log_weights[wild], shapes[wild] = array_stats.psislw(pointwise[wild])
    fit = logsumexp(pointwise, axis=1) - np.log(len(draws))
    return totals, np.array([fit, variance, logsumexp(pointwise + log_weights, axis=1), shapes])
