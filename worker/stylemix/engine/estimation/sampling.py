"""Sample the whitened posterior with nutpie, until the chains agree or the budget ends."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import nutpie
from arviz_stats.base import array_stats
from nutpie.compiled_pyfunc import from_pyfunc

from stylemix.engine.arrays import Flags, Floats
from stylemix.engine.estimation.curvature import whitening_root
from stylemix.engine.estimation.posterior import Posterior

CHAINS = 4
MOST_RHAT = 1.01
LEAST_ESS = 400
_WARM_UP, _FIRST_DRAWS = 100, 750
# Sampling stops after this many gradients, or fewer where they are dear (see `Likelihood.cost`).
_MOST_GRADIENTS, _FEWEST_GRADIENTS, _MOST_COST = 300_000, 40_000, 2e12
_MOST_DRAWS = 5000


class Convergence(NamedTuple):
    """The worst figures over all reported quantities, and which quantity has the worst R-hat."""

    rhat: float
    ess_bulk: float
    ess_tail: float
    worst: int

    @property
    def reached(self) -> bool:
        return self.rhat <= MOST_RHAT and min(self.ess_bulk, self.ess_tail) >= LEAST_ESS


@dataclass(frozen=True)
class Chains:
    """`free` is (chains, draws, free values), `theta` likewise, and `diverged` (chains, draws)."""

    free: Floats
    theta: Floats
    diverged: Flags
    convergence: Convergence
    gradients: int


def sample(
    posterior: Posterior,
    modes: Floats,
    reported: Callable[[Floats], Floats],
    rng: np.random.Generator,
    threads: int = 1,
    report: Callable[[float], None] = lambda fraction: None,
) -> Chains:
    """Chains start from each of `modes` in turn. `reported` maps theta to what must converge."""
    root = whitening_root(posterior, modes[0], threads)
    starts = modes[np.arange(CHAINS) % len(modes)] + rng.normal(size=(CHAINS, len(root))) @ root / 2
    budget = np.clip(_MOST_COST / posterior.likelihood.cost, _FEWEST_GRADIENTS, _MOST_GRADIENTS)
    free, diverged = np.empty((CHAINS, 0, len(root))), np.empty((CHAINS, 0), bool)
    theta = np.empty((CHAINS, 0, posterior.structure.size))
    draws, gradients, shown = _FIRST_DRAWS, 0, 0.0
    while True:
        done = np.zeros(CHAINS)

        def run(chain: int, seed: int, draws: int = draws, done: Floats = done, shown: float = shown) -> _Run:
            def note(fraction: float) -> None:
                done[chain] = fraction
                report(shown + 0.8 * (1 - shown) * float(done.mean()))

            return _run_chain(posterior, modes[0], root, starts[chain], draws, seed, note)

        with ThreadPoolExecutor(threads) as pool:
            runs = list(pool.map(run, range(CHAINS), rng.integers(2**31, size=CHAINS).tolist()))
        free = np.concatenate([free, [each.free for each in runs]], axis=1)
        theta = np.concatenate([theta, [posterior.thetas(each.free) for each in runs]], axis=1)
        diverged = np.concatenate([diverged, [each.diverged for each in runs]], axis=1)
        gradients += sum(each.gradients for each in runs)
        convergence, so_far = diagnose(reported(theta)), free.shape[1]
        affordable = min(int((budget / gradients - 1) * so_far), _MOST_DRAWS - so_far)
        if convergence.reached or affordable < 2 * _WARM_UP:
            return Chains(free, theta, diverged, convergence, gradients)
        # R-hat's excess over 1, and the errors' variance, both fall in proportion to the draws.
        shortfall = max((convergence.rhat - 1) / (MOST_RHAT - 1), LEAST_ESS / min(convergence[1:3]))
        draws = min(int(so_far * np.clip(1.3 * shortfall - 1, 0.4, 2)), affordable)
        starts[:], shown = free[:, -1], shown + 0.8 * (1 - shown)


def diagnose(values: Floats) -> Convergence:
    """Rank-normalised split R-hat and ESS of (chains, draws, quantities)."""
    by_quantity = np.ascontiguousarray(np.moveaxis(values, -1, 0))
    rhat = np.nan_to_num(array_stats.rhat(by_quantity), nan=1.0)
    bulk, tail = array_stats.ess(by_quantity), array_stats.ess(by_quantity, method="tail", prob=(0.05, 0.95))
    return Convergence(float(rhat.max()), float(np.nanmin(bulk)), float(np.nanmin(tail)), int(rhat.argmax()))


class _Run(NamedTuple):
    free: Floats
    diverged: Flags
    gradients: int


def _run_chain(
    posterior: Posterior,
    centre: Floats,
    root: Floats,
    start: Floats,
    draws: int,
    seed: int,
    report: Callable[[float], None],
) -> _Run:
    single = root.astype(np.float32)

    def whitened(z: Floats) -> tuple[float, Floats]:
        value, gradient = posterior(centre + single @ z.astype(np.float32))
        return value, (single @ gradient.astype(np.float32)).astype(float)

    def progress(chains: list[Any]) -> None:
        report(chains[0].finished_draws / chains[0].total_draws)

    size, first = len(root), np.linalg.solve(root, start - centre)
    target = from_pyfunc(
        size,
        lambda: whitened,
        lambda *_: lambda z: {"z": z},
        [np.dtype(float)],
        [(size,)],
        ["z"],
        make_initial_point_fn=lambda _: first,
    )
    trace = nutpie.sample(
        target,
        chains=1,
        tune=_WARM_UP,
        draws=draws,
        seed=seed,
        maxdepth=6,
        # The whitened posterior is nearly standard normal, which this integrator follows exactly.
        exact_normal_trajectory=True,
        progress_bar=False,
        progress_callback=progress,
        progress_rate=300,
    )
    steps = trace.sample_stats["n_steps"].sum() + trace.warmup_sample_stats["n_steps"].sum()
    free = centre + trace.posterior["z"].to_numpy()[0] @ single.T
    return _Run(free, trace.sample_stats["diverging"].to_numpy()[0], int(steps))
