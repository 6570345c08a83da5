"""Run a joint model's kernel on a set of answers."""

from copy import copy
from itertools import pairwise, starmap
from typing import NamedTuple, Self

import numpy as np

from stylemix.engine.arrays import Flags, Floats, Integers
from stylemix.engine.likelihood.adaptive.layout import JointLayout
from stylemix.engine.likelihood.adaptive.points import point_sets, standard_points
from stylemix.engine.likelihood.kernel.draw_records import NO_ANSWER, Inputs, Respondents, Results, Scratch
from stylemix.engine.likelihood.kernel.draws import integrate
from stylemix.engine.likelihood.kernel.lanes import LANES
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.likelihood.threads import in_threads, parts_for
from stylemix.engine.likelihood.workspace import zeros
from stylemix.engine.models.families.segmented import marks_of
from stylemix.engine.models.structure import Structure
from stylemix.engine.models.zones import ZONES

# The draws are doubled above this many traits, and multiplied by `_PRECISE` for figures that are reported.
_DRAWS, _FEW_TRAITS, _PRECISE = 64, 16, 8


class Given(NamedTuple):
    """The parameters as the kernel takes them, and the attentive classes' log shares."""

    inputs: Inputs
    log_shares: Floats


class Integrator:
    """The kernel gives a slider's mark the probability of its cell. `log_widths` makes that a density."""

    def __init__(self, structure: Structure, patterns: Patterns) -> None:
        self.layout = layout = JointLayout(structure)
        self._fewest = self._draws = _DRAWS * (1 if layout.traits <= _FEW_TRAITS else 2)
        # Few draws of many traits err when they are wide, in a way that a search would climb.
        self._width = 1 + 1.2 / (layout.traits**2 + 1)
        self._shape = len(patterns), len(layout.attentive)
        outcomes, fractions, self.log_widths = _coded(structure, patterns.values)
        self.people = Respondents(
            outcomes,
            fractions,
            point_sets(patterns.values),
            patterns.weights.astype(float),
            np.full(len(patterns), -np.inf),
            *self._proposals(0.6),
        )
        edges = np.linspace(0, len(patterns), parts_for(self.cost, len(patterns)) + 1).astype(int)
        self._parts = [(rows, self._scratch()) for rows in starmap(slice, pairwise(edges))]
        self._no_gradient = Inputs(
            *(np.zeros([0] * part.ndim) for part in layout.shaped(np.zeros(layout.size)))
        )

    @property
    def cost(self) -> int:
        work = len(self.layout.structure.items) + self.layout.traits
        return 100 * self._shape[0] * self._shape[1] * self._draws * work

    def precise(self) -> Self:
        """With the same proposals, and more draws."""
        changed = copy(self)
        changed._draws, changed._width = self._fewest * _PRECISE, 1 + 1.3 / (self.layout.traits + 1)
        changed._parts = [(rows, changed._scratch()) for rows, _ in self._parts]
        return changed

    def given(self, theta: Floats) -> Given:
        log_shares = theta[self.layout.structure.log_shares][self.layout.attentive]
        return Given(self.layout.inputs(theta), np.array(log_shares, float))

    def results(self) -> Results:
        return Results(
            np.zeros(self._shape[0]), np.zeros(self._shape), np.zeros((0, 0, 0, 0)), np.zeros((0, 0))
        )

    def run(
        self, given: Given, people: Respondents, out: Results, slopes: bool = False, pace: float = 0.0
    ) -> Floats:
        """Gives the gradient in the kernel's inputs if `slopes` are wanted. Rows of no weight are skipped."""
        layout = self.layout
        points = standard_points(
            layout.traits, *((self._fewest, 1.0) if pace else (self._draws, self._width))
        )

        def of_part(part: tuple[slice, Scratch]) -> Floats:
            (rows, work), flat = part, np.zeros(layout.size * slopes)
            own, results = (
                Respondents(*(each[rows] for each in people)),
                Results(*(each[rows] for each in out)),
            )
            gradient = layout.shaped(flat) if slopes else self._no_gradient
            work = work._replace(has_slopes=bool(slopes or pace))
            integrate(layout.records, *given, own, points, work, results, gradient, flat, pace)
            return flat

        return np.asarray(sum(in_threads(of_part, self._parts)))

    def openings(self, given: Given, columns: Integers, steps: int, wanted: Flags | None = None) -> Floats:
        """(patterns, count): the log-likelihood of an attentive respondent's first `count` answers.

        `columns` is (patterns, items), in each one's order. The proposals follow as answers are added. They
        are added in at most this many `steps`, and the counts in between are interpolated. Rows that are
        not `wanted` are skipped.
        """
        rows, outcomes = np.arange(len(columns))[:, None], np.full_like(self.people.outcomes, NO_ANSWER)
        centres, roots = self._proposals(1.0)
        people = self.people._replace(
            weights=self.people.weights * (True if wanted is None else wanted),
            outcomes=outcomes,
            others=np.full(len(rows), -np.inf),
            centres=centres,
            roots=roots,
        )
        given = given._replace(log_shares=given.log_shares - np.logaddexp.reduce(given.log_shares))
        size, out = columns.shape[1], self.results()
        result = np.zeros((len(rows), size + 1))
        for start, end in pairwise(np.linspace(0, size, min(size, steps) + 1).astype(int)):
            added = rows, columns[:, start:end]
            outcomes[added] = self.people.outcomes[added]
            self.run(given, people, out, pace=0.8)
            parts = (outcomes[added] != NO_ANSWER).cumsum(axis=1)
            gain = out.log_likelihood[:, None] - result[:, start, None]
            result[:, start + 1 : end + 1] = result[:, start, None] + gain * (parts + 1e-9) / (
                parts[:, -1:] + 1e-9
            )
        result[:, 1:] -= self.log_widths[rows, columns].cumsum(axis=1)
        return result

    def _proposals(self, sd: float) -> tuple[Floats, Floats]:
        root = sd * np.eye(self.layout.traits, dtype=np.float32)
        return np.zeros((*self._shape, len(root)), np.float32), np.tile(root, (*self._shape, 1, 1))

    def _scratch(self) -> Scratch:
        records, size = self.layout.records, self.layout.traits
        slots, zones = self._shape[1] * self._draws // LANES, (len(records.zones), ZONES + 1)
        shapes = *[(size,)] * 5, zones, zones, (len(records.knot_zones),), (), ()
        lanes = [zeros(slots, *shape, dtype=np.float32) for shape in shapes]
        return Scratch._make([*lanes, np.zeros((size + 2, size)), True])


def _coded(structure: Structure, values: Floats) -> tuple[Integers, Floats, Floats]:
    """The kernel's outcomes and fractions, and each answer's log width on its line."""
    outcomes, log_widths = np.nan_to_num(values, nan=NO_ANSWER), np.zeros(values.shape, np.float32)
    has_lines = any(item.line for item in structure.items)
    fractions = np.tile([0.0, 1.0], (len(values) * has_lines, values.shape[1], 1))
    for column, item in enumerate(structure.items):
        if item.line:
            at = ~np.isnan(values[:, column]), column
            outcomes[at], fractions[at], log_widths[at] = marks_of(item.line, values[at])
    return np.ascontiguousarray(outcomes, np.uint8), fractions, log_widths
