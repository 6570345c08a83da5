from dataclasses import replace

import arviz
import numpy as np
import pytest
import xarray as xr
from scipy import stats

from stylemix.engine.estimation import prior_graph
from stylemix.engine.estimation import priors as prior_sets
from stylemix.engine.estimation.climbing import climb, limits_of
from stylemix.engine.estimation.cross_validation import cross_validate
from stylemix.engine.estimation.curvature import near_mode, whitening_root
from stylemix.engine.estimation.labels import by_falling_share
from stylemix.engine.estimation.posterior import Posterior, to_free
from stylemix.engine.estimation.sampling import sample
from stylemix.engine.estimation.search import find_modes
from stylemix.engine.likelihood.marginal import GridLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.conditional import draw_answers, draw_people
from stylemix.engine.models.more_classes import with_careless
from stylemix.engine.models.structure import Structure
from stylemix.engine.summaries.criteria import posterior_criteria
from stylemix.engine.summaries.quantities import Quantities
from stylemix.engine.summaries.scores import score
from tests.engine.cases import CASES, NO_ENDS, grid_of, likert, simulated, sliders


def posterior_of(structure, values, priors, weights=1.0):
    patterns = Patterns.merge(values)
    patterns.weights[:] *= weights
    return Posterior(GridLikelihood(structure, patterns, grid_of(structure, 40), sweeps=8), priors(structure))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_free_values_map_back_to_theta_and_carry_its_gradient(case):
    structure, theta, values = simulated(*case, respondents=30)
    posterior, free = posterior_of(structure, values, prior_sets.paper_priors), to_free(structure, theta)
    direction = np.random.default_rng(0).normal(size=free.size)
    slope = (posterior(free + 1e-5 * direction)[0] - posterior(free - 1e-5 * direction)[0]) / 2e-5
    assert free.size == structure.free_parameters
    assert posterior.theta(free) == pytest.approx(theta)
    assert posterior(free)[1] @ direction == pytest.approx(slope, abs=1e-3)


def test_with_no_answers_the_sampler_gives_the_papers_priors():
    structure, theta, values = simulated("ordinal-tree", likert(4, 1, "abc"))
    posterior = posterior_of(structure, values, prior_sets.paper_priors, weights=0)
    chains = sample(
        posterior, to_free(structure, theta)[None], Quantities(structure), np.random.default_rng(0)
    )
    draws = chains.theta.reshape(-1, structure.size)[::5]
    # An LKJ(1.5) correlation among three traits is Beta(2, 2), stretched over -1 to 1.
    expected = [(draws[:, 0], stats.lognorm(1)), (draws[:, structure.positives], stats.norm())]
    expected += [
        (structure.correlation_matrix(draws)[:, i, k], stats.beta(2, 2, -1, 2)) for i, k in ((0, 1), (1, 2))
    ]
    for values, distribution in expected:
        assert stats.kstest(values, distribution.cdf).pvalue > 0.001


def test_the_kept_graph_of_the_priors_is_loaded_and_not_built_again(tmp_path, monkeypatch):
    structure, theta, _ = simulated("ordinal-tree", likert(4, 1, "abc"))
    free, priors = to_free(structure, theta), prior_sets.paper_priors(structure)
    monkeypatch.setattr(prior_graph, "numba_folder", lambda: tmp_path)
    built = prior_graph.prior_graph.__wrapped__()
    prior_graph.keep_prior_graph()
    monkeypatch.delattr(prior_graph, "_build")
    loaded = prior_graph.prior_graph.__wrapped__()
    assert loaded.forward(free, *priors)[0] == pytest.approx(theta)
    gradients = [graph.backward(free, theta, *priors)[1] for graph in (built, loaded)]
    assert gradients[0] == pytest.approx(gradients[1])


def test_tijmstras_prior_is_on_the_threshold():
    structure, theta, values = simulated("gpcm", likert(2, 1))
    posterior = posterior_of(structure, values, prior_sets.paper_priors, weights=0)
    slope, intercept = theta[:2]
    expected = (
        stats.lognorm(2).logpdf(slope) + stats.norm(0, 10**0.5).logpdf(-intercept / slope) - np.log(slope)
    )
    assert posterior(to_free(structure, theta))[0] == pytest.approx(expected + np.log(slope))


def test_the_default_priors_share_a_shift_among_a_nodes_items():
    structure, theta, values = simulated("crm-mixture-2", sliders(3, ends=NO_ENDS))
    alone = dict(zip(structure.parameters, theta, strict=False))
    posterior = posterior_of(
        structure, values, lambda each: prior_sets.centred_priors(each, alone), weights=0
    )
    own = [
        at
        for at, parameter in enumerate(structure.parameters)
        if (parameter.kind, parameter.variant) == ("intercept", "1")
    ]
    free, moved, step = to_free(structure, theta), to_free(structure, theta), np.array([1.0, 0.5, -0.2])
    moved[own] += step
    normal = stats.multivariate_normal(cov=0.9**2 * np.eye(3) + 0.5**2)
    assert posterior(moved)[0] - posterior(free)[0] == pytest.approx(
        normal.logpdf(step) - normal.logpdf(0 * step)
    )


def test_the_default_prior_lets_an_intercept_grow_with_its_slope():
    structure, _, values = simulated("gpcm", likert(2, 1))
    alone = dict(zip(structure.parameters, [1.0, 2.0], strict=True))
    posterior = posterior_of(
        structure, values, lambda each: prior_sets.centred_priors(each, alone), weights=0
    )

    def expected(slope, intercept):
        scale = np.hypot(1, slope)
        step = stats.norm(2 / np.sqrt(2) * scale, np.hypot(0.45, 0.37) * scale)
        return stats.norm(0, np.hypot(0.5, 0.4)).logpdf(np.log(slope)) + step.logpdf(intercept)

    gain = posterior(np.array([np.log(3), 5.0]))[0] - posterior(np.array([0.0, 1.0]))[0]
    assert gain == pytest.approx(expected(3, 5) - expected(1, 1))


def test_the_careless_class_finds_a_few_who_use_only_the_ends():
    structure, _, values = simulated("gpcm", likert(5, 40), respondents=1000, missing=0)
    values[:8] = 4 * np.random.default_rng(0).integers(2, size=(8, 40))
    values[8:12] = 2
    mixture = Structure(with_careless(structure.model), structure.items)
    patterns = Patterns.merge(values)
    modes = find_modes(mixture, patterns, "default", np.random.default_rng(0))
    likelihood = GridLikelihood(mixture, patterns, modes.points)
    membership = likelihood.posteriors(Posterior(likelihood, modes.priors).theta(modes.free[0])).membership
    assert list(np.flatnonzero(membership[patterns.of_respondent, 1] > 0.5)) == list(range(8))


@pytest.mark.parametrize("anchors", [[], ["a0"]])
def test_relabelling_classes_keeps_the_likelihood(anchors):
    structure, theta, values = simulated("crm-mixture-3", sliders(), anchors, respondents=50)
    theta[structure.log_shares] = np.log([0.2, 0.5, 0.3])
    likelihood, ordered = (
        GridLikelihood(structure, Patterns.merge(values), grid_of(structure)),
        by_falling_share(structure, theta),
    )
    assert np.exp(ordered[structure.log_shares]) == pytest.approx([0.5, 0.3, 0.2])
    assert likelihood.value(ordered) == pytest.approx(likelihood.value(theta))
    assert list(ordered[-2:]) == [0, 1]


def test_a_climb_never_trusts_the_likelihood_far_beyond_the_limits():
    structure, theta, values = simulated("crm", sliders(), respondents=100)
    posterior, start = posterior_of(structure, values, prior_sets.flat_priors), to_free(structure, theta)
    limits, lowest = limits_of(structure, posterior.likelihood.patterns), []

    class Watched(Posterior):
        def __call__(self, free):
            lowest.append((free - limits.low).min())
            return posterior(free)

    watched = Watched(posterior.likelihood, posterior.priors)
    # So large a root throws the first steps far out.
    peak = climb(watched, limits, start, root=100 * np.eye(start.size))
    assert min(lowest) > -3
    assert peak.height == pytest.approx(climb(posterior, limits, start).height, abs=0.1)


def test_a_subsample_has_the_curvature_of_all_even_where_slopes_are_nearly_zero():
    structure, theta, _ = simulated("gpcm", likert(3, 12))
    theta[:6], rng = 0.01, np.random.default_rng(0)
    values = draw_answers(structure, theta, draw_people(structure, theta, 20_000, rng), rng)
    posterior = posterior_of(structure, values, prior_sets.weak_priors)
    mode = climb(
        posterior, limits_of(structure, posterior.likelihood.patterns), to_free(structure, theta)
    ).free
    few, everyone = (
        whitening_root(each, mode) for each in (near_mode(posterior, mode, rng, 1000), posterior)
    )
    assert np.diag(few) == pytest.approx(np.diag(everyone), rel=0.2)


def test_loo_agrees_with_arviz_and_the_penalties_with_the_parameter_count():
    structure, _, values = simulated("gpcm", likert(3, 5), respondents=150)
    patterns, rng = Patterns.merge(values), np.random.default_rng(0)
    modes = find_modes(structure, patterns, "default", rng)
    likelihood = GridLikelihood(structure, patterns, modes.points)
    chains = sample(Posterior(likelihood, modes.priors), modes.free, Quantities(structure), rng)
    draws = chains.theta.reshape(-1, structure.size)[:1000]
    dic, waic, loo = posterior_criteria(
        likelihood, draws, score(structure, patterns, modes.points, draws[::10])
    )

    pointwise = np.array([[likelihood.pointwise(theta)[patterns.of_respondent] for theta in draws]])
    group = xr.Dataset({"answers": (("chain", "draw", "respondent"), pointwise)})
    theirs = arviz.loo(xr.DataTree.from_dict({"log_likelihood": group}), reff=1)
    assert (loo.value, loo.se, loo.penalty) == pytest.approx(
        (-2 * theirs.elpd, 2 * theirs.se, theirs.p), abs=0.1
    )
    assert waic.value == pytest.approx(loo.value, abs=1)
    assert dic.marginal_penalty == pytest.approx(structure.free_parameters, rel=0.25)


def test_folds_do_not_use_the_priors_that_were_centred_on_everyone():
    structure, _, values = simulated("midpoint-mixture", likert(5, 8), respondents=300, missing=0)
    patterns = Patterns.merge(values)
    modes = find_modes(structure, patterns, "default", np.random.default_rng(0))
    misled = replace(modes, priors=modes.priors._replace(centres=modes.priors.centres + 1))
    ours, theirs = (
        cross_validate(structure, patterns, m, "default", np.random.default_rng(1)) for m in (modes, misled)
    )
    assert list(ours.log_likelihood) == list(theirs.log_likelihood)
