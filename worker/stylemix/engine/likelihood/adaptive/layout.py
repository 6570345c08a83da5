"""Turn a joint model into the kernel's records, and its parameters into the kernel's inputs and back."""

from itertools import accumulate, pairwise
from math import prod

import numpy as np
from scipy.sparse import coo_array

from stylemix.engine.arrays import Floats
from stylemix.engine.likelihood.kernel.draw_records import ITEM, ZONE, DrawLayout, Inputs
from stylemix.engine.models.families.cumulative import gap_parts
from stylemix.engine.models.families.segmented import spans_of
from stylemix.engine.models.parameters import ONE, ZERO, PlacedNode
from stylemix.engine.models.structure import Structure
from stylemix.engine.models.zones import ZONES, moves_level, zones_of

# A trait, the position of its slope in theta, and a factor.
type _Term = tuple[int, int, float]


class JointLayout:
    """Each of the items' inputs is a sum of products of a factor and two entries of theta."""

    def __init__(self, structure: Structure) -> None:
        self.structure, nodes = structure, structure.nodes[0]
        self.attentive = [at for at, group in enumerate(structure.model.classes) if not group.ignores_items]
        self.traits = len(structure.traits) + len(structure.clusters)
        self._terms: list[_Term] = []
        self._style_sets: dict[tuple[bool, tuple[tuple[_Term, ...], ...]], int] = {}
        self._zones: list[tuple[bool, int, int]] = []
        self._knot_zones: list[int] = []
        self._knots: list[tuple[int, int, int, int, float]] = []
        items = np.array([self._add_item(placed) for placed in nodes], ITEM)
        self.records = DrawLayout(
            items,
            np.array(self._zones, ZONE).reshape(-1, ZONES),
            np.array([trait for trait, _, _ in self._terms]),
            np.array(self._knot_zones),
            np.isin(np.arange(self.traits), list(structure.bent)),
            structure.correlated,
        )

        classes, size, width = (
            len(self.attentive),
            self.traits,
            max(1, *(items["zones"] * items["is_cumulative"])),
        )
        self._shapes: list[tuple[int, ...]] = [
            (len(self._terms),),
            (len(nodes),),
            (len(self._knot_zones), width),
        ]
        self._shapes += [(1,), (classes, size), (classes, size, size), (size, 6)]
        self._starts = [0, *accumulate(map(prod, self._shapes))]
        self.size = self._starts[-1]
        names = (structure.class_names[at] for at in self.attentive)
        means, sds = zip(*map(structure.trait_positions, names), strict=True)
        hidden = (0, 0), (0, len(structure.clusters))
        self._sds = np.pad(sds, hidden, constant_values=ONE) % structure.size
        entries = [
            *((at, slope, ONE, factor) for at, (_, slope, factor) in enumerate(self._terms)),
            *(
                (self._starts[1] + at, placed.intercepts[0], ONE, item["is_cumulative"])
                for at, (placed, item) in enumerate(zip(nodes, items, strict=True))
            ),
            *((self._starts[2] + knot * width + zone, *rest) for knot, zone, *rest in self._knots),
            (self._starts[3], max(placed.link for placed in nodes), ONE, 1),
            *(
                (self._starts[4] + at, mean, ONE, 1)
                for at, mean in enumerate(np.pad(means, hidden, constant_values=ZERO).ravel())
            ),
        ]
        targets, firsts, seconds, self._factors = map(np.array, zip(*entries, strict=True))
        self._targets, self._firsts, self._seconds = (
            targets,
            firsts % structure.size,
            seconds % structure.size,
        )
        positions = np.concatenate([self._firsts, self._seconds, self._sds.ravel().repeat(size)])
        inputs = np.concatenate([targets, targets, np.arange(*self._starts[5:7])])
        # The constants in theta have no gradient.
        self._entries = np.flatnonzero(positions < len(structure.parameters))
        places = positions[self._entries], inputs[self._entries]
        self._jacobian = coo_array((np.zeros(len(self._entries)), places), (structure.size, self.size))

    def shaped(self, flat: Floats) -> Inputs:
        """Of (..., inputs)."""
        parts = (flat[..., start:end] for start, end in pairwise(self._starts))
        return Inputs(
            *(p.reshape(*flat.shape[:-1], *shape) for p, shape in zip(parts, self._shapes, strict=True))
        )

    def inputs(self, theta: Floats) -> Inputs:
        """Raises LinAlgError where the correlations are singular."""
        products = self._factors * theta[self._firsts] * theta[self._seconds]
        inputs = self.shaped(np.bincount(self._targets, products, self.size).astype(np.float32))
        inputs.factors[:] = theta[self._sds][..., None] * self._cholesky(theta)
        for trait, bend in self.structure.bent.items():
            inputs.bends[trait] = bend.coefficients(theta)[0]
        return inputs

    def pull_back(self, theta: Floats, flat: Floats) -> Floats:
        """(..., theta) gradients, from those in the inputs."""
        structure, slopes, cholesky = self.structure, self.shaped(flat), self._cholesky(theta)
        in_sds = np.tile(cholesky.ravel(), len(self.attentive))
        rates = np.concatenate(
            [self._factors * theta[self._seconds], self._factors * theta[self._firsts], in_sds]
        )
        self._jacobian.data[:] = rates[self._entries]
        gradient = np.ascontiguousarray((self._jacobian @ flat.T).T)
        for trait, bend in structure.bent.items():
            gradient[..., bend.positions] = slopes.bends[..., trait, :] @ bend.coefficients(theta)[1]

        joined = ..., slice(structure.correlated), slice(structure.correlated)
        inner = np.tril(
            cholesky[joined].T @ (theta[self._sds][..., None] * slopes.factors).sum(axis=-3)[joined]
        )
        inverse = np.linalg.inv(cholesky[joined])
        structure.correlation_matrix(gradient)[joined] = (
            inverse.T @ (inner + np.tril(inner, -1).mT) @ inverse / 2
        )
        return gradient

    def _cholesky(self, theta: Floats) -> Floats:
        factor, own = np.eye(self.traits), len(self.structure.traits)
        factor[:own, :own] = np.linalg.cholesky(self.structure.correlation_matrix(theta))
        return factor

    def _add_item(self, placed: PlacedNode) -> tuple[int, ...]:
        node, first_knot = placed.node, len(self._knot_zones)
        loadings = list(zip(node.loadings, placed.traits, placed.slopes, strict=True))
        of_zones, zone_of = zones_of(node)
        styled = [(trait, slope) for loading, trait, slope in loadings if not moves_level(loading)]
        terms = [
            tuple((*each, score) for each, score in zip(styled, scores, strict=True) if score)
            for scores in of_zones
        ]
        is_cumulative = node.family != "credit"
        style_set = self._style_set(is_cumulative, (*terms, *[()] * (ZONES - len(terms))))
        level = self._add_terms(
            *(
                (trait, slope, loading.scores[1] - loading.scores[0])
                for loading, trait, slope in loadings
                if moves_level(loading)
            )
        )
        self._knot_zones += [*zone_of, ZONES]
        spans: Floats
        if node.family == "credit":
            spans, positions = np.tri(node.steps), list(placed.intercepts)
        elif node.family == "cumulative":
            spans, positions = gap_parts(node.steps), list(placed.gaps)
        else:
            spans, positions = spans_of(placed)
            self._knots.append((first_knot, zone_of[0], placed.snap, ONE, 1))
        for knot, at in np.argwhere(spans).tolist():
            place = first_knot + 1 + knot, zone_of[at + 1] * is_cumulative
            self._knots.append((*place, positions[at], placed.unit, spans[knot, at]))
        return (
            is_cumulative,
            node.family == "segmented",
            len(zone_of),
            *level,
            style_set,
            len(terms),
            first_knot,
        )

    def _style_set(self, widens: bool, zones: tuple[tuple[_Term, ...], ...]) -> int:
        if (widens, zones) not in self._style_sets:
            self._style_sets[widens, zones] = len(self._style_sets)
            self._zones += [(widens, *self._add_terms(*terms)) for terms in zones]
        return self._style_sets[widens, zones]

    def _add_terms(self, *terms: _Term) -> tuple[int, int]:
        self._terms += terms
        return len(self._terms) - len(terms), len(self._terms)
