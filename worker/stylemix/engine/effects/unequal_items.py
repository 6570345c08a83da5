"""The doubt that is left because items feel acquiescence unequally, while the model gives them one slope.

Where reversed items feel it more or less than the others, a part of a difference in acquiescence passes for
one in the trait. That error belongs to the questionnaire, so it does not shrink with more respondents.
"""

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.effects.evidence import Measurement, outer
from stylemix.engine.models.zones import moves_level

# The SD of items' slopes on acquiescence, as a part of their mean. Four public surveys have .17 to .26.
SCATTER = 0.25


def leak_covariance(measurement: Measurement, theta: Floats, slopes: Floats) -> Floats:
    """Of a regression's flattened (covariates, traits) `slopes`."""
    structure = measurement.structure
    if not (structure.model.joint and "acquiescence" in structure.traits):
        return np.zeros((slopes.size, slopes.size))
    scales, style = len(structure.scales), structure.traits.index("acquiescence")
    pulls = _pulls(measurement, theta)[:, [*range(scales), style]]
    leaks = np.zeros((slopes.shape[1], len(pulls)))
    leaks[:scales] = SCATTER * np.linalg.pinv(pulls)[:scales] * pulls[:, -1]
    return np.kron(outer(slopes[:, style]), leaks @ leaks.T)


def _pulls(measurement: Measurement, theta: Floats) -> Floats:
    """(items, traits): how strongly a trait moves an item's level upward, if anyone answered it."""
    structure = measurement.structure
    pulls = np.zeros((len(structure.items), len(structure.traits) + len(structure.clusters)))
    for placed in structure.nodes[0]:
        for loading, trait, slope in zip(placed.node.loadings, placed.traits, placed.slopes, strict=True):
            if moves_level(loading):
                pulls[placed.column, trait] += theta[slope] * (loading.scores[1] - loading.scores[0])
    pulls[np.isnan(measurement.respondents.values).all(axis=0)] = 0
    return pulls
