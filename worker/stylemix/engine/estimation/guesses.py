"""First guesses at the parameters, from the answers' counts and moments."""

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models import coding
from stylemix.engine.models.declaration import CONTENT, INTERIOR
from stylemix.engine.models.structure import Structure

_DEFAULTS = {"trait_sd": 1.0, "tail": 8.0}


def first_guess(structure: Structure, patterns: Patterns) -> Floats:
    """theta with equal shares, uncorrelated traits, and each node matched to its item's answers."""
    classes = len(structure.class_names)
    values = {slot: _DEFAULTS.get(slot.kind, 0.0) for slot in structure.slots}
    theta = structure.pack(values, np.full(classes, 1 / classes), np.eye(len(structure.traits)))
    categories = coding.categories_of(structure.items, patterns.values)
    by_parameters = {placed.intercepts: placed for nodes in structure.nodes for placed in nodes}
    for placed in by_parameters.values():
        node, column, line = placed.node, categories[:, placed.item], structure.items[placed.item].line
        if node.family == "credit":
            outcomes = np.array([-1 if outcome is None else outcome for outcome in node.outcomes])
            used = np.bincount(column, patterns.weights, coding.MISSING + 1)[: outcomes.size]
            counts = np.bincount(outcomes[outcomes >= 0], used[outcomes >= 0]) + 0.5
            theta[list(placed.intercepts)] = np.diff(np.log(counts))
            for loading, slope in zip(node.loadings, placed.slopes, strict=True):
                theta[slope] = 1.2 / np.sqrt(node.steps) if loading.trait == CONTENT else 0.8
        else:
            assert line is not None
            inside = column == INTERIOR
            position, _ = coding.to_position(line, node.family, patterns.values[inside, placed.item])
            weights = np.append(patterns.weights[inside], [0.5, 0.5])
            position = np.append(position, [-1, 1])  # so that an item with no spread has a guess too
            mean = np.average(position, weights=weights)
            sd = np.sqrt(np.average((position - mean) ** 2, weights=weights))
            theta[[*placed.intercepts, *placed.slopes, placed.noise]] = (
                mean,
                *[0.6 * sd] * len(placed.slopes),
                0.8 * sd,
            )
    return theta
