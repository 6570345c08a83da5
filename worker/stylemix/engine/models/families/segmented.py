"""A mark on a line as a graded answer with very many categories, which assumes little of its distribution.

The line is cut into cells, one for each possible mark, and the cells are gathered into segments. Each end
and the exact middle is a segment of its own. Within a segment, thresholds are evenly spaced in the logit of
the mark. The segments' rates are shared by all items, on the marks as they were given.

A mark may also snap: it goes straight to an end, the upper one with the chance of the line's upper half.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.models.declaration import SEGMENTS, Item, Line, Node
from stylemix.engine.models.families import base
from stylemix.engine.models.families.base import Column, Continuous, Design, People, Row, line_of
from stylemix.engine.models.families.cumulative import curve, level_and_widths, log_between, thresholds_of
from stylemix.engine.models.parameters import BOTH_FORMS, ONE, Formula, PlacedNode

_KNOTS = np.array([0.04, 0.12, 0.25, 0.4])
_MOST_CELLS = 2000
# The segment whose rate is 1, counted from the middle.
_REFERENCE = 2


class Segments(NamedTuple):
    """`edges` bound the inner segments, as parts of the line. On a coarse line, some are empty."""

    cells: int
    edges: Floats


class Marks(NamedTuple):
    """Each mark's segment, where 0 is the low end; the (marks, 2) parts of the segment that lie below its
    cell's two edges; and the logarithm of the length of line over which its cell's probability is spread."""

    segment: Integers
    fractions: Floats
    log_width: Floats


@cache
def segments_of(line: Line) -> Segments:
    cells = round((line.high - line.low) / line.step) if line.step else _MOST_CELLS
    cells = min(max(cells, 2), _MOST_CELLS)
    below_middle = (cells - 1) // 2 - cells % 2 + 0.5
    low = np.array([0.5, *np.floor(_KNOTS * cells) + 0.5, below_middle]).clip(0.5, max(below_middle, 0.5))
    return Segments(cells, np.concatenate([low, cells - low[::-1]]) / cells)


def marks_of(line: Line, values: Floats) -> Marks:
    (cells, edges), length = segments_of(line), line.high - line.low
    cell = np.rint((np.asarray(values, float) - line.low) / length * cells).clip(1, cells - 1)
    segment = np.searchsorted(edges, cell / cells)
    start, end = logit(edges[segment - 1]), logit(edges[segment])
    fractions = (logit((cell[:, None] + [-0.5, 0.5]) / cells) - start[:, None]) / (end - start)[:, None]
    # Marks that are finer than the cells can lie nearer to an end than the outermost cell does.
    overhang = (1 - line.step * cells / length) / 2
    log_width = np.log((1 + overhang * np.isin(cell, [1, cells - 1])) * length / cells)
    low, high = values <= np.float32(line.low), values >= np.float32(line.high)
    segment = np.select([low, high], [0, len(edges)], segment)
    return Marks(segment, np.where((low | high)[:, None], [0, 1], fractions), log_width * ~(low | high))


def spans_of(placed: PlacedNode) -> tuple[Floats, list[int]]:
    """The (edges, inner segments) lengths between the middle and each edge, and where each one's rate is."""
    logits, rates = logit(segments_of(line_of(placed)).edges), iter(placed.gaps)
    bounds = logits[:-1], logits[1:]
    positions = [ONE if part is None else next(rates) for part in _rate_names(placed.item)]
    return np.clip(logits[:, None], *bounds) - np.clip(0, *bounds), positions


class Segmented(Continuous):
    def parameters(self, node: Node, item: Item) -> Iterator[tuple[str, str]]:
        yield from (("intercept", "centre"), ("unit", ""))
        # Odds that all share take up a style, which makes them a poor start for the odds that a style scales.
        yield "snap", "median" if any(each.widens and each.scores[0] for each in node.loadings) else ""
        yield from (("rate", part) for part in _rate_names(item) if part)

    def guess(self, placed: PlacedNode, column: Column, theta: Floats) -> None:
        line, seen = line_of(placed), ~np.isnan(column.values)
        logits = logit(((column.values[seen] - line.low) / (line.high - line.low)).clip(0.02, 0.98))
        logits, weights = np.append(logits, [-1, 1]), np.append(column.weights[seen], [0.5, 0.5])
        theta[placed.unit] = 2.3 / np.sqrt(np.cov(logits, aweights=weights))
        theta[placed.intercepts[0]] = theta[placed.unit] * np.average(logits, weights=weights)
        base.set_slopes(placed, theta, 1.4, 0.8)

    def invent(self, placed: PlacedNode, design: Design, rng: np.random.Generator, theta: Floats) -> None:
        theta[placed.intercepts[0]], theta[placed.unit] = -design.location / 2, rng.uniform(1.2, 2)
        base.set_slopes(placed, theta, 1.6 * design.slope**0.5, rng.uniform(0.6, 1.0))

    def draw(self, placed: PlacedNode, theta: Floats, people: People, rng: np.random.Generator) -> Floats:
        line, (level, thresholds, odds) = line_of(placed), _personal(placed, theta, people.traits)
        logits, noise = logit(segments_of(line).edges), rng.logistic(size=len(thresholds))
        if link := theta[placed.link]:  # the real root of the cubic
            noise = 2 / np.sqrt(3 * link) * np.sinh(np.arcsinh(1.5 * noise * np.sqrt(3 * link)) / 3)
        passed = ((noise[:, None] - thresholds[:, :-1]) / (np.diff(thresholds) + 1e-12)).clip(0, 1)
        marks = line.low + (line.high - line.low) * expit(logits[0] + passed @ np.diff(logits))
        snaps = rng.random(len(odds)) < odds / (1 + odds)
        lowest, highest = np.where(snaps, -level, thresholds[:, [0, -1]].T)
        return np.select([noise < lowest, noise > highest], [line.low, line.high], marks)

    def log_likelihood(self, placed: PlacedNode, theta: Floats, people: People, column: Column) -> Floats:
        segment, fractions, log_width = marks_of(line_of(placed), column.values)
        level, thresholds, odds = _personal(placed, theta, people.traits)
        thresholds = np.pad(thresholds, ((0, 0), (1, 1)), "edge")
        start, end = (thresholds[np.arange(len(segment)), segment + k, None] for k in (0, 1))
        lower, upper = curve(start + fractions * (end - start), theta[placed.link]).T
        is_low, is_high = segment == 0, segment == thresholds.shape[1] - 2
        lower[is_low], upper[is_high] = -np.inf, np.inf
        side = log_expit(curve(np.where(is_high, level, -level), theta[placed.link]))
        snapped = np.where(is_low | is_high, np.log(odds) + side, -np.inf)
        return np.asarray(np.logaddexp(log_between(lower, upper), snapped) - np.log1p(odds) - log_width)

    def table(self, placed: PlacedNode) -> list[Row]:
        return [
            *base.slope_table(placed),
            ("intercept", BOTH_FORMS, Formula(placed.intercepts[0])),
            ("unit", BOTH_FORMS, Formula(placed.unit, "positive")),
            ("snap_odds", BOTH_FORMS, Formula(placed.snap, "positive")),
        ]


def _rate_names(item: Item) -> list[str | None]:
    """None for a segment whose rate is not estimated."""
    assert item.line
    given = zip(SEGMENTS[:: -1 if item.reversed else 1], np.diff(segments_of(item.line).edges), strict=True)
    return [str(number) if length and number != _REFERENCE else None for number, length in given]


def _personal(placed: PlacedNode, theta: Floats, traits: Floats) -> tuple[Floats, Floats, Floats]:
    """Each respondent's level, thresholds, and odds of snapping."""
    (spans, rates), (level, widths) = spans_of(placed), level_and_widths(placed, theta, traits)
    thresholds = thresholds_of(level, widths, theta[placed.unit] * theta[rates] * spans)
    return level, thresholds, theta[placed.snap] * widths[:, 0]
