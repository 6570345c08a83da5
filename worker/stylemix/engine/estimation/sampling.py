"""Sample the whitened posterior, until the chains agree or the budget ends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Flags, Floats
from stylemix.engine.estimation.convergence import LEAST_ESS, MOST_RHAT, Convergence, diagnose
from stylemix.engine.estimation.curvature import whitening_root
from stylemix.engine.estimation.hamiltonian import Chain
from stylemix.engine.estimation.posterior import Posterior

CHAINS = 4
_FIRST_WARM_UP, _LATER_WARM_UP = (15, 25, 50, 30), (30,)
_FIRST_DRAWS, _FEWEST_DRAWS = 500, 100
# Below this cost twice the draws take only a second or two more, and nearly always suffice.
_CHEAP = 1e7
# Sampling stops after this many gradients, or fewer where they are dear (see `Likelihood.cost`).
_MOST_GRADIENTS, _FEWEST_GRADIENTS, _MOST_COST = 300_000, 40_000, 2e12
_MOST_DRAWS = 5000
# Each round takes this part of the progress that is left, since there may be another.
_ROUND_PART = 0.7
# Chains that would need this many times their draws are taken to wander, as when a class is empty.
_SLOW = 4
_SUSPECTS = 10
_GRADIENT_ERROR, _MOST_ADDED_SWEEPS = 0.1, 10


@dataclass(frozen=True)
class Chains:
    """`free` is (chains, draws, free values), `theta` likewise, and `diverged` (chains, draws)."""

    free: Floats
    theta: Floats
    diverged: Flags
    convergence: Convergence
    gradients: int


class _Round(NamedTuple):
    free: Floats
    theta: Floats
    diverged: Flags


def sample(
    posterior: Posterior,
    modes: Floats,
    reported: Callable[[Floats], Floats],
    rng: np.random.Generator,
    report: Callable[[float], None] = lambda fraction: None,
) -> Chains:
    """Chains start from each of `modes` in turn. `reported` maps theta to what must converge."""
    root = whitening_root(posterior, modes[0])
    posterior = settled(posterior, modes[0], root)
    starts = np.linalg.solve(root, (modes[np.arange(CHAINS) % len(modes)] - modes[0]).T).T
    single = root.astype(np.float32)
    chains = [
        Chain(posterior, modes[0], single, start + own.normal(size=start.size) / 2, own)
        for start, own in zip(starts, rng.spawn(CHAINS), strict=True)
    ]
    budget = np.clip(_MOST_COST / posterior.likelihood.cost, _FEWEST_GRADIENTS, _MOST_GRADIENTS)
    rounds: list[_Round] = []
    draws, spent, left = _FIRST_DRAWS * (2 if posterior.likelihood.cost < _CHEAP else 1), 0, 1.0

    def report_round(fraction: float) -> None:
        report(1 - left + _ROUND_PART * left * fraction)

    while True:
        warm_up = _LATER_WARM_UP if rounds else _FIRST_WARM_UP
        rounds.append(_run_round(posterior, chains, warm_up, draws, report_round))
        free, theta, diverged = (np.concatenate(parts, axis=1) for parts in zip(*rounds, strict=True))
        before, spent, so_far = spent, sum(chain.gradients for chain in chains), free.shape[1]
        affordable = min(int((budget - spent) / (spent - before) * draws), _MOST_DRAWS - so_far)
        values = reported(theta)
        convergence = diagnose(_suspects(values))
        if convergence.reached or affordable < _FEWEST_DRAWS:
            convergence = diagnose(values)
        if convergence.reached or affordable < _FEWEST_DRAWS:
            return Chains(free, theta, diverged, convergence, spent)
        # R-hat's excess over 1, and the errors' variance, both fall in proportion to the draws. Their
        # estimates are rough, so the chains grow by less than half at a time.
        shortfall = max((convergence.rhat - 1) / (MOST_RHAT - 1), LEAST_ESS / min(convergence[1:3]))
        draws = min(int(so_far * np.clip(1.2 * shortfall - 1, 0.25, 0.45)), affordable)
        left *= 1 - _ROUND_PART
        for chain in chains:
            chain.goes_far |= shortfall > _SLOW


def settled(posterior: Posterior, mode: Floats, root: Floats) -> Posterior:
    """With as many sweeps of expectation propagation as make the gradient true to the density.

    The gradient is that of the fixed point. Its error grows with the respondents, and no step is small enough
    to make up for it.
    """
    for _ in range(_MOST_ADDED_SWEEPS):
        closer = replace(posterior, likelihood=posterior.likelihood.with_another_sweep())
        if np.linalg.norm(root @ (closer(mode)[1] - posterior(mode)[1])) < _GRADIENT_ERROR:
            break
        posterior = closer
    return posterior


def _run_round(
    posterior: Posterior,
    chains: Sequence[Chain],
    warm_up: Sequence[int],
    draws: int,
    report: Callable[[float], None],
) -> _Round:
    free = np.empty((len(chains), draws, posterior.structure.free_parameters))
    diverged = np.empty(free.shape[:2], bool)
    for number, chain in enumerate(chains):
        chain.warm_up(warm_up)
        for at in range(draws):
            free[number, at], diverged[number, at] = chain.draw()
            if at % 50 == 0:
                report((number + at / draws) / len(chains))
    return _Round(free, np.array([posterior.thetas(each) for each in free]), diverged)


def _suspects(values: Floats) -> Floats:
    """The quantities that drift most. While they fail, the check of all the rest can wait."""
    means = np.concatenate([part.mean(axis=1) for part in np.array_split(values, 4, axis=1)])
    drift = means.var(axis=0) / (values.var(axis=(0, 1)) + 1e-300)
    return values[..., np.argsort(-drift)[:_SUSPECTS]]
