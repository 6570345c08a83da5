"""Answers given class and traits: drawing them, and their likelihood."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, log_softmax

from stylemix.engine.arrays import Floats, Integers
from stylemix.engine.models import coding
from stylemix.engine.models.declaration import INTERIOR, MAXIMUM, MINIMUM
from stylemix.engine.models.structure import PlacedNode, Structure


class People(NamedTuple):
    """Each respondent's class, traits (respondents, traits), and precision of continuous answers."""

    classes: Integers
    traits: Floats
    precision: Floats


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
    return People(classes, traits, precision)


def draw_answers(structure: Structure, theta: Floats, people: People, rng: np.random.Generator) -> Floats:
    """(respondents, items) answers, coded as in `Answers.values`."""
    values = np.empty((people.classes.size, len(structure.items)), np.float32)
    for index, nodes in enumerate(structure.nodes):
        members = people.classes == index
        traits, precision = people.traits[members], people.precision[members]
        for column, item in enumerate(structure.items):
            own = [placed for placed in nodes if placed.item == column]
            log_chance = np.zeros((len(traits), item.categories))
            for placed in own:
                log_chance += category_log_chances(placed, theta, traits)
            if item.line is not None:
                log_chance[:, MINIMUM] -= 0 if item.line.has_minimum else np.inf
                log_chance[:, MAXIMUM] -= 0 if item.line.has_maximum else np.inf
            category = np.argmax(log_chance + rng.gumbel(size=log_chance.shape), axis=1)
            if item.line is None:
                values[members, column] = category
                continue
            normal = next(placed for placed in own if placed.node.family != "credit")
            mean, sd = _normal_moments(normal, theta, traits, precision)
            position = mean + sd * rng.normal(size=mean.size)
            if normal.node.family == "censored":
                cut = coding.censoring_point(item.line)
                category = np.select([position < -cut, position > cut], [MINIMUM, MAXIMUM], INTERIOR)
            inset = 1e-6 * (item.line.high - item.line.low)
            answer = coding.to_answer(item.line, normal.node.family, position)
            answer = answer.clip(item.line.low + inset, item.line.high - inset)
            values[members, column] = np.choose(category, [item.line.low, answer, item.line.high])
    return values


def conditional_log_likelihood(structure: Structure, theta: Floats, people: People, values: Floats) -> Floats:
    """Each respondent's log-likelihood, on the scale of the answers."""
    total = np.zeros(len(values))
    categories = coding.categories_of(structure.items, values)
    for index, nodes in enumerate(structure.nodes):
        members = np.flatnonzero(people.classes == index)
        for placed in nodes:
            rows = members[categories[members, placed.item] != coding.MISSING]
            category, traits = categories[rows, placed.item], people.traits[rows]
            total[rows] += category_log_chances(placed, theta, traits)[np.arange(rows.size), category]
            line = structure.items[placed.item].line
            if line is None or placed.node.family == "credit":
                continue
            mean, sd = _normal_moments(placed, theta, traits, people.precision[rows])
            inside = category == INTERIOR
            position, stretch = coding.to_position(
                line, placed.node.family, values[rows[inside], placed.item]
            )
            z = (position - mean[inside]) / sd[inside]
            total[rows[inside]] += stretch - z**2 / 2 - np.log(sd[inside] * np.sqrt(2 * np.pi))
            if placed.node.family == "censored":
                outward = np.where(category == MAXIMUM, mean, -mean) - coding.censoring_point(line)
                total[rows[~inside]] += log_ndtr(outward / sd)[~inside]
    return total


def category_log_chances(placed: PlacedNode, theta: Floats, traits: Floats) -> Floats:
    """(respondents, categories): a partial credit node's part in each category's log probability."""
    node = placed.node
    if node.family != "credit":
        return np.zeros((len(traits), len(node.outcomes)))
    logits = np.tile(np.cumsum([0.0, *theta[list(placed.intercepts)]]), (len(traits), 1))
    for loading, trait, slope in zip(node.loadings, placed.traits, placed.slopes, strict=True):
        logits += theta[slope] * np.outer(traits[:, trait], loading.scores)
    with_bypass = np.pad(log_softmax(logits, axis=1), ((0, 0), (0, 1)))
    return np.asarray(with_bypass[:, [-1 if outcome is None else outcome for outcome in node.outcomes]])


def _normal_moments(
    placed: PlacedNode, theta: Floats, traits: Floats, precision: Floats
) -> tuple[Floats, Floats]:
    spread = 1 / np.sqrt(precision)
    mean = theta[placed.intercepts[0]] + spread * (traits[:, placed.traits] @ theta[list(placed.slopes)])
    return -mean if placed.node.mirrored else mean, spread * theta[placed.noise]
