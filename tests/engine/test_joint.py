"""The joint models' kernel, against plain integration of the families' own probabilities."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from stylemix.engine.estimation import joint_search
from stylemix.engine.likelihood.adaptive.marginal import AdaptiveLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models import bad_answers
from stylemix.engine.models.conditional import conditional_log_likelihood, draw_answers
from stylemix.engine.models.families.base import People
from tests.engine.cases import JOINT_CASES, likert, simulated, sliders

every_case = pytest.mark.parametrize("case", JOINT_CASES.values(), ids=JOINT_CASES)
DRAWS = 2**14


def attentive(structure, theta, answers):
    """For each class that reads the items: its draws of the traits, and their log weights."""
    own, size = len(structure.traits), len(structure.traits) + len(structure.clusters)
    standard = stats.norm.ppf(stats.qmc.Sobol(size, rng=1).random(DRAWS))
    correlated = standard[:, :own] @ np.linalg.cholesky(structure.correlation_matrix(theta)).T
    for index, group in enumerate(structure.model.classes):
        if not group.ignores_items:
            means, sds = structure.trait_positions(group.name)
            traits = np.hstack([theta[means] + theta[sds] * correlated, standard[:, own:]])
            people = People(np.full(DRAWS, index), structure.seen(theta, traits), np.ones(DRAWS))
            fit = conditional_log_likelihood(structure, theta, people, np.tile(answers, (DRAWS, 1)))
            yield traits[:, :own], theta[structure.log_shares][index] + fit - np.log(DRAWS)


def log_likelihood(structure, theta, answers):
    def of_attentive(answers):
        return logsumexp([weights for _, weights in attentive(structure, theta, answers)])

    parts = [of_attentive(answers)]
    if structure.odds_positions:
        seen, share = bad_answers.shown(structure.items, answers[None]), theta[structure.log_shares][-1]
        chances = bad_answers.onset_chances(seen.counts, len(answers))[:, 0]
        chances = bad_answers.way_shares(theta[structure.odds_positions]) @ chances
        for onset in np.flatnonzero(chances[0]):
            opening = np.where(np.isin(range(len(answers)), seen.columns[0, :onset]), answers, np.nan)
            rest = logsumexp(bad_answers.log_densities(seen)[:, 0, onset], b=chances[:, onset])
            parts.append(share + rest + of_attentive(opening) - np.log1p(-np.exp(share)))
    return logsumexp(parts)


@every_case
def test_matches_plain_integration(case):
    structure, theta, values = simulated(*case, respondents=6, missing=0.1)
    patterns = Patterns.merge(values)
    slow = [log_likelihood(structure, theta, answers) for answers in patterns.values]
    assert AdaptiveLikelihood(structure, patterns).precise().pointwise(theta) == pytest.approx(slow, abs=0.06)


@every_case
def test_posterior_means_match_plain_integration(case):
    structure, theta, values = simulated(*case, respondents=1)
    _, means, _, _ = AdaptiveLikelihood(structure, Patterns.merge(values)).precise().posteriors(theta)
    for fast, (traits, logs) in zip(means[0], attentive(structure, theta, values[0]), strict=False):
        assert fast == pytest.approx(np.average(traits, 0, np.exp(logs - logs.max())), abs=0.06)


@every_case
def test_gradient_matches_finite_differences(case):
    structure, theta, values = simulated(*case, respondents=60)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(values))
    likelihood = AdaptiveLikelihood(structure, Patterns.merge(values, weights))
    _, gradient = likelihood.value_and_gradient(theta)
    # The link is too small for a step of the usual length.
    lengths = [0.1 if each.kind == "link" else 1 for each in structure.parameters] + [1] * theta.size
    directions = list(np.diag(lengths[: theta.size])[: structure.log_shares.stop])
    for i, k in itertools.combinations(range(structure.correlated), 2):
        directions.append(np.zeros(theta.size))
        structure.correlation_matrix(directions[-1])[[i, k], [k, i]] = 1
    slopes = [
        (likelihood.value(theta + 1e-3 * d) - likelihood.value(theta - 1e-3 * d)) / 2e-3 for d in directions
    ]
    assert np.array(directions) @ gradient == pytest.approx(slopes, abs=0.1, rel=0.01)
    assert likelihood.gradients(theta).sum(axis=0) == pytest.approx(gradient, abs=0.01, rel=1e-3)


@pytest.mark.parametrize("key", ["graded-styles", "gpcm-styles", "graded-styles-extremity-classes"])
def test_simulated_patterns_occur_as_often_as_the_likelihood_says(key):
    structure, theta, values = simulated(key, likert(5, 2), respondents=50_000, missing=0)
    patterns = Patterns.merge(values)
    expected = 50_000 * np.exp(AdaptiveLikelihood(structure, patterns).precise().pointwise(theta))
    assert np.abs((patterns.counts - expected) / np.sqrt(expected + (0.01 * expected) ** 2)).max() < 4


def test_marks_that_snap_are_drawn_as_often_as_their_likelihood_says():
    structure, theta, _ = simulated("slider-styles-extremity", sliders(1))
    theta[structure.nodes[0][0].snap] = 0.4

    def people(size):
        return People(np.zeros(size, int), np.tile([0.5, 1.0], (size, 1)), np.ones(size))

    seen = people(101)._replace(traits=structure.seen(theta, people(101).traits))
    chances = np.exp(conditional_log_likelihood(structure, theta, seen, np.arange(101.0)[:, None]))
    marks = draw_answers(structure, theta, people(100_000), np.random.default_rng(0)).round().astype(int)
    assert chances.sum() == pytest.approx(1)
    assert np.bincount(marks[:, 0]) / len(marks) == pytest.approx(chances, abs=0.004)


@pytest.mark.parametrize("onset", [0, 3])
def test_each_kind_of_bad_answering_is_a_distribution(onset):
    every = np.array(list(itertools.product(range(3), repeat=8)), np.float32)
    densities = bad_answers.log_densities(bad_answers.shown(likert(3, 8), every))
    assert np.exp(densities[..., onset]).sum(axis=1) / 3**onset == pytest.approx([1, 1, 1, 1])


def test_a_long_questionnaire_leaves_everyone_a_posterior_with_some_spread():
    structure, theta, values = simulated(
        "graded-styles", likert(7, 30, scales="abcdef"), respondents=100, missing=0
    )
    theta[[at for at, each in enumerate(structure.parameters) if each.kind == "link"]] = 0
    # Far out in both styles, where a proposal's first steps overshoot.
    values[:] = np.random.default_rng(0).choice([2, 3, 4], values.shape, p=[0.05, 0.9, 0.05])
    found = AdaptiveLikelihood(structure, Patterns.merge(values)).components(theta, whole=True)
    assert np.linalg.eigvalsh(found.variances).min() > 1e-3


@pytest.mark.parametrize("undone", [-0.5, 0.2, 0.6, 1.0, 1.5])
def test_rounds_that_swing_about_the_mode_are_brought_to_rest_on_it(undone):
    rng = np.random.default_rng(0)
    (mode, away), root = rng.normal(size=(2, 5)), np.triu(rng.uniform(0.5, 1, (5, 5)))
    path = [mode + (-undone) ** turn * away for turn in range(3)]
    assert joint_search._without_swing(*path, root) == pytest.approx(mode if undone > 0.5 else path[-1])
