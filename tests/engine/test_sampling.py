import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats

from benchmarks import calibration
from stylemix.engine.estimation.convergence import diagnose
from stylemix.engine.estimation.curvature import covariance_at
from stylemix.engine.estimation.hamiltonian import HmcSampler
from stylemix.engine.estimation.posterior import Posterior, to_free
from stylemix.engine.estimation.priors import weak_priors
from stylemix.engine.estimation.sampling import sample, settled
from stylemix.engine.estimation.search import find_modes
from stylemix.engine.estimation.transport import TransportMap
from stylemix.engine.likelihood.marginal import GridLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.summaries.quantities import Quantities
from tests.engine.cases import grid_of, likert, simulated


def team_on(log_density, size):
    shape = TransportMap.normal(np.zeros(size), np.eye(size))
    hmc = HmcSampler(log_density, shape, np.zeros((2, size)), np.random.default_rng(0))
    hmc.warm_up()
    return hmc


def draws_of(hmc, count):
    return np.array([hmc.draw(0).free for _ in range(count)])


def log_gamma(shapes):
    return lambda x: (x @ shapes - np.exp(x).sum(axis=-1), shapes - np.exp(x))


def test_draws_are_exact_far_from_a_normal():
    shapes = np.array([0.5, 2.0, 30.0])
    draws = draws_of(team_on(log_gamma(shapes), 3), 12_000)[::6]
    for column, shape in zip(draws.T, shapes, strict=True):
        assert stats.kstest(column, stats.loggamma(shape).cdf).pvalue > 0.001


def test_a_normal_in_another_place_takes_one_gradient_a_draw():
    means, sds = np.linspace(-2, 2, 200), np.geomspace(0.5, 2, 200)
    hmc = team_on(lambda x: (-(((x - means) / sds) ** 2).sum() / 2, (means - x) / sds**2), 200)
    before = hmc.evaluations
    scores = (draws_of(hmc, 500) - means) / sds
    assert hmc.evaluations - before == 500
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("beyond", [(-np.inf, 0.0), (-1e60, -1e60)], ids=["wall", "overflow"])
def test_a_wall_counts_as_a_divergence_and_is_never_crossed(beyond):
    hmc = team_on(lambda x: (-x @ x / 2, -x) if x[0] < 1 else (beyond[0], np.full(2, beyond[1])), 2)
    draws = [hmc.draw(0) for _ in range(300)]
    assert max(draw.free[0] for draw in draws) < 1
    assert any(draw.diverged for draw in draws)


def test_a_large_surveys_posterior_is_the_normal_at_its_mode():
    structure, _, values = simulated("gpcm", likert(4, 8), respondents=8000, missing=0)
    patterns, rng = Patterns.merge(values), np.random.default_rng(0)
    modes = find_modes(structure, patterns, "default", rng)
    posterior = Posterior(GridLikelihood(structure, patterns, modes.points, single=True), modes.priors)
    chains = sample(posterior, modes.free, Quantities(structure), rng)
    normal = rng.multivariate_normal(modes.free[0], covariance_at(posterior, modes.free[0]), 4000)

    assert chains.convergence.reached
    ours, theirs = (
        each.reshape(-1, structure.size)[:, : len(structure.parameters)]
        for each in (chains.theta, posterior.thetas(normal))
    )
    assert abs((ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0)).max() < 0.2
    assert ours.std(axis=0) == pytest.approx(theirs.std(axis=0), rel=0.15)


def test_a_shape_learns_skew_and_gives_back_the_points():
    shapes, rng = np.array([1.0, 3.0, 1e4]), np.random.default_rng(0)
    points = np.log(rng.gamma(shapes, size=(300, 3)))
    gradients = log_gamma(shapes)(points)[1]
    normal = TransportMap.normal(np.log(shapes), np.diag(shapes**-0.5))
    fitted = normal.fitted(points, gradients)
    assert fitted.misfit(points, gradients) < normal.misfit(points, gradients) / 10
    assert fitted.skew[0] < fitted.skew[1] < -0.2 and abs(fitted.skew[2]) < 0.02
    assert np.array([fitted.place(z)[0] for z in fitted.z_of(points)]) == pytest.approx(points, abs=1e-4)


def test_new_axes_find_a_normals_correlations():
    rng = np.random.default_rng(0)
    covariance = 0.2 * np.eye(5) + 0.8
    points = rng.multivariate_normal(np.ones(5), covariance, 400)
    gradients = (1 - points) @ np.linalg.inv(covariance)
    turned = TransportMap.normal(np.zeros(5), np.eye(5)).turned(points, gradients)
    root = turned.root * turned.scale
    assert root @ root.T == pytest.approx(covariance, abs=0.03)


def test_sweeps_are_added_until_the_gradient_is_true_to_the_density():
    structure, theta, values = simulated("blended-tree", likert(5, 5, "abc"), respondents=200, missing=0)
    patterns, free = Patterns.merge(values), to_free(structure, theta)
    patterns.weights[:] *= 500
    usual = Posterior(GridLikelihood(structure, patterns, grid_of(structure, 40)), weak_priors(structure))
    # About the posterior SDs of so many respondents.
    root = 0.01 * np.eye(free.size)
    directions = np.random.default_rng(0).normal(size=(5, free.size)) @ root

    def error(posterior):
        slopes = [(posterior(free + 1e-3 * d)[0] - posterior(free - 1e-3 * d)[0]) / 2e-3 for d in directions]
        return abs(directions @ posterior(free)[1] - slopes).max()

    assert error(usual) > 1
    assert error(settled(usual, lambda each: root @ each(free)[1])) < 0.3


@pytest.mark.parametrize("key", calibration.KEYS)
def test_the_truth_is_a_typical_draw_in_a_few_runs(key):
    ranks = np.array([calibration.run(f"{key} 320", seed)["ranks"] for seed in range(5)])
    assert np.mean((ranks >= 5) & (ranks < 95)) == pytest.approx(0.9, abs=0.06)
    assert np.mean((ranks >= 25) & (ranks < 75)) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("draws", "memory", "apart"), [(500, 0.5, 0), (333, -0.4, 0), (700, 0.9, 0.3), (200, 0.99, 3)]
)
def test_convergence_figures_are_arvizs(draws, memory, apart):
    rng = np.random.default_rng(draws)
    values = signal.lfilter(
        [1], [1, -memory], rng.normal(size=(40, 4, draws)) + apart * rng.normal(size=(40, 4, 1))
    )
    values[..., 1::5] = values[..., ::5][..., : len(range(1, draws, 5))]  # rejected moves
    tail = array_stats.ess(values, method="tail", prob=(0.05, 0.95))
    found, rhat = diagnose(np.moveaxis(values, 0, -1)), array_stats.rhat(values)
    assert (found.rhat, found.worst) == (pytest.approx(rhat.max(), abs=1e-4), rhat.argmax())
    assert found[1:3] == pytest.approx(
        (array_stats.ess(values).min(), tail.min()), rel=0.02 if apart else 1e-4
    )
