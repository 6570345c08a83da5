"""A model applied to items: its traits, its nodes, and where each parameter is kept.

Parameters travel as one vector, `theta`: the positive ones (slopes, SDs, degrees of freedom), the
real ones (intercepts, means), the log shares, the correlation matrix, and the constants 0 and 1.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.models import bad_answers, bends
from stylemix.engine.models.declaration import CLUSTER, CONTENT, Item, Loading, Model, Node
from stylemix.engine.models.families import FAMILIES
from stylemix.engine.models.parameters import KINDS, ONE, ZERO, Parameter, PlacedNode
from stylemix.engine.models.support import check_supported

type _Declared = list[list[tuple[int, Node]]]


class Structure:
    """Raises UnsupportedModelError for a model that the engine cannot compute."""

    def __init__(self, model: Model, items: Sequence[Item]) -> None:
        self.model = model
        self.items = tuple(items)
        self.class_names = tuple(group.name for group in model.classes)
        declared = [
            [(index, node) for index, item in enumerate(items) for node in group.nodes(item)]
            for group in model.classes
        ]
        check_supported(model, items, declared)
        self.scales = tuple(dict.fromkeys(item.scale for item in items))
        used = dict.fromkeys(load.trait for nodes in declared for _, node in nodes for load in node.loadings)
        # Their traits follow the others. They are independent, and no part of any score.
        self.clusters = tuple(trait for trait in used if model.joint and trait.startswith(CLUSTER))
        others = (trait for trait in used if trait not in (CONTENT, *self.clusters))
        styles = sorted(others, key=model.independent.__contains__)
        self.traits = (*self.scales, *styles)
        self.correlated = len(self.traits) - len(model.independent.intersection(styles))

        of_nodes = (each for nodes in declared for at, node in nodes for each in _named(node, items[at]))
        names = dict.fromkeys([*of_nodes, *self._of_classes(declared)])
        self.parameters = tuple(sorted(names, key=lambda name: not KINDS[name.kind].positive))
        self.index = {name: position for position, name in enumerate(self.parameters)}
        self.positives = sum(KINDS[name.kind].positive for name in names)
        self.log_shares = slice(len(names), len(names) + len(declared))
        self.correlations = slice(self.log_shares.stop, self.log_shares.stop + len(self.traits) ** 2)
        self.size = self.correlations.stop + 2
        self.nodes = tuple(tuple(self._place(node, index) for index, node in nodes) for nodes in declared)

    @property
    def free_parameters(self) -> int:
        return len(self.parameters) + len(self.class_names) - 1 + self.correlated * (self.correlated - 1) // 2

    @property
    def distinct_nodes(self) -> list[PlacedNode]:
        """One of each set of nodes that classes or items share."""
        return list({placed.intercepts: placed for nodes in self.nodes for placed in nodes}.values())

    def trait_positions(self, class_name: str) -> tuple[list[int], list[int]]:
        """Where theta holds a class's trait means, and its trait SDs.

        In a grouped style, the first class's mean is 0 and the second's 1, and they share the SD.
        """
        means, sds = (
            [self.index.get(Parameter(kind, "", class_name, "", trait), fixed) for trait in self.traits]
            for kind, fixed in (("trait_mean", ZERO), ("trait_sd", ONE))
        )
        if style := self.model.grouped:
            means[self.traits.index(style)] = ONE if class_name == self.class_names[1] else ZERO
            sds[self.traits.index(style)] = self.index[Parameter("trait_sd", part=style)]
        return means, sds

    @cached_property
    def bent(self) -> dict[int, bends.Bend]:
        """By the trait's position."""
        found = {}
        for at, trait in enumerate(self.traits):
            own = [self.index[name] for name in bends.parameters(self.model, trait, trait in self.scales)]
            if own or trait == self.model.grouped:
                found[at] = bends.Bend(own)
        return found

    @cached_property
    def odds_positions(self) -> list[int]:
        """Where theta holds the odds of the ways of answering badly."""
        return [at for at, name in enumerate(self.parameters) if name.kind == "odds"]

    def seen(self, theta: Floats, traits: Floats) -> Floats:
        """(respondents, traits) as the nodes see them: bent, and with 0 for clusters that are left out."""
        seen = np.pad(traits, ((0, 0), (0, len(self.traits) + len(self.clusters) - traits.shape[1])))
        for at, bend in self.bent.items():
            seen[:, at] = bend.apply(theta, traits[:, at])
        return seen

    def tail_position(self, class_name: str) -> int | None:
        """Where theta holds the degrees of freedom of a class with heavy tails."""
        return self.index.get(Parameter("tail", "", class_name))

    def correlation_matrix(self, theta: Floats) -> Floats:
        return theta[..., self.correlations].reshape(*theta.shape[:-1], len(self.traits), len(self.traits))

    def pack(self, values: Mapping[Parameter, float], shares: Floats, correlations: Floats) -> Floats:
        parts = [values[name] for name in self.parameters], np.log(shares), correlations.ravel(), [0.0, 1.0]
        return np.concatenate(parts)

    def _of_classes(self, declared: _Declared) -> Iterator[Parameter]:
        for group, nodes in zip(self.model.classes, declared, strict=True):
            if group.own_traits:
                reference = set([each for each in declared if any(node.loadings for _, node in each)][-1])
                linked = dict.fromkeys(
                    self.items[item].scale for item, node in nodes if (item, node) in reference
                )
                for kind in ("trait_mean", "trait_sd"):
                    yield from (Parameter(kind, "", group.name, "", scale) for scale in linked)
            if group.heavy_tails:
                yield Parameter("tail", "", group.name)
            if group.ignores_items:
                yield from (Parameter("odds", "", group.name, "", way) for way in bad_answers.ODDS)
        for trait in self.traits:
            yield from bends.parameters(self.model, trait, trait in self.scales)
        if self.model.grouped:
            yield Parameter("trait_sd", part=self.model.grouped)

    def _place(self, node: Node, column: int) -> PlacedNode:
        item = self.items[column]
        own = list(_named(node, item))

        def positions(kind: str) -> tuple[int, ...]:
            return tuple(self.index[name] for name in own if name.kind == kind)

        names = [item.scale if load.trait == CONTENT else load.trait for load in node.loadings]
        return PlacedNode(
            node,
            item,
            column,
            traits=tuple(map((self.traits + self.clusters).index, names)),
            slopes=tuple(self.index.get(_slope(node, item, load), ONE) for load in node.loadings),
            intercepts=positions("intercept"),
            gaps=positions("gap") or positions("rate"),
            noise=(*positions("noise"), ONE)[0],
            unit=(*positions("unit"), ONE)[0],
            link=(*positions("link"), ZERO)[0],
            snap=(*positions("snap"), ZERO)[0],
        )


def _named(node: Node, item: Item) -> Iterator[Parameter]:
    yield from (_slope(node, item, load) for load in node.loadings if load.slope != "fixed")
    for kind, part in FAMILIES[node.family].parameters(node, item):
        pooled = node.pooled or kind in ("rate", "snap")
        yield Parameter(kind, node.name, node.variant, _format(node) if pooled else item.name, part)
    if node.curved:
        yield Parameter("link")


def _slope(node: Node, item: Item, loading: Loading) -> Parameter:
    owner = _format(node) if node.pooled else item.name
    if loading.slope != "own":
        owner = f"{loading.slope} by {item.scale if loading.trait == CONTENT else _format(node)}"
    kind = "signed_slope" if loading.signed else "slope"
    return Parameter(kind, node.name, node.variant, owner, loading.name)


def _format(node: Node) -> str:
    return f"{len(node.outcomes)} categories"
