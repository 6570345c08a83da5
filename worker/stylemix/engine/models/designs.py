"""Plausible parameters for any model, which follow the papers' simulation designs where there are any."""

from collections.abc import Sequence

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import CONTENT
from stylemix.engine.models.structure import PlacedNode, Structure

_CLASS_PARAMETERS = {"trait_mean": 0.5, "trait_sd": 0.7, "tail": 4.0}


def draw_parameters(
    structure: Structure,
    rng: np.random.Generator,
    shares: Sequence[float] | None = None,
    correlation: float = 0.0,
) -> Floats:
    """theta, with equal shares unless they are given, and this correlation between the scales."""
    chances = np.ones(len(structure.class_names)) if shares is None else np.maximum(shares, 1e-300)
    correlations, scales = np.eye(len(structure.traits)), len(structure.scales)
    correlations[:scales, :scales] += correlation * (1 - np.eye(scales))
    values = {slot: _CLASS_PARAMETERS.get(slot.kind, 0.0) for slot in structure.slots}
    theta = structure.pack(values, chances / chances.sum(), correlations)

    # What an item's nodes have in common: its location, and half of the variance of its log slopes.
    locations, strengths = rng.normal(size=(2, len(structure.items)))
    for placed in {placed.intercepts: placed for nodes in structure.nodes for placed in nodes}.values():
        slope = np.exp(0.5 * (strengths[placed.item] + rng.normal()) / np.sqrt(2))
        if placed.node.family != "credit":
            theta[list(placed.slopes)], theta[placed.noise] = rng.uniform(0.6, 1.4), rng.uniform(0.4, 1.6)
            theta[placed.intercepts[0]] = rng.normal(0, 0.7)
        elif placed.node.name == "ends":
            theta[list(placed.slopes)] = 1.0
            theta[list(placed.intercepts)] = [4.0, -4.0][placed.node.first_step - 1 :][: placed.node.steps]
        elif structure.model.source == "kim-bolt":
            theta[list(placed.slopes)] = rng.uniform(0.5, 2)
            theta[list(placed.intercepts)] = rng.uniform(-3, 3) / placed.node.steps - 2 * _spacing(placed, 1)
        elif placed.node.name == "skip":
            theta[placed.slopes[0]] = slope = np.exp(rng.normal(-0.5, 0.5))
            theta[placed.intercepts[0]] = -slope * rng.normal(2, 0.5)
        else:
            for loading, position in zip(placed.node.loadings, placed.slopes, strict=True):
                theta[position] = slope if loading.trait == CONTENT else rng.uniform(0.7, 1.5)
            thresholds = locations[placed.item] + _spacing(placed, 1.5)
            theta[list(placed.intercepts)] = -slope * thresholds if placed.slopes else 0.0
    return theta


def _spacing(placed: PlacedNode, widest: float) -> Floats:
    steps = placed.node.steps
    return np.linspace(-widest, widest, steps) if steps > 1 else np.zeros(1)
