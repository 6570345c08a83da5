"""The generalized partial credit node: a logit between neighbouring outcomes."""

from collections.abc import Iterator

import numpy as np
from scipy.special import log_softmax

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import CONTENT, Item, Node
from stylemix.engine.models.families import base
from stylemix.engine.models.families.base import Categorical, Column, Design, Row
from stylemix.engine.models.parameters import ONE, Formula, PlacedNode


class Credit(Categorical):
    def parameters(self, node: Node, item: Item) -> Iterator[tuple[str, str]]:
        return (("intercept", str(node.first_step + step)) for step in range(node.steps))

    def guess(self, placed: PlacedNode, column: Column, theta: Floats) -> None:
        theta[list(placed.intercepts)] = np.diff(np.log(base.outcome_counts(placed.node, column)))
        base.set_slopes(placed, theta, 1.2 / np.sqrt(placed.node.steps), 0.8)

    def invent(self, placed: PlacedNode, design: Design, rng: np.random.Generator, theta: Floats) -> None:
        for loading, position in zip(placed.node.loadings, placed.slopes, strict=True):
            if position != ONE and not loading.signed:
                theta[position] = design.slope if loading.trait == CONTENT else rng.uniform(0.7, 1.5)
        thresholds = design.location + base.spacing(placed.node.steps, 1.5)
        theta[list(placed.intercepts)] = -design.slope * thresholds if placed.slopes else 0.0

    def outcome_log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        # NumPy is several times as quick along respondents as along a few outcomes.
        logits = np.cumsum([0.0, *theta[list(placed.intercepts)]])[:, None].repeat(len(traits), axis=1)
        for loading, trait, slope in zip(placed.node.loadings, placed.traits, placed.slopes, strict=True):
            logits += np.outer(loading.scores, theta[slope] * traits[:, trait])
        return np.asarray(log_softmax(logits, axis=0).T)

    def table(self, placed: PlacedNode) -> list[Row]:
        return base.step_table(placed, list(map(Formula, placed.intercepts)))
