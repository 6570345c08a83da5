"""What every family of nodes provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.models.declaration import CONTENT, Item, Line, Loading, Node
from stylemix.engine.models.parameters import BOTH_FORMS, ONE, Form, Formula, PlacedNode

type Row = tuple[str, tuple[Form, ...], Formula]


class People(NamedTuple):
    """Each respondent's class, traits (respondents, traits), and precision of continuous answers."""

    classes: Integers
    traits: Floats
    precision: Floats

    def take(self, rows: Integers) -> People:
        return People(self.classes[rows], self.traits[rows], self.precision[rows])


class Column(NamedTuple):
    """One item's answers by pattern: as coded, as categories, and their weights."""

    values: Floats
    categories: Integers
    weights: Floats


class Design(NamedTuple):
    """What a simulated item's nodes have in common: its location, and a slope drawn round its strength."""

    location: float
    slope: float


class Family(ABC):
    @abstractmethod
    def parameters(self, node: Node, item: Item) -> Iterator[tuple[str, str]]:
        """The kind and the part of each parameter but the slopes."""

    @abstractmethod
    def refusal(self, node: Node, item: Item) -> str | None:
        """Why the family cannot compute this node, if it cannot."""

    @abstractmethod
    def guess(self, placed: PlacedNode, column: Column, theta: Floats) -> None:
        """Put starting values in theta, which match the item's answers."""

    @abstractmethod
    def invent(self, placed: PlacedNode, design: Design, rng: np.random.Generator, theta: Floats) -> None:
        """Put plausible values in theta, for a simulation."""

    @abstractmethod
    def log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        """(respondents, categories): the node's part in each category's log probability."""

    @abstractmethod
    def table(self, placed: PlacedNode) -> list[Row]:
        """The quantities that are reported: each one's name, and the tables in which it belongs."""

    def log_likelihood(self, placed: PlacedNode, theta: Floats, people: People, column: Column) -> Floats:
        """The node's part in the log-likelihood of these people's answers, of which none is missing."""
        chances = self.log_chances(placed, theta, people.traits)
        return chances[np.arange(len(chances)), column.categories]


class Categorical(Family):
    """A choice among the node's outcomes."""

    @abstractmethod
    def outcome_log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        """(respondents, outcomes)."""

    def log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        with_bypass = np.vstack([self.outcome_log_chances(placed, theta, traits).T, np.zeros(len(traits))])
        return with_bypass[[-1 if outcome is None else outcome for outcome in placed.node.outcomes]].T

    def refusal(self, node: Node, item: Item) -> str | None:
        if len(node.outcomes) != item.categories:
            return f"it has {len(node.outcomes)} categories, and the item {item.categories}"
        if any(len(loading.scores) != node.steps + 1 for loading in node.loadings):
            return "each trait needs a score for each outcome"
        return None


class Continuous(Family):
    """A mark on a line. Its likelihood is a density, but for the ends."""

    @abstractmethod
    def draw(self, placed: PlacedNode, theta: Floats, people: People, rng: np.random.Generator) -> Floats:
        """Marks, for those whom the item's other nodes have not sent to an end."""

    def log_chances(self, placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
        return np.zeros((len(traits), len(placed.node.outcomes)))

    def refusal(self, node: Node, item: Item) -> str | None:
        return None if item.line else "it needs a continuous answer"


def line_of(placed: PlacedNode) -> Line:
    assert placed.item.line
    return placed.item.line


def outcome_counts(node: Node, column: Column) -> Floats:
    """How often each outcome occurs, and half a time more."""
    outcomes = np.array([-1 if outcome is None else outcome for outcome in node.outcomes])
    used = np.bincount(column.categories, column.weights, outcomes.size)[: outcomes.size]
    return np.bincount(outcomes[outcomes >= 0], used[outcomes >= 0]) + 0.5


def set_slopes(placed: PlacedNode, theta: Floats, content: float, style: float) -> None:
    for loading, position in zip(placed.node.loadings, placed.slopes, strict=True):
        if position != ONE and not loading.signed:
            theta[position] = content if loading.trait == CONTENT else style / (2 if loading.widens else 1)


def slope_table(placed: PlacedNode) -> list[Row]:
    loadings = placed.node.loadings

    def name(loading: Loading) -> str:
        if len(loadings) == 1 or loading.name == CONTENT:
            return "slope"
        return (
            "style_slope"
            if len(loadings) == 2 and not (placed.item.clusters or loading.label)
            else f"{loading.name}_slope"
        )

    return [
        (name(loading), BOTH_FORMS, Formula(slope, "real" if loading.signed else "positive"))
        for loading, slope in zip(loadings, placed.slopes, strict=True)
        if slope != ONE
    ]


def step_table(placed: PlacedNode, intercepts: list[Formula]) -> list[Row]:
    """The slopes, and each step as an intercept and, where the first trait raises it, as a threshold."""
    node, rows = placed.node, slope_table(placed)
    rising = len(node.loadings) == 1 or any(set(np.diff(first.scores)) == {1} for first in node.loadings[:1])
    steps = list(enumerate(intercepts, node.first_step))
    rows += [(f"intercept_{k}", ("intercept",) if rising else BOTH_FORMS, each) for k, each in steps]
    if rising:
        bottom = placed.slopes[0]
        rows += [
            (f"threshold_{k}", ("threshold",), each._replace(bottom=bottom, sign=-1)) for k, each in steps
        ]
    return rows


def spacing(steps: int, widest: float) -> Floats:
    return np.linspace(-widest, widest, steps) if steps > 1 else np.zeros(1)
