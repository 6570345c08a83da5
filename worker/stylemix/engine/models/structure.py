"""A model applied to items: its traits, its nodes, and where each parameter is kept.

Parameters travel as one vector, `theta`: the positive ones (slopes, SDs, degrees of freedom), the
real ones (intercepts, means), the log shares, the correlation matrix, and the constants 0 and 1.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import CONTENT, Item, Model, Node

ZERO, ONE = -2, -1
POSITIVE_KINDS = ("slope", "noise", "trait_sd", "tail")


class Slot(NamedTuple):
    """A parameter's name, which is the same in every model that has the parameter.

    `part` is a slope's trait or an intercept's step. For a class's own parameters `variant` is the class.
    """

    kind: str
    node: str = ""
    variant: str = ""
    item: str = ""
    part: str = ""


@dataclass(frozen=True)
class PlacedNode:
    """A node of one item, with the positions of its traits and, in theta, of its parameters."""

    node: Node
    item: int
    traits: tuple[int, ...]
    slopes: tuple[int, ...]
    intercepts: tuple[int, ...]
    noise: int


class Structure:
    def __init__(self, model: Model, items: Sequence[Item]) -> None:
        self.model = model
        self.items = tuple(items)
        self.class_names = tuple(group.name for group in model.classes)
        declared = [
            [(index, node) for index, item in enumerate(items) for node in group.nodes(item)]
            for group in model.classes
        ]
        self.scales = tuple(dict.fromkeys(item.scale for item in items))
        used = dict.fromkeys(load.trait for nodes in declared for _, node in nodes for load in node.loadings)
        styles = sorted((trait for trait in used if trait != CONTENT), key=model.independent.__contains__)
        self.traits = (*self.scales, *styles)
        self.correlated = len(self.traits) - len(model.independent.intersection(styles))

        slots = [slot for nodes in declared for index, node in nodes for slot in self._slots_of(node, index)]
        slots = list(dict.fromkeys([*slots, *self._class_slots(declared)]))
        self.slots = tuple(sorted(slots, key=lambda slot: slot.kind not in POSITIVE_KINDS))
        self.index = {slot: position for position, slot in enumerate(self.slots)}
        self.positives = sum(slot.kind in POSITIVE_KINDS for slot in slots)
        self.log_shares = slice(len(slots), len(slots) + len(declared))
        self.correlations = slice(self.log_shares.stop, self.log_shares.stop + len(self.traits) ** 2)
        self.size = self.correlations.stop + 2
        self.nodes = tuple(tuple(self._place(node, index) for index, node in nodes) for nodes in declared)

    @property
    def free_parameters(self) -> int:
        return len(self.slots) + len(self.class_names) - 1 + self.correlated * (self.correlated - 1) // 2

    def trait_positions(self, class_name: str) -> tuple[list[int], list[int]]:
        """Where theta holds a class's trait means, and its trait SDs."""
        means = [self.index.get(Slot("trait_mean", "", class_name, "", trait), ZERO) for trait in self.traits]
        sds = [self.index.get(Slot("trait_sd", "", class_name, "", trait), ONE) for trait in self.traits]
        return means, sds

    def tail_position(self, class_name: str) -> int | None:
        """Where theta holds the degrees of freedom of a class with heavy tails."""
        return self.index.get(Slot("tail", "", class_name))

    def correlation_matrix(self, theta: Floats) -> Floats:
        return theta[..., self.correlations].reshape(*theta.shape[:-1], len(self.traits), len(self.traits))

    def pack(self, values: Mapping[Slot, float], shares: Floats, correlations: Floats) -> Floats:
        parts = [values[slot] for slot in self.slots], np.log(shares), correlations.ravel(), [0.0, 1.0]
        return np.concatenate(parts)

    def _slots_of(self, node: Node, item: int) -> Iterator[Slot]:
        owner = f"{len(node.outcomes)} categories" if node.pooled else self.items[item].name
        name = node.name, node.variant, owner
        for loading in node.loadings:
            yield Slot("slope", *name, loading.trait)
        if node.family == "credit":
            for step in range(node.steps):
                yield Slot("intercept", *name, str(node.first_step + step))
        else:
            yield Slot("intercept", *name)
            yield Slot("noise", *name)

    def _class_slots(self, declared: list[list[tuple[int, Node]]]) -> Iterator[Slot]:
        for group, nodes in zip(self.model.classes, declared, strict=True):
            if group.own_traits:
                reference = set([each for each in declared if any(node.loadings for _, node in each)][-1])
                linked = dict.fromkeys(
                    self.items[item].scale for item, node in nodes if (item, node) in reference
                )
                yield from (
                    Slot(kind, "", group.name, "", s) for kind in ("trait_mean", "trait_sd") for s in linked
                )
            if group.heavy_tails:
                yield Slot("tail", "", group.name)

    def _place(self, node: Node, item: int) -> PlacedNode:
        def positions(kind: str) -> tuple[int, ...]:
            return tuple(self.index[slot] for slot in self._slots_of(node, item) if slot.kind == kind)

        names = [self.items[item].scale if load.trait == CONTENT else load.trait for load in node.loadings]
        traits = tuple(map(self.traits.index, names))
        noise = (*positions("noise"), ONE)[0]
        return PlacedNode(node, item, traits, positions("slope"), positions("intercept"), noise)
