"""The three mixtures as a PyMC expert would write them, with class and traits integrated out.

Each takes the answers, and has the priors that Stylemix uses under `priors: paper`. The variables are named
after the columns of `posterior.nc`: (class, node, parameter), with a row for each item.
"""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.gradient import disconnected_grad

# No more points than Stylemix takes on these data.
GRID, FINE_GRID = np.linspace(-5, 5, 24), np.linspace(-5, 5, 40)


def extreme_mixture(answers):
    agree, extreme, upper = answers > 2, (answers == 1) | (answers == 4), answers % 2 == 0

    def node(name, visited, outcome):
        slope = pm.LogNormal(f"{name} slope", 0, 1, shape=answers.shape[1])
        logit = slope[:, None] * GRID + pm.Normal(f"{name} intercept", 0, 1, shape=(answers.shape[1], 1))
        return (1.0 * (visited & outcome)) @ logit - (1.0 * visited) @ pt.softplus(logit)

    with pm.Model() as model:
        log_weights = -(GRID**2) / 2 - np.log(np.exp(-(GRID**2) / 2).sum())
        side = node("ordinal side", answers > 0, agree) + log_weights
        by_trait = node("ordinal low-ordinal", ~agree, upper) + node("ordinal high-ordinal", agree, upper)
        by_habit = node("extreme low-extreme", ~agree, extreme) + node("extreme high-extreme", agree, extreme)
        _mix(
            pt.logsumexp(side + by_trait, 1), pt.logsumexp(side, 1) + pt.logsumexp(by_habit + log_weights, 1)
        )
    return model


def midpoint_mixture(answers):
    middle, items = answers == 3, answers.shape[1]

    def node(name, visited, outcome, grid):
        """(respondents, grid) log-likelihoods, from the sufficient statistics."""
        steps = np.arange(outcome[visited].max())
        slope = pm.LogNormal(f"{name} slope", 0, 2, shape=items)
        intercept = pm.Normal(f"{name} intercept", 0, 10**0.5 * slope[:, None], shape=(items, steps.size))
        logits = pt.cumsum(intercept, 1)[..., None] + slope[:, None, None] * np.outer(steps + 1, grid)
        normaliser = pt.log1p(pt.exp(logits).sum(1))
        passed = 1.0 * ((outcome[..., None] > steps) & visited[..., None]).reshape(len(answers), -1)
        linear = (passed @ intercept.ravel())[:, None] + ((1.0 * outcome * visited) @ slope)[:, None] * grid
        return linear - (normaliser.sum(0) if visited.all() else (1.0 * visited) @ normaliser)

    with pm.Model() as model:
        ordinal = node("ordinal answer", answers > 0, answers - 1, FINE_GRID)
        content = node("midpoint off-middle", ~middle, answers - 1 - (answers > 3), FINE_GRID)
        skip = node("midpoint skip", answers > 0, 1 * middle, GRID)
        rho = 0.95 * (2 * pm.Beta("partial", 1.5, 1.5) - 1)
        joint = pt.exp(
            -(np.add.outer(FINE_GRID**2, GRID**2) - 2 * rho * np.outer(FINE_GRID, GRID)) / (2 - 2 * rho**2)
        )
        peaks = [disconnected_grad(each.max(1, keepdims=True)) for each in (content, skip)]
        tree = ((pt.exp(content - peaks[0]) @ (joint / joint.sum())) * pt.exp(skip - peaks[1])).sum(1)
        log_weights = -(FINE_GRID**2) / 2 - np.log(np.exp(-(FINE_GRID**2) / 2).sum())
        _mix(pt.logsumexp(ordinal + log_weights, 1), pt.log(tree) + sum(peaks)[:, 0])
    return model


def slider_mixture(answers):
    """Of marks from 0 to 112. A one-factor normal density has a closed form."""
    logits, items = np.log(answers / (112 - answers)), answers.shape[1]

    def group(name):
        loading, noise = (
            pm.LogNormal(f"{name} position {each}", 0, 1, shape=items) for each in ("loading", "noise")
        )
        scaled = (logits - pm.Normal(f"{name} position intercept", 0, 4, shape=items)) / noise
        precision = 1 + ((loading / noise) ** 2).sum()
        squares = (scaled**2).sum(1) - (scaled @ (loading / noise)) ** 2 / precision
        return -(squares + pt.log(precision)) / 2 - pt.log(noise).sum()

    with pm.Model() as model:
        _mix(group("1"), group("2"))
    return model


def _mix(first, second):
    share = pm.Beta("share", 1, 1)
    pm.Potential("answers", pt.logaddexp(pt.log1p(-share) + first, pt.log(share) + second).sum())
