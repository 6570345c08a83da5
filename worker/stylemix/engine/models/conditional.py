"""Answers given class and traits: drawing them, and their likelihood."""

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.models import bad_answers, coding
from stylemix.engine.models.declaration import MAXIMUM, MINIMUM, Item
from stylemix.engine.models.families import family_of
from stylemix.engine.models.families.base import Column, Continuous, People
from stylemix.engine.models.parameters import PlacedNode
from stylemix.engine.models.structure import Structure


def draw_people(structure: Structure, theta: Floats, size: int, rng: np.random.Generator) -> People:
    shares = np.exp(theta[structure.log_shares])
    classes = rng.choice(shares.size, size, p=shares / shares.sum())
    traits = rng.multivariate_normal(
        np.zeros(len(structure.traits)), structure.correlation_matrix(theta), size
    )
    precision = np.ones(size)
    for index, name in enumerate(structure.class_names):
        members = classes == index
        means, sds = structure.trait_positions(name)
        traits[members] = theta[means] + theta[sds] * traits[members]
        if (tail := structure.tail_position(name)) is not None:
            precision[members] = rng.gamma(theta[tail] / 2, 2 / theta[tail], members.sum())
    if structure.clusters:
        traits = np.hstack([traits, rng.normal(size=(size, len(structure.clusters)))])
    return People(classes, traits, precision)


def draw_answers(structure: Structure, theta: Floats, people: People, rng: np.random.Generator) -> Floats:
    """(respondents, items) answers, coded as in `Answers.values`."""
    values = np.empty((people.classes.size, len(structure.items)), np.float32)
    people = people._replace(traits=structure.seen(theta, people.traits))
    for index, group in enumerate(structure.model.classes):
        rows = np.flatnonzero(people.classes == index)
        if not rows.size:
            continue
        # Those who turn careless answer like the first class until then.
        members, nodes = people.take(rows), structure.nodes[0 if group.ignores_items else index]
        for column, item in enumerate(structure.items):
            own = [placed for placed in nodes if placed.column == column]
            values[rows, column] = _draw_answer(item, own, theta, members, rng)
        if group.ignores_items:
            chances = bad_answers.way_shares(theta[structure.odds_positions])
            values[rows] = bad_answers.spoil(structure.items, values[rows], chances, rng)
    return values


def _draw_answer(
    item: Item, nodes: list[PlacedNode], theta: Floats, people: People, rng: np.random.Generator
) -> Floats:
    log_chance = np.zeros((people.classes.size, item.categories), order="F")
    for placed in nodes:
        log_chance += family_of(placed).log_chances(placed, theta, people.traits)
    if item.line is not None:
        log_chance[:, MINIMUM] -= 0 if item.line.has_minimum and len(nodes) > 1 else np.inf
        log_chance[:, MAXIMUM] -= 0 if item.line.has_maximum and len(nodes) > 1 else np.inf
    category = np.argmax(log_chance + rng.gumbel(size=log_chance.shape), axis=1)
    for placed in nodes:
        if isinstance(family := family_of(placed), Continuous):
            low, high = item.range
            return np.asarray(np.choose(category, [low, family.draw(placed, theta, people, rng), high]))
    return np.asarray(category, float)


def conditional_log_likelihood(structure: Structure, theta: Floats, people: People, values: Floats) -> Floats:
    """Each respondent's log-likelihood, on the scale of the answers."""
    total = np.zeros(len(values))
    categories = coding.categories_of(structure.items, values)
    for index, nodes in enumerate(structure.nodes):
        members = np.flatnonzero(people.classes == index)
        for placed in nodes:
            rows = members[categories[members, placed.column] != coding.MISSING]
            column = Column(values[rows, placed.column], categories[rows, placed.column], np.ones(rows.size))
            total[rows] += family_of(placed).log_likelihood(placed, theta, people.take(rows), column)
    return total
