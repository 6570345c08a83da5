"""The curvature at a mode: whitening for the sampler, and robust errors for maximum likelihood."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.likelihood.adaptive.marginal import AdaptiveLikelihood
from stylemix.engine.likelihood.choice import likelihood_of

# The respondents' gradients are held for this many (patterns, parameters) at a time.
_HELD_AT_ONCE = 20_000_000
_FLATTEST = 1e-4
# A rough curvature takes about this many gradients of one respondent, and at least this many respondents.
_ROUGH_GRADIENTS, _FEWEST_FOR_A_CURVATURE = 1_000_000, 400
_STEP_IN_SINGLE = 0.002
# From this many, a joint model's errors come from the spread of the respondents' gradients, which makes them
# somewhat too wide. The Hessian of its draws can make them wild on a long questionnaire.
_RESPONDENTS_A_PARAMETER = 1.5


def whitening_root(posterior: Posterior, mode: Floats) -> Floats:
    """The symmetric root of the covariance that the curvature implies."""
    return matrix_power(_curvature(posterior, mode), -0.5, 0.1)


def near_mode(posterior: Posterior, mode: Floats, rng: np.random.Generator, size: int) -> Posterior:
    """With nearly the same curvature, from a subsample that is tilted to have the same mode.

    Untilted, its slope there would pass for curvature in every value that is taken as a logarithm.
    """
    few, theta = _on_few(posterior, rng, size), posterior.theta(mode)
    whole, part = (each.likelihood.value_and_gradient(theta)[1] for each in (posterior, few))
    return replace(few, tilt=whole - part)


def _on_few(posterior: Posterior, rng: np.random.Generator, size: int) -> Posterior:
    whole = posterior.likelihood
    few = whole.patterns.standing_for_all(size, rng)
    return Posterior(likelihood_of(whole.structure, few, whole.points, single=True), posterior.priors)


def covariance_at(
    posterior: Posterior,
    mode: Floats,
    report: Callable[[float], None] = lambda fraction: None,
) -> Floats:
    """The covariance of the free values at a mode: the sandwich for maximum likelihood, else Laplace's.

    Directions in which the likelihood is flat keep their huge variance, so that they can be recognised.
    """
    if posterior.priors.strength:
        respondents = posterior.likelihood.patterns.respondents
        if posterior.structure.model.joint and respondents >= _RESPONDENTS_A_PARAMETER * mode.size:
            root = score_root(posterior, mode)
            return np.asarray(root @ root.T)
        return matrix_power(_curvature(posterior, mode, report), -1, 0.01)
    information, spread = np.zeros((2, mode.size, mode.size))
    whole, single = posterior.likelihood, posterior.structure.model.joint
    step = _STEP_IN_SINGLE if single else 1e-5
    pieces = whole.patterns.pieces(max(_HELD_AT_ONCE // mode.size, 1000))
    for done, piece in enumerate(pieces):
        part = Posterior(likelihood_of(whole.structure, piece, whole.points, single), posterior.priors)
        moved = [
            np.concatenate([part(point)[1], part.likelihood.last_pointwise()])
            for point in _neighbours(mode, step)
        ]
        slopes = (np.array(moved[1:]) - moved[0]) / step
        information -= slopes[:, : mode.size]
        scores = slopes[:, mode.size :] * np.sqrt(piece.squared_weights)
        spread += scores @ scores.T
        report((done + 1) / len(pieces))
    inverse = matrix_power(information, -1, _FLATTEST)
    return np.asarray(inverse @ (spread + 100 * _FLATTEST * np.eye(mode.size)) @ inverse)


def rough_covariance(posterior: Posterior, mode: Floats, rng: np.random.Generator) -> Floats:
    """For a model on a grid, with priors, whose errors hardly matter."""
    size = max(_ROUGH_GRADIENTS // mode.size, _FEWEST_FOR_A_CURVATURE)
    return covariance_at(near_mode(posterior, mode, rng, size), mode)


def score_root(posterior: Posterior, free: Floats) -> Floats:
    """A root of a joint model's covariance, from the spread of the respondents' gradients."""
    most = max(16 * free.size, 4000)
    if len(posterior.likelihood.patterns) > 2 * most:
        posterior = _on_few(posterior, np.random.default_rng(0), most)
    likelihood, step = posterior.likelihood, 1e-6
    assert isinstance(likelihood, AdaptiveLikelihood)
    theta, *moved = posterior.thetas(_neighbours(free, step))
    weights, scores = likelihood.patterns.weights, likelihood.gradients(theta)
    total = scores.sum(axis=0)
    scores /= np.sqrt(weights)[:, None]
    jacobian = (np.array(moved) - theta) / step
    information = jacobian @ (scores.T @ scores - np.outer(total, total) / weights.sum()) @ jacobian.T
    # Few respondents leave some directions looking flat by chance. The 1 stands for a prior.
    information[np.diag_indices(free.size)] *= 1 + 0.1 * free.size / len(weights)
    cholesky = np.linalg.cholesky(information + np.eye(free.size))
    return np.asarray(solve_triangular(cholesky, np.eye(free.size), lower=True, check_finite=False).T)


def _curvature(
    posterior: Posterior, mode: Floats, report: Callable[[float], None] = lambda fraction: None
) -> Floats:
    step, gradients = _STEP_IN_SINGLE, []
    for done, point in enumerate(_neighbours(mode, step)):
        gradients.append(posterior(point)[1])
        if done % 50 == 0:
            report(done / mode.size)
    return np.asarray((gradients[0] - np.array(gradients[1:])) / step)


def _neighbours(mode: Floats, step: float) -> Floats:
    """The mode, and then a step from it in each free value."""
    return mode + step * np.eye(mode.size + 1, mode.size, -1)


def matrix_power(matrix: Floats, exponent: float, least: float = 0.0) -> Floats:
    """Of a symmetric matrix, with its eigenvalues raised to `least`."""
    curvature, axes = np.linalg.eigh((matrix + matrix.T) / 2)
    return np.asarray(axes * np.maximum(curvature, least) ** exponent @ axes.T)
