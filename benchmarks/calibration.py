"""Simulation-based calibration of the search and the sampler.

python -m benchmarks.calibration [--runs 200] [--processes 2]

Parameters are drawn from a fixed prior, and answers from them. If the posterior is right, the truth's rank
among its draws is uniform, for every parameter and for the log-likelihood.
"""

from benchmarks.studies import print_table, run_study  # isort: skip
import numpy as np
from scipy import stats

from benchmarks import recovery
from stylemix.analysis.run import warm_up
from stylemix.engine.estimation.labels import by_falling_share
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.estimation.priors import centred_priors
from stylemix.engine.estimation.sampling import sample
from stylemix.engine.estimation.search import find_modes
from stylemix.engine.likelihood.marginal import GridLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.conditional import draw_answers, draw_people
from stylemix.engine.summaries.criteria import thin
from stylemix.engine.summaries.quantities import Quantities

KEYS = "extreme-mixture", "midpoint-mixture", "crm-mixture-2"
# The second is far more sensitive to errors in the likelihood.
SIZES = 320, 6000
ITEMS, DRAWS, BINS = 6, 99, 10


def fixed_prior(key):
    """Independent priors round fixed centres. Numbered classes get the same ones."""
    if key == "crm-mixture-2":
        structure = recovery.slider_design()[0]
        centres = [0.0 if parameter.kind == "intercept" else 1.0 for parameter in structure.parameters]
    else:
        structure, centres = recovery.likert_design(key, ITEMS, 1, seed=1)
    priors = centred_priors(structure, dict(zip(structure.parameters, centres, strict=False)))
    spreads = {"log_spreads": 0.6 + 0 * priors.log_spreads, "spreads": 0.7 + 0 * priors.spreads}
    return structure, priors._replace(
        concentration=np.full(2, 3.0), shared_shift_weight=0 * priors.shared_shift_weight, **spreads
    )


def draw_from(structure, priors, rng):
    positive = rng.lognormal(priors.log_centres, priors.log_spreads)
    scale = np.hypot(1, np.append(positive, 0)[priors.slope_of])
    values = *positive, *(scale * rng.normal(priors.centres, priors.spreads))
    correlations = np.eye(len(structure.traits))
    if structure.correlated == 2:
        partial = 2 * rng.beta(priors.partial_shapes, priors.partial_shapes) - 1
        correlations[[0, 1], [1, 0]] = priors.partial_limits * partial
    shares = rng.dirichlet(priors.concentration)
    return structure.pack(dict(zip(structure.parameters, values, strict=True)), shares, correlations)


def run(cell, seed):
    warm_up()
    key, respondents = cell.split()
    (structure, priors), rng = fixed_prior(key), np.random.default_rng(seed)
    truth, quantities = draw_from(structure, priors, rng), Quantities(structure)
    patterns = Patterns.merge(
        draw_answers(structure, truth, draw_people(structure, truth, int(respondents), rng), rng)
    )
    modes = find_modes(structure, patterns, priors, rng)
    likelihood = GridLikelihood(structure, patterns, modes.points, single=True)
    chains = sample(Posterior(likelihood, priors), modes.free, quantities, rng)
    thetas = [truth, *thin(chains.theta.reshape(-1, structure.size), DRAWS)]
    if structure.model.exchangeable:
        thetas = [by_falling_share(structure, theta) for theta in thetas]
    columns = [
        *range(structure.log_shares.start + 1),
        *[structure.correlations.start + 1] * (structure.correlated - 1),
    ]
    values = np.array([[*theta[columns], likelihood.value(theta)] for theta in thetas])
    return {"ranks": (values[1:] < values[0]).sum(axis=0).tolist(), "converged": chains.convergence.reached}


def least_p(ranks):
    """Of a test of uniformity for each column of (runs, quantities), after Bonferroni's correction."""
    counts = [np.bincount(column * BINS // (DRAWS + 1), minlength=BINS) for column in ranks.T]
    return min(stats.chisquare(counts, axis=1).pvalue.min() * len(counts), 1)


def main():
    rows = []
    cells = [f"{key} {size}" for size in SIZES for key in KEYS]
    for cell, runs in run_study("calibration", cells, run, runs=200).items():
        ranks = np.array([entry["ranks"] for entry in runs])
        inside = (f"{np.mean((ranks >= tail) & (ranks <= DRAWS - tail)):.3f}" for tail in (25, 5))
        converged = sum(entry["converged"] for entry in runs)
        rows.append([*cell.split(), len(runs), converged, ranks.shape[1], f"{least_p(ranks):.2f}", *inside])
    print_table(["Model", "N", "Runs", "Converged", "Quantities", "Least p", "In 50%", "In 90%"], rows)


if __name__ == "__main__":
    main()
