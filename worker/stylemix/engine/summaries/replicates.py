"""Compare answers with those that a fitted model simulates.

Each statistic is a mean over respondents, so one large simulated pool gives both its expected value and its
standard error, at a tenth of the cost of simulating whole surveys again and again.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from stylemix.engine.arrays import Floats
from stylemix.engine.models.conditional import draw_answers, draw_people
from stylemix.engine.models.structure import Structure

_FEWEST_IN_A_PAIR = 30


class Sample(NamedTuple):
    """(respondents, columns) values with NaN for none, and each respondent's weight and squared weight."""

    values: Floats
    weights: Floats
    squares: Floats


class Gaps(NamedTuple):
    """`z` is the gap in standard errors, and NaN where nothing can be compared."""

    observed: Floats
    expected: Floats
    z: Floats


def simulate_pool(structure: Structure, draws: Floats, each: int, rng: np.random.Generator) -> Floats:
    """The answers of `each` new respondents for every draw, rounded as the real ones on a line are."""
    pool = np.concatenate(
        [draw_answers(structure, theta, draw_people(structure, theta, each, rng), rng) for theta in draws]
    )
    for column, item in zip(pool.T, structure.items, strict=True):
        if line := item.line:
            inside = (column > np.float32(line.low)) & (column < np.float32(line.high))
            rounded = line.low + np.rint((column[inside] - line.low) / line.step) * line.step
            column[inside] = rounded.clip(line.low + line.step, line.high - line.step)
    return pool


def proportions(sample: Sample, pool: Floats, pool_weights: Floats, bins: int) -> Gaps:
    """(columns, bins) proportions of whole numbers. z is the signed root deviance, which suits rare bins."""

    def tally(values: Floats, weights: Floats) -> Floats:
        cells = np.nan_to_num(values, nan=bins).astype(int)
        return np.array([np.bincount(column, weights, bins + 1)[:bins] for column in cells.T])

    def shares_and_size(values: Floats, weights: Floats, squares: Floats) -> tuple[Floats, Floats]:
        counts = tally(values, weights)
        total = counts.sum(axis=1, keepdims=True)
        return counts / total, total**2 / (squares @ ~np.isnan(values))[:, None]

    with np.errstate(invalid="ignore"):
        observed, n = shares_and_size(*sample)
        expected, m = shares_and_size(pool, pool_weights, pool_weights**2)
    both = (n * observed + m * expected) / (n + m)
    deviance = 2 * sum(
        size * (rel_entr(part, both) + rel_entr(1 - part, 1 - both))
        for size, part in ((n, observed), (m, expected))
    )
    return Gaps(observed, expected, np.sign(observed - expected) * np.sqrt(np.maximum(deviance, 0)))


def weighted_correlations(values: Floats, weight: Floats) -> Floats:
    """Weighted, over the respondents who answered both items."""
    seen, x = 1.0 * ~np.isnan(values), np.nan_to_num(values).astype(float)
    pairs = (seen, seen), (x, seen), (x**2, seen), (x, x)
    total, first, second, product = ((left.T * weight) @ right for left, right in pairs)
    with np.errstate(all="ignore"):
        spread = second * total - first**2
        return np.asarray((product * total - first * first.T) / np.sqrt(spread * spread.T))


def correlations(sample: Sample, pool: Floats) -> Gaps:
    """(items, items) correlations. The errors assume no normality."""
    seen, observed = 1.0 * ~np.isnan(sample.values), weighted_correlations(sample.values, sample.weights)
    with np.errstate(all="ignore"):
        n = ((seen.T * sample.weights) @ seen) ** 2 / ((seen.T * sample.squares) @ seen)
        x = (pool - pool.mean(axis=0, dtype=float)) / pool.std(axis=0, dtype=float)
        square = x * x
        r, even, odd = (
            left.T @ right / len(x) for left, right in ((x, x), (square, square), (square * x, x))
        )
        # The variance of a correlation's influence function, xy - r (x^2 + y^2) / 2.
        fourth = np.diag(even)
        variance = even * (1 + r**2 / 2) - r * (odd + odd.T) + r**2 * np.add.outer(fourth, fourth) / 4
        # Fisher's z removes most of the skew.
        gap = (np.arctanh(observed.clip(-0.9999, 0.9999)) - np.arctanh(r)) * (1 - r**2)
        z = gap / np.sqrt(variance * (1 / n + 1 / len(x)))
    return Gaps(observed, r, np.where(np.triu(n >= _FEWEST_IN_A_PAIR, 1), z, np.nan))
