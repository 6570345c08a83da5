"""Further ways to make answers, none of them a model that Stylemix fits."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtr

from benchmarks.kinds.parts import Kind, choose, cut, graded_items, likert, seeded, sliders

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


def _marks(rng, count):
    """From 0 to 1, by the normal distribution function."""
    felt = rng.normal(size=(N, 1)) * rng.uniform(0.4, 0.7, count) + rng.normal(0.1, 0.3, count)
    return ndtr(felt + rng.normal(0, 0.55, felt.shape))


def slips(rng):
    """Anyone's answer lands on a random category once in 25 times."""
    slopes, thresholds = graded_items(rng, 14)
    keyed = cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds)
    return likert(
        np.where(rng.random(keyed.shape) < 0.04, rng.integers(5, size=keyed.shape), keyed), 5, [3, 6, 11]
    )


def carried_over(rng):
    """Each answer's noise holds a third of the one before."""
    slopes, thresholds = graded_items(rng, 12, [-2, -1.2, -0.5, 0.2, 0.9, 1.7], (0.8, 1.4))
    noise = lfilter([1], [1, -1 / 3], rng.normal(size=(N, 12)))
    return likert(cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds, noise), 7)


def two_translations(rng):
    """For half of the respondents, two items are easier to agree with and one is harder."""
    slopes, thresholds = graded_items(rng, 12, [-1.3, -0.1, 1.2])
    shifts = (rng.random((N, 1)) < 0.5) * np.pad([1.0, 0.8, -1.0], (4, 5))
    return likert(cut(rng, rng.normal(size=(N, 1)) * slopes + shifts, thresholds), 4, [1, 10])


def never_sometimes_often(rng):
    """Three short scales of three categories, with log-normal traits."""
    traits = np.exp(0.6 * rng.multivariate_normal(np.zeros(3), 0.5 + 0.5 * np.eye(3), N)).repeat(5, axis=1)
    slopes, thresholds = graded_items(rng, 15, [1.1, 2.1], (1.8, 2.8), 0.25)
    return likert(cut(rng, traits * slopes, thresholds), 3, scales=3)


def sticky_ends(rng):
    """For everyone alike, most marks in the outer eighths slide to the end."""
    marks = _marks(rng, 9)
    slides = (abs(marks - 0.5) > 0.375) & (rng.random(marks.shape) < 0.7)
    return sliders((100 * np.where(slides, marks.round(), marks)).round())


def measured_in_millimetres(rng):
    """Two scales of lines 10 cm long, with triangular noise that is reflected at the ends."""
    means = 10 * expit(0.8 * rng.normal(size=(N, 2)).repeat(6, axis=1) + rng.normal(0.3, 0.4, 12))
    marks = 10 - abs(10 - abs(means + rng.triangular(-3.5, 0, 3.5, means.shape)))
    return sliders(marks.round(1), [1, 4, 7, 10], high=10, scales=2)


def strongest_thought(rng):
    """Each has several thoughts about an item, more or fewer by habit, and reports the strongest."""
    felt = rng.normal(size=(N, 1, 1)) * rng.uniform(0.6, 1.0, (14, 1)) + rng.normal(0, 0.4, (14, 1))
    thoughts = felt + rng.normal(size=(N, 14, 8))
    thoughts[..., 1:] *= rng.random((N, 14, 7)) < rng.beta(0.8, 1.2, (N, 1, 1))
    strongest = np.take_along_axis(thoughts, abs(thoughts).argmax(axis=2, keepdims=True), 2)[..., 0]
    return likert(cut(rng, strongest, [-1.8, 0, 1.8], 0), 4)


def softened(rng):
    """Each has their own chance of taking a mild answer back to the middle. Seven categories."""
    slopes, thresholds = graded_items(rng, 14, [-2.2, -1.3, -0.35, 0.2, 1.2, 2.1], (1.0, 1.6))
    keyed = cut(rng, rng.normal(size=(N, 1)) * slopes, thresholds)
    softens = (abs(keyed - 3) == 1) & (rng.random(keyed.shape) < rng.beta(1.2, 1.5, (N, 1)))
    return likert(np.where(softens, 3, keyed), 7)


def fence_sitters(rng):
    """Three in ten give the middle instead of half their answers, on two scales."""
    slopes, thresholds = graded_items(rng, 18, [-1.5, -0.4, 0.15, 1.3])
    keyed = cut(rng, rng.normal(size=(N, 2)).repeat(9, axis=1) * slopes, thresholds)
    sits = (rng.random((N, 1)) < 0.3) & (rng.random(keyed.shape) < 0.5)
    return likert(np.where(sits, 2, keyed), 5, scales=2)


def leaning_right(rng):
    """Each moves every mark their own part of the way to one end, as the item is worded."""
    given, turned = _marks(rng, 12), np.arange(12) % 3 == 1
    given, lean = np.where(turned, 1 - given, given), rng.normal(0.08, 0.15, (N, 1)).clip(-0.6, 0.6)
    given += lean * np.where(lean > 0, 1 - given, given)
    return sliders((100 * np.where(turned, 1 - given, given)).round(), np.flatnonzero(turned))


def own_margins(rng):
    """Each has a margin of their own, within which a mark goes to the end."""
    marks = _marks(rng, 10)
    is_near = abs(marks - 0.5) > 0.5 - 0.35 * rng.beta(1.3, 2.5, (N, 1))
    return sliders((100 * np.where(is_near, marks.round(), marks)).round())


def side_then_strength(rng):
    """A side is chosen with a lean to agreeing, and then a strength by habit and by how much is felt."""
    turned = np.arange(16) % 2 == 1
    felt = rng.normal(size=(N, 2)).repeat(8, axis=1) * rng.uniform(1.3, 2.0, 16) + rng.normal(0, 0.5, 16)
    felt += rng.laplace(0.2, 0.55, (N, 1)) * np.where(turned, -1, 1) + rng.logistic(size=felt.shape)
    strength = cut(
        rng, abs(felt) + rng.uniform(-1.8, 1.8, (N, 1)), [1.3, 3.2], rng.normal(0, 0.6, felt.shape)
    )
    return likert(np.where(felt > 0, 3 + strength, 2 - strength), 6, np.flatnonzero(turned), scales=2)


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
            heavy_noise,
            capped_counts,
            binned_shares,
            needs_both,
            routed,
            gamma_lines,
            slips,
            carried_over,
            two_translations,
            never_sometimes_often,
            sticky_ends,
            measured_in_millimetres,
            two_camps,
            half_the_items,
            shared_items,
            marks_out_of_ten,
            steps_of_five,
            unrounded_lines,
        )
    },
    "own_exponent": Kind(seeded(own_exponent), {"extremity": "degree"}),
    "undecided_zone": Kind(seeded(undecided_zone), {"midpoint": "degree"}),
    "one_step_up": Kind(seeded(one_step_up), {"acquiescence": "degree"}),
    "yes_or_no": Kind(seeded(yes_or_no), {"extremity": "groups"}),
    "resting_handles": Kind(seeded(resting_handles), {"midpoint": "degree"}),
    "two_reaches": Kind(seeded(two_reaches), {"spread": "groups"}),
    "strongest_thought": Kind(seeded(strongest_thought), {"extremity": "degree"}),
    "softened": Kind(seeded(softened), {"midpoint": "degree"}),
    "fence_sitters": Kind(seeded(fence_sitters), {"midpoint": "groups"}),
    "leaning_right": Kind(seeded(leaning_right), {"acquiescence": "degree"}),
    "own_margins": Kind(seeded(own_margins), {"extremity": "degree"}),
    "side_then_strength": Kind(seeded(side_then_strength), {"extremity": "degree", "acquiescence": "degree"}),
    "own_weights": Kind(seeded(own_weights), {"extremity": "degree"}),
    "yes_no_or_unsure": Kind(seeded(yes_no_or_unsure), {"midpoint": "degree"}),
    "agreeing_when_unsure": Kind(seeded(agreeing_when_unsure), {"acquiescence": "degree"}),
    "never_the_ends": Kind(seeded(never_the_ends), {"extremity": "groups"}),
    "own_gain": Kind(seeded(own_gain), {"spread": "degree"}),
    "end_clickers": Kind(seeded(end_clickers), {"extremity": "groups"}),
}
