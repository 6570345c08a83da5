"""Compile the kernel and the priors into the user's cache, or load them from it."""

import numpy as np

from stylemix.analysis.runtime import fill_cache
from stylemix.engine.estimation.guesses import first_guess
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.estimation.prior_graph import keep_prior_graph
from stylemix.engine.estimation.priors import weak_priors
from stylemix.engine.estimation.transport import TransportMap
from stylemix.engine.likelihood.adaptive.marginal import AdaptiveLikelihood
from stylemix.engine.likelihood.marginal import GridLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.catalogue import model_for
from stylemix.engine.models.declaration import Item
from stylemix.engine.models.structure import Structure


def load_compiled_code() -> None:
    fill_cache()
    _evaluate_once()


def _evaluate_once() -> None:
    structure = Structure(model_for("gpcm"), [Item("item", "scale", 2)])
    patterns = Patterns.merge(np.zeros((1, 1), np.float32))
    for single in (True, False):
        likelihood = GridLikelihood(structure, patterns, np.array([[20]]), single)
        Posterior(likelihood, weak_priors(structure))(np.zeros(structure.free_parameters))
    joint = Structure(model_for("gpcm-content"), structure.items)
    AdaptiveLikelihood(joint, patterns).value(first_guess(joint, patterns))
    TransportMap.normal(np.zeros(1), np.eye(1)).place(np.zeros(1))


if __name__ == "__main__":
    keep_prior_graph()
    _evaluate_once()
