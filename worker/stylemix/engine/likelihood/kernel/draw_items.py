"""One respondent's log-likelihood at a chunk of draws of their traits, and its gradients."""

import math

from stylemix.engine.likelihood.kernel.draw_records import NO_ANSWER, DrawLayout, Inputs, Respondents, Scratch
from stylemix.engine.likelihood.kernel.lanes import (
    Array,
    Lanes,
    compiled,
    exp,
    expm1,
    inlined,
    like,
    load,
    log,
    maximum,
    minimum,
    split,
    store,
    total,
    where_negative,
)
from stylemix.engine.models.zones import ZONES

# Logits are held within this reach, and an answer is at least this likely, so that nothing overflows.
_REACH, _LEAST_CHANCE = 25.0, 1e-9


@compiled
def answer_items(
    row: int, slot: int, layout: DrawLayout, inputs: Inputs, people: Respondents, work: Scratch
) -> Lanes:
    """Return the log-likelihood given `work.seen`, and leave any gradients at each draw in `work`."""
    seen, d_seen, zones, d_zones = work.seen[slot], work.d_seen[slot], work.zones[slot], work.d_zones[slot]
    for trait in range(len(seen)):
        store(d_seen, trait, 0.0)
    for styles in range(len(layout.zones)):
        for at in range(ZONES):
            zone = layout.zones[styles, at]
            term = _sum_terms(zone, 0.0, layout, inputs, seen)
            store(zones, (styles, at), exp(minimum(term, 10.0)) if zone.widens else term)
            store(d_zones, (styles, at), 0.0)

    product, power = like(1.0, seen), like(0.0, seen)
    store(work.d_link, slot, 0.0)
    for column in range(len(layout.items)):
        item, outcome = layout.items[column], int(people.outcomes[row, column])
        if outcome != NO_ANSWER:
            level = _sum_terms(item, inputs.offsets[column], layout, inputs, seen)
            if item.is_cumulative:
                cell = _cell(row, column, people)
                if item.snaps:
                    chance, d_level = _snapping(item, outcome, cell, level, slot, layout, inputs, work)
                else:
                    chance, d_level = _cumulative(
                        item, outcome, cell, level, _LEAST_CHANCE, slot, inputs, work
                    )
            else:
                chance, d_level = _credit(item, outcome, level, slot, layout, inputs, work)
            if work.has_slopes:
                store(work.d_items, (slot, item.knot), d_level)
                _spread(item, d_level, layout, inputs, d_seen)
            product, gained = split(product * chance)
            power += gained

    for styles in range(len(layout.zones)):
        for at in range(ZONES):
            zone, slope = layout.zones[styles, at], load(d_zones, (styles, at))
            if zone.widens:
                slope *= load(zones, (styles, at))
                store(d_zones, (styles, at), slope)
            _spread(zone, slope, layout, inputs, d_seen)
    return log(product) + power * math.log(2)


@inlined
def _sum_terms(owner: Array, start: float, layout: DrawLayout, inputs: Inputs, seen: Array) -> Lanes:
    result = like(start, seen)
    for term in range(owner.first_term, owner.end_term):
        result += inputs.terms[term] * load(seen, layout.term_traits[term])
    return result


@inlined
def _spread(owner: Array, slope: Lanes, layout: DrawLayout, inputs: Inputs, d_seen: Array) -> None:
    for term in range(owner.first_term, owner.end_term):
        trait = layout.term_traits[term]
        store(d_seen, trait, load(d_seen, trait) + inputs.terms[term] * slope)


@inlined
def _cell(row: int, column: int, people: Respondents) -> tuple[float, float]:
    """Where an answer begins and ends, between its outcome's two thresholds."""
    if len(people.fractions):
        return people.fractions[row, column, 0], people.fractions[row, column, 1]
    return 0.0, 1.0


@inlined
def _span(knots: Array, knot: int, zone: int, fraction: float) -> float:
    return float(knots[knot, zone] + fraction * (knots[knot + 1, zone] - knots[knot, zone]))


@inlined
def _cumulative(
    item: Array,
    outcome: int,
    cell: tuple[float, float],
    level: Lanes,
    added: Lanes,
    slot: int,
    inputs: Inputs,
    work: Scratch,
) -> tuple[Lanes, Lanes]:
    """The answer's probability with a chance `added`, and the derivative of its logarithm in the level."""
    knot, link = item.knot + outcome, inputs.link[0]
    widths, d_widths = work.zones[slot, item.style_set], work.d_zones[slot, item.style_set]
    lower = upper = 0 - level
    for zone in range(item.zones):
        lower += _span(inputs.knots, knot, zone, cell[0]) * load(widths, zone)
        upper += _span(inputs.knots, knot, zone, cell[1]) * load(widths, zone)
    lower_square, upper_square = lower * lower, upper * upper
    below = minimum(lower + link * lower * lower_square, _REACH if outcome > 0 else -_REACH)
    above = maximum(upper + link * upper * upper_square, -_REACH if outcome < item.outcomes - 1 else _REACH)
    below, above = maximum(below, -_REACH), minimum(above, _REACH)

    # The difference of the two odds is worked out whole, since a slider's cell is very narrow.
    low_odds = exp(below)
    between = low_odds * expm1(above - below)
    high_odds = low_odds + between
    over_low, over_high = 1 / (1 + low_odds), 1 / (1 + high_odds)
    chance = maximum(between * over_low * over_high, 0.0) + added
    if not work.has_slopes:
        return chance, level
    # A logit that is held has no slope. Far out, the curve would blow up even the least one.
    d_below = where_negative(
        below * below - _REACH**2, (0 - low_odds) * over_low * over_low / chance, 0 * level
    )
    d_above = where_negative(above * above - _REACH**2, high_odds * over_high * over_high / chance, 0 * level)

    d_link = d_below * lower * lower_square + d_above * upper * upper_square
    store(work.d_link, slot, load(work.d_link, slot) + d_link)
    d_lower, d_upper = d_below * (1 + 3 * link * lower_square), d_above * (1 + 3 * link * upper_square)
    store(work.d_items, (slot, item.knot + 1), d_lower)
    store(work.d_items, (slot, item.knot + 2), d_upper)
    for zone in range(item.zones):
        slope = d_lower * _span(inputs.knots, knot, zone, cell[0])
        slope += d_upper * _span(inputs.knots, knot, zone, cell[1])
        store(d_widths, zone, load(d_widths, zone) + slope)
    return chance, 0 - d_lower - d_upper


@inlined
def _snapping(
    item: Array,
    outcome: int,
    cell: tuple[float, float],
    level: Lanes,
    slot: int,
    layout: DrawLayout,
    inputs: Inputs,
    work: Scratch,
) -> tuple[Lanes, Lanes]:
    """As `_cumulative`, for a mark that may instead go straight to an end."""
    zone, link = layout.knot_zones[item.knot], inputs.link[0]
    at, usual_odds = (slot, item.style_set, zone), inputs.knots[item.knot, zone]
    odds, side = usual_odds * load(work.zones, at), like(0.0, level)
    toward = (outcome == item.outcomes - 1) - (outcome == 0)
    if toward:
        side = 1 / (1 + exp(minimum(-toward * (level + link * level * level * level), _REACH)))
    chance, d_level = _cumulative(item, outcome, cell, level, odds * side + _LEAST_CHANCE, slot, inputs, work)
    stays, of_side = 1 / (1 + odds), side / chance
    d_odds, d_side = of_side - stays, toward * odds * of_side * (1 - side)
    store(work.d_zones, at, load(work.d_zones, at) + usual_odds * d_odds)
    store(work.d_items, (slot, item.knot + 3), d_odds * load(work.zones, at))
    store(work.d_link, slot, load(work.d_link, slot) + d_side * level * level * level)
    return chance * stays, d_level + d_side * (1 + 3 * link * level * level)


@inlined
def _credit(
    item: Array, outcome: int, level: Lanes, slot: int, layout: DrawLayout, inputs: Inputs, work: Scratch
) -> tuple[Lanes, Lanes]:
    """As `_cumulative`. Each outcome's odds are taken against the chosen one."""
    terms, d_terms = work.zones[slot, item.style_set], work.d_zones[slot, item.style_set]
    chosen = inputs.knots[item.knot + outcome, 0] + load(terms, layout.knot_zones[item.knot + outcome])
    odds_sum = like(0.0, level)
    for k in range(item.outcomes):
        logit = inputs.knots[item.knot + k, 0] + load(terms, layout.knot_zones[item.knot + k]) - chosen
        odds = exp(minimum(logit + (k - outcome) * level, _REACH))
        store(work.d_items, (slot, item.knot + 1 + k), odds)
        odds_sum += odds
    chance, d_level = 1 / odds_sum, like(0.0, level)
    for k in range(item.outcomes * work.has_slopes):
        zone, at = layout.knot_zones[item.knot + k], (slot, item.knot + 1 + k)
        slope = (k == outcome) - load(work.d_items, at) * chance
        store(work.d_items, at, slope)
        store(d_terms, zone, load(d_terms, zone) + slope)
        d_level += k * slope
    return chance, d_level


@compiled
def pull_back_items(
    row: int, slot: int, layout: DrawLayout, people: Respondents, work: Scratch, gradient: Inputs
) -> None:
    """Add the gradients that `answer_items` left, by the draws' weights."""
    seen, weight = work.seen[slot], load(work.weights, slot)
    gradient.link[0] += total(weight * load(work.d_link, slot))
    for styles in range(len(layout.zones)):
        for at in range(ZONES):
            slope = weight * load(work.d_zones, (slot, styles, at))
            _pull_back_terms(layout.zones[styles, at], slope, layout, seen, gradient)
    for column in range(len(layout.items)):
        item, outcome = layout.items[column], int(people.outcomes[row, column])
        if outcome == NO_ANSWER:
            continue
        d_level = weight * load(work.d_items, (slot, item.knot))
        _pull_back_terms(item, d_level, layout, seen, gradient)
        if item.is_cumulative:
            gradient.offsets[column] += total(d_level)
            d_lower = weight * load(work.d_items, (slot, item.knot + 1))
            d_upper = weight * load(work.d_items, (slot, item.knot + 2))
            start, end = _cell(row, column, people)
            for zone in range(item.zones):
                width = load(work.zones, (slot, item.style_set, zone))
                lower, upper = total(d_lower * width), total(d_upper * width)
                gradient.knots[item.knot + outcome, zone] += (1 - start) * lower + (1 - end) * upper
                gradient.knots[item.knot + outcome + 1, zone] += start * lower + end * upper
            if item.snaps:
                d_odds = weight * load(work.d_items, (slot, item.knot + 3))
                gradient.knots[item.knot, layout.knot_zones[item.knot]] += total(d_odds)
        else:
            for knot in range(item.knot + 1, item.knot + item.outcomes):
                gradient.knots[knot, 0] += total(weight * load(work.d_items, (slot, knot + 1)))


@inlined
def _pull_back_terms(owner: Array, slope: Lanes, layout: DrawLayout, seen: Array, gradient: Inputs) -> None:
    for term in range(owner.first_term, owner.end_term):
        gradient.terms[term] += total(slope * load(seen, layout.term_traits[term]))
