"""Sample the whitened posterior, until the chains agree or the budget ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Flags, Floats
from stylemix.engine.estimation.convergence import LEAST_ESS, MOST_RHAT, Convergence, diagnose
from stylemix.engine.estimation.curvature import near_mode, whitening_root
from stylemix.engine.estimation.hamiltonian import HmcSampler
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.estimation.transport import TransportMap

CHAINS = 4
# A steep item's intercepts grow with its slope. Over sqrt(1 + this * slope ** 2), they hardly do.
_STRETCH = 0.25
_FIRST_DRAWS, _FEWEST_DRAWS = 400, 100
# Below this cost, more draws take only a second or two, and sharpen the intervals.
_CHEAP, _CHEAP_DRAWS = 1e7, 750
# Sampling stops after this many evaluations, or fewer where they are dear (see `Likelihood.cost`).
_MOST_EVALUATIONS, _FEWEST_EVALUATIONS, _MOST_COST = 300_000, 40_000, 2e12
_MOST_DRAWS, _HURRIED_PART = 5000, 0.1
# Each round takes this part of the progress that is left, since there may be another.
_ROUND_PART = 0.7
_CONVERGED, _MOST_ADDED_SWEEPS = 0.1, 10
_NORMAL_DRAWS, _TESTED_DRAWS, _MOST_MISFIT = 1000, 16, 0.05
# A small class can be too thin in the first, and even the last costs far less than chains on more people.
_CURVATURE_SAMPLES = 2500, 10_000, 40_000


@dataclass(frozen=True)
class Chains:
    """`theta` is (chains, draws, theta), and `diverged` (chains, draws)."""

    theta: Floats
    diverged: Flags
    convergence: Convergence
    evaluations: int


class _Round(NamedTuple):
    theta: Floats
    reported: Floats
    diverged: Flags


def sample(
    posterior: Posterior,
    modes: Floats,
    reported: Callable[[Floats], Floats],
    rng: np.random.Generator,
    report: Callable[[float], None] = lambda fraction: None,
    hurried: bool = False,
) -> Chains:
    """Chains start from each of `modes` in turn. `reported` maps theta to what must converge.

    A `hurried` run takes no more draws than the chains need to agree, and gives up sooner where they do not.
    """
    budget = np.clip(_MOST_COST / posterior.likelihood.cost, _FEWEST_EVALUATIONS, _MOST_EVALUATIONS)
    budget *= _HURRIED_PART if hurried else 1
    draws = _CHEAP_DRAWS if posterior.likelihood.cost < _CHEAP and not hurried else _FIRST_DRAWS
    posterior, modes = _straightened(posterior, modes)
    root = whitening_root(posterior, modes[0])
    closer = settled(posterior, lambda each: root @ each(modes[0])[1])
    hmc = HmcSampler(closer, TransportMap.normal(modes[0], root), modes[np.arange(CHAINS) % len(modes)], rng)
    hmc.warm_up()
    return _until_agreed(posterior, hmc, reported, report, draws, budget)


def normal_draws(posterior: Posterior, modes: Floats, rng: np.random.Generator) -> Floats | None:
    """(draws, theta) from the curvature at the mode, unless the log density shows that to be a poor likeness.

    It must fall as far at such draws as a normal's does, on average and at each.
    """
    if len(modes) > 1:
        return None
    posterior, (mode,) = _straightened(posterior, modes)
    standard = rng.standard_normal((_NORMAL_DRAWS, mode.size))
    height, expected = posterior(mode)[0], (standard[:_TESTED_DRAWS] ** 2).sum(axis=1) / 2
    for size in _CURVATURE_SAMPLES:
        free = mode + standard @ whitening_root(near_mode(posterior, mode, rng, size), mode)
        falls = np.array([height - posterior.nearby_value(each) for each in free[:_TESTED_DRAWS]])
        if np.isfinite(falls).all() and np.sqrt(np.mean((falls / expected - 1) ** 2)) < _MOST_MISFIT:
            return posterior.thetas(free)
        if size >= posterior.likelihood.patterns.respondents:
            break
    return None


def _until_agreed(
    posterior: Posterior,
    sampler: HmcSampler,
    reported: Callable[[Floats], Floats],
    report: Callable[[float], None],
    draws: int,
    budget: float,
) -> Chains:
    """`draws` are those of each chain in the first round."""
    rounds: list[_Round] = []
    spent, left = 0, 1.0

    def report_round(fraction: float) -> None:
        report(1 - left + _ROUND_PART * left * fraction)

    while True:
        theta, diverged = _draw(posterior, sampler, draws, report_round)
        rounds.append(_Round(theta, reported(theta), diverged))
        theta, values, diverged = (np.concatenate(parts, axis=1) for parts in zip(*rounds, strict=True))
        before, spent, so_far = spent, sampler.evaluations, theta.shape[1]
        affordable = min(int((budget - spent) / (spent - before) * draws), _MOST_DRAWS - so_far)
        convergence = diagnose(values)
        if convergence.reached or affordable < _FEWEST_DRAWS:
            return Chains(theta, diverged, convergence, spent)
        # R-hat's excess over 1, and the errors' variance, both fall in proportion to the draws. Their
        # estimates are rough, so the chains grow by less than half at a time.
        shortfall = max((convergence.rhat - 1) / (MOST_RHAT - 1), LEAST_ESS / min(convergence[1:3]))
        draws = min(int(so_far * np.clip(1.2 * shortfall - 1, 0.25, 0.45)), affordable)
        left *= 1 - _ROUND_PART
        sampler.learn_from_draws()


def settled(posterior: Posterior, measure: Callable[[Posterior], Floats]) -> Posterior:
    """Add sweeps of expectation propagation until `measure` converges.

    The error of too few grows with the respondents. That of the gradient is much the larger, and no step of
    HMC is small enough to make up for it.
    """
    measured = measure(posterior)
    for _ in range(_MOST_ADDED_SWEEPS):
        closer = replace(posterior, likelihood=posterior.likelihood.with_another_sweep())
        before, measured = measured, measure(closer)
        if np.linalg.norm(measured - before) < _CONVERGED:
            break
        posterior = closer
    return posterior


def _straightened(posterior: Posterior, modes: Floats) -> tuple[Posterior, Floats]:
    """The same posterior and modes, in free values that take the slope out of each intercept."""
    structure, modes = posterior.structure, modes.copy()
    slopes = np.pad(posterior.thetas(modes), ((0, 0), (0, 1)))[:, posterior.priors.slope_of]
    modes[:, structure.positives : len(structure.parameters)] /= np.sqrt(1 + _STRETCH * slopes**2)
    return replace(posterior, priors=posterior.priors._replace(stretch=np.array(_STRETCH))), modes


def _draw(
    posterior: Posterior, sampler: HmcSampler, draws: int, report: Callable[[float], None]
) -> tuple[Floats, Flags]:
    theta, diverged = np.empty((CHAINS, draws, posterior.structure.size)), np.empty((CHAINS, draws), bool)
    for at in range(draws):
        for chain in range(CHAINS):
            free, diverged[chain, at] = sampler.draw(chain)
            theta[chain, at] = posterior.theta(free)
        if at % 10 == 0:
            report(at / draws)
    return theta, diverged
