"""Kinds whose results were first seen after the verdict's rule and models were fixed."""

import numpy as np
from scipy.special import expit

from benchmarks.kinds.parts import Kind, choose, cut, graded_items, likert, seeded, sliders

N = 700


def _felt(rng, count, noise):
    levels = rng.normal(size=(N, 1)) * rng.uniform(0.7, 1.2, count) + rng.normal(0.1, 0.4, count)
    return levels + rng.normal(0, noise, levels.shape)


def two_camps(rng):
    """A divisive topic on seven categories, so that most answers are near an end."""
    trait = rng.choice([-1.2, 1.2], (N, 1), p=[0.4, 0.6]) + rng.normal(0, 0.55, (N, 1))
    slopes, thresholds = graded_items(rng, 12, np.linspace(-1.3, 1.3, 6), (1.5, 2.5), 0.3)
    return likert(cut(rng, trait * slopes, thresholds), 7, range(0, 12, 2))


def half_the_items(rng):
    """Each is shown a random ten of twenty items, whose noise is Gumbel's."""
    slopes, thresholds = graded_items(rng, 20, slopes=(0.9, 1.6))
    keyed = cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds, 0.6 - rng.gumbel(size=(N, 20)))
    return likert(np.where(rng.random(keyed.shape).argsort() < 10, keyed, np.nan), 5, [0, 5, 9, 14, 17])


def shared_items(rng):
    """Two scales of six categories, whose items each measure some of the other's trait too."""
    parts = np.repeat([0.0, 1.0], 8) + np.repeat([1, -1], 8) * rng.uniform(0, 0.35, 16)
    slopes, thresholds = graded_items(rng, 16, [-1.7, -0.9, -0.2, 0.5, 1.4])
    return likert(cut(rng, rng.normal(size=(N, 2)) @ [1 - parts, parts] * slopes, thresholds), 6, scales=2)


def marks_out_of_ten(rng):
    """Satisfaction from 0 to 10 under a ceiling. Everyone alike turns half their 4s and 6s into 5s."""
    keyed = (7.5 + 1.6 * _felt(rng, 9, 0.9)).round().clip(0, 10)
    return likert(np.where((abs(keyed - 5) == 1) & (rng.random(keyed.shape) < 0.5), 5, keyed).astype(int), 11)


def steps_of_five(rng):
    """A handle that moves in steps of five. The marks are binomial around a noisy level."""
    return sliders(5 * rng.binomial(20, expit(0.9 * _felt(rng, 10, 0.6))), [2, 5, 8])


def unrounded_lines(rng):
    """Kumaraswamy's marks to three decimals, on a line of 0 to 1."""
    medians = expit(0.8 * _felt(rng, 8, 0) - 0.4)
    shapes = np.log(0.5) / np.log1p(-(medians**2.5))
    return sliders(((1 - rng.random(shapes.shape) ** (1 / shapes)) ** 0.4).round(3), high=1)


def own_weights(rng):
    """Luce's choice of a category near the feeling, in which the ends have each one's own weight."""
    nearness = -(((2 + 0.9 * _felt(rng, 15, 0.3))[..., None] - np.arange(5)) ** 2) / 1.6
    weights = np.log(rng.gamma(1.1, size=(N, 1, 1))) * np.isin(np.arange(5), [0, 4])
    return likert(choose(rng, nearness + weights), 5)


def yes_no_or_unsure(rng):
    """Each needs a strength of their own before saying yes or no. Most need little."""
    felt = _felt(rng, 20, 1.0)
    return likert(1 + (np.sign(felt) * (abs(felt) > rng.rayleigh(0.45, (N, 1)))).astype(int), 3)


def agreeing_when_unsure(rng):
    """Where the feeling is weak, each agrees by a chance of their own. Four categories, balanced."""
    felt, wording = _felt(rng, 20, 0.7), np.resize([1, -1], 20)
    guesses = np.where(rng.random(felt.shape) < rng.beta(2.2, 1.6, (N, 1)), 0.5, -0.5) * wording
    keyed = cut(rng, np.where(abs(felt) < 0.8, guesses, felt), [-1.5, 0, 1.5], 0)
    return likert(keyed, 4, np.flatnonzero(wording < 0))


def never_the_ends(rng):
    """Four in ten nearly always stop one short of an end. Six categories."""
    keyed = cut(rng, _felt(rng, 16, 1.0), [-1.3, -0.7, 0, 0.7, 1.3], 0)
    stops = (rng.random((N, 1)) < 0.4) & (rng.random(keyed.shape) < 0.9)
    return likert(np.where(stops, keyed.clip(1, 4), keyed), 6)


def own_gain(rng):
    """Each multiplies a feeling by a gain of their own, before it is squeezed onto the line."""
    felt = _felt(rng, 10, 0.9) * rng.gamma(5, 1 / 5, (N, 1))
    return sliders((50 + 100 / np.pi * np.arctan(felt)).round())


def end_clickers(rng):
    """A quarter click an end for half their answers, and the rest drag the handle."""
    marks = 100 * expit(0.8 * _felt(rng, 10, 0.9))
    clicks = (rng.random((N, 1)) < 0.25) & (rng.random(marks.shape) < 0.5)
    return sliders(np.where(clicks, 100 * (marks > 50), marks.round()))


KINDS = {
    **{
        each.__name__: Kind(seeded(each))
        for each in (
            two_camps,
            half_the_items,
            shared_items,
            marks_out_of_ten,
            steps_of_five,
            unrounded_lines,
        )
    },
    "own_weights": Kind(seeded(own_weights), {"extremity": "degree"}),
    "yes_no_or_unsure": Kind(seeded(yes_no_or_unsure), {"midpoint": "degree"}),
    "agreeing_when_unsure": Kind(seeded(agreeing_when_unsure), {"acquiescence": "degree"}),
    "never_the_ends": Kind(seeded(never_the_ends), {"extremity": "groups"}),
    "own_gain": Kind(seeded(own_gain), {"spread": "degree"}),
    "end_clickers": Kind(seeded(end_clickers), {"extremity": "groups"}),
}
