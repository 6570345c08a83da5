"""Further ways to make answers, none of them a model that Stylemix fits."""

import numpy as np
from scipy.special import expit

from benchmarks.kinds.parts import Kind, cut, graded_items, likert, seeded, sliders

N = 700


def heavy_noise(rng):
    """Student's noise on three degrees of freedom, which is the answer's and not the respondent's."""
    slopes, thresholds = graded_items(rng, 12, [-1.5, -0.5, 0.4, 1.5], (1.0, 1.8))
    return likert(
        cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds, rng.standard_t(3, (N, 12))), 5, [2, 7, 9]
    )


def capped_counts(rng):
    """Poisson counts, of which four or more is the top category."""
    rates = np.exp(rng.normal(size=(N, 1)) * rng.uniform(0.5, 0.9, 10) + rng.normal(0, 0.4, 10))
    return likert(np.minimum(rng.poisson(rates), 4), 5)


def binned_shares(rng):
    """Beta-distributed feelings in seven even bins, on two scales."""
    traits = rng.multivariate_normal([0, 0], [[1, -0.4], [-0.4, 1]], N).repeat(7, axis=1)
    means = expit(traits * rng.uniform(0.6, 1.0, 14) + rng.normal(0.4, 0.4, 14))
    return likert(
        np.minimum(7 * rng.beta(6 * means, 6 * (1 - means)), 6).astype(int), 7, [1, 5, 8, 12], scales=2
    )


def needs_both(rng):
    """Agreeing takes two traits, so the lower one decides."""
    slopes, thresholds = graded_items(rng, 10, [-1.8, -0.8, 0.1], (1.2, 2.0))
    return likert(cut(rng, rng.normal(size=(N, 2)).min(axis=1, keepdims=True) * slopes, thresholds), 4)


def routed(rng):
    """The last six items are put only to those who did not reject the first."""
    slopes, thresholds = graded_items(rng, 12)
    keyed = cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds).astype(float)
    keyed[keyed[:, 0] < 2, 6:] = np.nan
    return likert(keyed, 5, [2, 4, 8])


def gamma_lines(rng):
    """Skewed marks on a line of 0 to 100, cut off at the top."""
    means = 25 * np.exp(0.5 * rng.normal(size=(N, 1)) + rng.normal(0, 0.3, 8))
    return sliders(np.minimum(rng.gamma(5, means / 5), 100).round())


def own_exponent(rng):
    """Each raises the strength of a feeling to a power of their own. Six categories."""
    felt = np.tanh(0.6 * rng.normal(size=(N, 1)) + rng.normal(0.1, 0.3, 12) + rng.normal(0, 0.6, (N, 12)))
    shown = np.sign(felt) * abs(felt) ** rng.lognormal(0, 0.6, (N, 1))
    return likert(cut(rng, shown, np.linspace(-2, 2, 5) / 3, 0), 6)


def undecided_zone(rng):
    """Each has a zone of their own width in which they take no side."""
    felt = (
        rng.normal(size=(N, 1)) * rng.uniform(0.8, 1.3, 14)
        + rng.normal(0.2, 0.4, 14)
        + rng.normal(size=(N, 14))
    )
    strength = (abs(felt) > rng.uniform(0, 1.1, (N, 1))) * (1 + (abs(felt) > 1.7))
    return likert(2 + np.sign(felt).astype(int) * strength, 5)


def one_step_up(rng):
    """Each has their own chance of answering one category higher, as the item is worded."""
    slopes, thresholds = graded_items(rng, 16, [-1.5, -0.7, 0.1, 0.9, 1.8], (1.5, 2.3))
    keyed, turned = cut(rng, rng.normal(size=(N, 2)).repeat(8, axis=1) * slopes, thresholds), range(1, 16, 2)
    steps = (rng.random(keyed.shape) < rng.beta(0.7, 0.9, (N, 1))) * np.resize([1, -1], 16)
    return likert(np.clip(keyed + steps, 0, 5), 6, turned, scales=2)


def yes_or_no(rng):
    """A quarter mostly treat four categories as two."""
    slopes, thresholds = graded_items(rng, 14, [-1.5, -0.1, 1.4], (1.0, 1.7))
    keyed = cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds)
    is_blunt = (rng.random((N, 1)) < 0.25) & (rng.random(keyed.shape) < 0.85)
    return likert(np.where(is_blunt, 3 * (keyed > 1), keyed), 4, [3, 8])


def resting_handles(rng):
    """Each has their own chance of leaving a handle at the middle."""
    marks = 100 * expit(
        0.8 * rng.normal(size=(N, 1)) + rng.normal(0.3, 0.4, 12) + rng.normal(0, 0.8, (N, 12))
    )
    return sliders(np.where(rng.random(marks.shape) < rng.beta(1.2, 6, (N, 1)), 50, marks.round()))


def two_reaches(rng):
    """Four in ten keep within the middle half of the line."""
    felt = np.tanh(0.6 * rng.normal(size=(N, 1)) + rng.normal(0.1, 0.3, 10) + rng.normal(0, 0.7, (N, 10)))
    return sliders((50 + np.where(rng.random((N, 1)) < 0.4, 25, 48) * felt).round())


KINDS = {
    **{
        each.__name__: Kind(seeded(each))
        for each in (heavy_noise, capped_counts, binned_shares, needs_both, routed, gamma_lines)
    },
    "own_exponent": Kind(seeded(own_exponent), {"extremity": "degree"}),
    "undecided_zone": Kind(seeded(undecided_zone), {"midpoint": "degree"}),
    "one_step_up": Kind(seeded(one_step_up), {"acquiescence": "degree"}),
    "yes_or_no": Kind(seeded(yes_or_no), {"extremity": "groups"}),
    "resting_handles": Kind(seeded(resting_handles), {"midpoint": "degree"}),
    "two_reaches": Kind(seeded(two_reaches), {"spread": "groups"}),
}
