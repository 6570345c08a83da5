"""What the kernel of a joint model is given. Its lanes are draws of one respondent's traits.

Standard draws e become x = centre + root e, by the respondent's own proposal; x is standard normal before
the answers. A class's traits are z = mean + factor x, and the items see them bent. An item's level, and the
style terms of its zones, are linear in what it sees.
"""

from typing import NamedTuple

from stylemix.engine.likelihood.kernel.lanes import Array
from stylemix.engine.likelihood.kernel.records import record

NO_ANSWER = 255

# An item's level is a sum of terms, and so is each zone of a style set. Items with the same style terms
# share a set. `knot` is the first of its rows in the table of knots, of which it has `outcomes` + 1.
# The first row bounds nothing. In an item that `snaps`, it holds the odds of that, under the ends' zone.
ITEM = record("is_cumulative snaps outcomes first_term end_term style_set zones knot")
ZONE = record("widens first_term end_term")


class DrawLayout(NamedTuple):
    """`knot_zones` has each partial credit outcome's zone. The first `joined` traits can correlate."""

    items: Array
    zones: Array  # (style sets, ZONES)
    term_traits: Array
    knot_zones: Array
    is_bent: Array  # (traits,)
    joined: int


class Inputs(NamedTuple):
    """The parameters as the kernel takes them, or the gradient in those."""

    terms: Array  # (terms,) slopes
    offsets: Array  # (items,) of the level
    knots: Array  # (knots, zones) a threshold's distance from the centre, by zone; or an outcome's logit
    link: Array  # (1,)
    means: Array  # (classes, traits)
    factors: Array  # (classes, traits, traits), lower triangular
    bends: Array  # (traits, 6)


class Respondents(NamedTuple):
    """By pattern. `others` is the log density that the class which ignores the items adds, share included."""

    outcomes: Array  # (patterns, items)
    fractions: Array  # (patterns, items, 2) of a slider's segment; no rows if there are none
    point_sets: Array  # which set of standard draws
    weights: Array
    others: Array
    centres: Array  # (patterns, classes, traits)
    roots: Array  # (patterns, classes, traits, traits), lower triangular


class Points(NamedTuple):
    """Standard draws, in sets. To move a proposal they must have exactly a standard normal's moments."""

    draws: Array  # (sets, chunks, traits, LANES)
    log_volumes: Array  # (sets, chunks, LANES) one over the number of draws and their density


class Scratch(NamedTuple):
    """One thread's arrays of lanes. Each class and chunk of draws has a slot, the first axis."""

    standard: Array  # (slots, traits) x
    traits: Array  # z
    seen: Array
    d_seen: Array  # the log-likelihood's gradient, and below likewise
    d_traits: Array
    zones: Array  # (slots, style sets, ZONES + 1) the terms, or for moving thresholds their exponentials
    d_zones: Array
    d_items: Array  # (slots, knots) from each item's first knot: in the level, then in its own knots
    d_link: Array  # (slots,)
    weights: Array  # (slots,) the draws' log weights, and then their weights
    stein: Array  # (traits + 2, traits) plain numbers
    has_slopes: bool  # else the gradients are left unfinished, which is quicker


class Results(NamedTuple):
    """`moments` and `gradients` are filled unless they have no rows."""

    log_likelihood: Array  # (patterns,)
    by_class: Array  # (patterns, classes) given the class
    moments: Array  # (patterns, classes, reported traits + 1, reported traits): second ones, then the mean
    gradients: Array  # (patterns, inputs)
