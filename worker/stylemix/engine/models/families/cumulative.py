"""Samejima's graded node: a logit for reaching each outcome or a higher one.

The thresholds stay in order because the parameters are their centre, as an intercept, and the gaps between.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import log_expit, logit

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import Item, Node
from stylemix.engine.models.families import base
from stylemix.engine.models.families.base import Categorical, Column, Design, Row
from stylemix.engine.models.parameters import Formula, PlacedNode

_USUAL_SLOPE = 1.4
# With that slope, thresholds lie this much further apart than the logits of the answers' proportions.
_WIDENING = 1.3


def gap_parts(steps: int) -> Floats:
    """(steps, gaps): the signed part of each gap that lies between the centre and each threshold."""
    gaps = np.arange(steps - 1)
    below_centre = np.clip((steps - 1) / 2 - gaps, 0, 1)
    return np.asarray(np.clip(np.arange(steps)[:, None] - gaps, 0, 1) - below_centre)


class Cumulative(Categorical):
    def parameters(self, node: Node, item: Item) -> Iterator[tuple[str, str]]:
        yield "intercept", "centre"
        yield from (("gap", str(outcome)) for outcome in range(1, node.steps))

    def refusal(self, node: Node, item: Item) -> str | None:
        if any(len(set(np.diff(loading.scores))) > 1 for loading in node.loadings if not loading.widens):
            return "a trait moves all its thresholds alike, so its scores must be evenly spaced"
        return super().refusal(node, item)

    def guess(self, placed: PlacedNode, column: Column, theta: Floats) -> None:
        counts = base.outcome_counts(placed.node, column)
        self._set_thresholds(placed, _WIDENING * logit(np.cumsum(counts)[:-1] / counts.sum()), theta)
        base.set_slopes(placed, theta, _USUAL_SLOPE, 0.8)

    def invent(self, placed: PlacedNode, design: Design, rng: np.random.Generator, theta: Floats) -> None:
        slope = 1.6 * design.slope**0.5
        self._set_thresholds(
            placed, slope * (design.location / 2 + base.spacing(placed.node.steps, 1.5)), theta
        )
        base.set_slopes(placed, theta, slope, rng.uniform(0.6, 1.0))

    def outcome_log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        spans = gap_parts(placed.node.steps) * theta[list(placed.gaps)]
        thresholds = curve(thresholds_of(*level_and_widths(placed, theta, traits), spans), theta[placed.link])
        edges = np.pad(thresholds, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        return log_between(edges[:, :-1], edges[:, 1:])

    def table(self, placed: PlacedNode) -> list[Row]:
        intercepts = [
            Formula(placed.intercepts[0], added=tuple(zip(placed.gaps, (-parts).tolist(), strict=True)))
            for parts in gap_parts(placed.node.steps)
        ]
        return base.step_table(placed, intercepts)

    def _set_thresholds(self, placed: PlacedNode, thresholds: Floats, theta: Floats) -> None:
        theta[placed.intercepts[0]], theta[list(placed.gaps)] = -np.median(thresholds), np.diff(thresholds)


def level_and_widths(placed: PlacedNode, theta: Floats, traits: Floats) -> tuple[Floats, Floats]:
    """Each respondent's level, and the (respondents, outcomes) factors by which their styles widen a gap."""
    level, log_widths = np.full(len(traits), theta[placed.intercepts[0]]), np.zeros((len(traits), 1))
    for loading, trait, slope in zip(placed.node.loadings, placed.traits, placed.slopes, strict=True):
        if loading.widens:
            log_widths = log_widths + theta[slope] * np.outer(traits[:, trait], loading.scores)
        else:
            level += theta[slope] * (loading.scores[1] - loading.scores[0]) * traits[:, trait]
    return level, np.exp(log_widths)


def thresholds_of(level: Floats, widths: Floats, spans: Floats) -> Floats:
    """`spans` is (thresholds, gaps): how much of each gap lies between the centre and each threshold."""
    of_gaps = np.broadcast_to(widths, (len(level), spans.shape[1] + 2))[:, 1:-1]
    return np.asarray(of_gaps @ spans.T - level[:, None])


def curve(distance: Floats, link: float) -> Floats:
    return distance + link * distance * distance**2 if link else distance


def log_between(lower: Floats, upper: Floats) -> Floats:
    """The log probability that a standard logistic variable lies between these bounds."""
    return np.asarray(log_expit(upper) + log_expit(-lower) + np.log(-np.expm1(lower - upper)))
