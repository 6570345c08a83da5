"""Kinds whose results were first seen after the verdict's rule and models were fixed."""

import numpy as np
from scipy.special import expit

from benchmarks.kinds.parts import FIVE, Kind, choose, cut, graded_items, likert, seeded, sliders

N = 700


def steep_and_flat(rng):
    """Items from nearly useless to very steep, some of them far off centre."""
    slopes, places = rng.permutation(np.geomspace(0.3, 3.8, 14)), rng.normal(0, 0.9, (14, 1))
    thresholds = np.maximum(slopes, 1)[:, None] * (FIVE + places)
    return likert(cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds), 5, [1, 4, 9, 12])


def pupils_in_schools(rng):
    """Twenty schools differ in the trait, and in each item."""
    school, (slopes, thresholds) = rng.integers(20, size=N), graded_items(rng, 12, [-1.4, -0.2, 1.1])
    trait = rng.normal(0, 0.5, (20, 1))[school] + rng.normal(0, 0.85, (N, 1))
    return likert(cut(rng, trait * slopes + rng.normal(0, 0.45, (20, 12))[school], thresholds), 4)


def ever_then_how_often(rng):
    """One trait says whether something happens at all, and a related one how often."""
    ever, often = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], N).T[..., None]
    happens = rng.random((N, 12)) < expit(1.6 * ever + rng.normal(0.5, 0.7, 12))
    slopes, thresholds = graded_items(rng, 12, [-0.3, 0.8, 1.7], (1.0, 1.7))
    return likert(happens * (1 + cut(rng, often * slopes, thresholds)), 5)


def drifting_mood(rng):
    """The trait takes a random walk from item to item."""
    trait = rng.normal(size=(N, 1)) + rng.normal(0, 0.18, (N, 14)).cumsum(axis=1)
    slopes, thresholds = graded_items(rng, 14, [-2, -1.2, -0.4, 0.3, 1.1, 1.9])
    return likert(cut(rng, trait * slopes, thresholds), 7, [2, 5, 8, 11])


def peaked_errors(rng):
    """Laplace's noise of each item's own size, on two scales of lines that cut it off."""
    means = rng.normal(58, 9, 12) + rng.normal(size=(N, 2)).repeat(6, axis=1) * rng.uniform(9, 18, 12)
    return sliders(rng.laplace(means, rng.uniform(6, 14, 12)).clip(0, 100).round(), scales=2)


def labelled_quarters(rng):
    """Everyone alike puts three marks in ten on the nearest of five labels."""
    marks = 100 * expit(0.9 * rng.normal(size=(N, 1)) + rng.normal(0.2, 0.5, 9) + rng.normal(0, 0.8, (N, 9)))
    return sliders(np.where(rng.random(marks.shape) < 0.3, 25 * (marks / 25).round(), marks.round()))


def heavy_tailed_boldness(rng):
    """The outer thresholds of seven categories move by Student's distribution."""
    felt, outer = rng.normal(size=(N, 1)) * rng.uniform(1, 1.7, 14), np.exp(0.5 * rng.standard_t(4, (N, 1)))
    felt += rng.normal(0.2, 0.6, 14) + rng.logistic(size=felt.shape)
    strength = (abs(felt) > 0.45) * 1 + (abs(felt) > 1.5) + (abs(felt) > 1.5 + 1.4 * outer)
    return likert(3 + np.sign(felt).astype(int) * strength, 7)


def exaggerators(rng):
    """A fifth mostly go one category further from the centre. Six categories, two scales."""
    slopes, thresholds = graded_items(rng, 16, [-2.1, -1.0, 0, 1.0, 2.1], (1.0, 1.6))
    keyed = cut(rng, rng.normal(size=(N, 2)).repeat(8, axis=1) * slopes, thresholds)
    moves = (rng.random((N, 1)) < 0.2) & (rng.random(keyed.shape) < 0.9)
    return likert((keyed + moves * np.where(keyed > 2, 1, -1)).clip(0, 5), 6, scales=2)


def bump_in_the_middle(rng):
    """Nine categories by partial credit, with a pull to the middle that is distributed as chi-square."""
    levels, steps = (
        rng.normal(size=(N, 1)) * rng.uniform(0.4, 0.7, 12) + rng.normal(0, 0.3, 12),
        np.arange(-4, 5),
    )
    pull = 0.4 * rng.chisquare(3, (N, 1, 1)) - 0.6
    return likert(choose(rng, levels[..., None] * steps - 0.12 * steps**2 + pull * (steps == 0)), 9)


def a_camp_of_yea_sayers(rng):
    """A quarter feel every item as more agreeable, however it is worded."""
    (slopes, thresholds), wording = graded_items(rng, 18), np.resize([1, -1], 18)
    felt = rng.normal(size=(N, 2)).repeat(9, axis=1) * slopes + 1.8 * (rng.random((N, 1)) < 0.25) * wording
    return likert(cut(rng, felt, thresholds), 5, np.flatnonzero(wording < 0), scales=2)


def close_enough_to_the_middle(rng):
    """Each has a distance of their own within which they leave the handle at the middle."""
    marks = 100 * expit(
        0.7 * rng.normal(size=(N, 1)) + rng.normal(0.2, 0.3, 12) + rng.normal(0, 0.8, (N, 12))
    )
    return sliders(np.where(abs(marks - 50) < rng.exponential(6, (N, 1)), 50, marks.round()))


def two_opposed_habits(rng):
    """On three scales, a habit of skipping to the middle, and one of going to the end, that correlate -.4."""
    slopes, thresholds = graded_items(rng, 21, [-2.2, -0.3, 0.1, 2.0])
    keyed = cut(rng, rng.normal(size=(N, 3)).repeat(7, axis=1) * slopes, thresholds)
    skips, bold = rng.multivariate_normal([-1.1, -0.6], [[0.4, -0.2], [-0.2, 0.6]], N).T[..., None]
    keyed = np.where(rng.normal(size=keyed.shape) < bold, 2 + 2 * np.sign(keyed - 2), keyed)
    return likert(np.where(rng.normal(size=keyed.shape) < skips, 2, keyed), 5, scales=3)


KINDS = {
    **{
        each.__name__: Kind(seeded(each))
        for each in (
            steep_and_flat,
            pupils_in_schools,
            ever_then_how_often,
            drifting_mood,
            peaked_errors,
            labelled_quarters,
        )
    },
    "heavy_tailed_boldness": Kind(seeded(heavy_tailed_boldness), {"extremity": "degree"}),
    "exaggerators": Kind(seeded(exaggerators), {"extremity": "groups"}),
    "bump_in_the_middle": Kind(seeded(bump_in_the_middle), {"midpoint": "degree"}),
    "a_camp_of_yea_sayers": Kind(seeded(a_camp_of_yea_sayers), {"acquiescence": "groups"}),
    "close_enough_to_the_middle": Kind(seeded(close_enough_to_the_middle), {"midpoint": "degree"}),
    "two_opposed_habits": Kind(seeded(two_opposed_habits), {"extremity": "degree", "midpoint": "degree"}),
}
