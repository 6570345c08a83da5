"""Find the mode of a joint model, from what a neighbouring model has already shown."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.centring import PriorChoice
from stylemix.engine.estimation.climbing import Peak, climb, limits_of
from stylemix.engine.estimation.curvature import score_root
from stylemix.engine.estimation.guesses import first_guess
from stylemix.engine.estimation.modes import Modes, NoModeError
from stylemix.engine.estimation.posterior import Posterior, to_free
from stylemix.engine.estimation.priors import Priors, flat_priors, weak_priors
from stylemix.engine.likelihood.adaptive.marginal import AdaptiveLikelihood
from stylemix.engine.likelihood.patterns import Patterns
from stylemix.engine.models.parameters import Parameter
from stylemix.engine.models.structure import Structure

# Models are compared, and starts tried, on about this many answers, within these numbers of respondents.
_SAMPLED_ANSWERS, _SAMPLED_RESPONDENTS = 60_000, (1000, 2000)
_MOST_ROUNDS, _STEPS_IN_A_ROUND, _MOST_STARTS = 8, 15, 4
# A round that gains less than this ends a climb. Fits within `_SAME_HEIGHT` of each other are the same.
_SETTLED, _SAME_HEIGHT = 0.5, 5.0
_GAIN_BY_CHANCE = 0.0025
# A round ends on steps that gain only this part of its own gain, or of what new proposals change by chance.
_SLIGHT = 0.025
# A round that undoes more than this part of the one before it is swinging about the mode.
_SWING = 0.5
_FIRST_CARELESS_SHARE, _FIRST_STYLE_SLOPE, _FIRST_WITHIN_SD = 0.03, 0.3, 0.3
_CARELESS_SHARE = Parameter("share")

# Estimates by name, which carry over from model to model: parameters, correlations and the careless share.
type Known = dict[Parameter, float]


class JointFit(NamedTuple):
    """`height` is the log posterior."""

    structure: Structure
    free: Floats
    theta: Floats
    log_likelihood: float
    height: float

    @property
    def known(self) -> Known:
        structure = self.structure
        known = dict(zip(structure.parameters, self.theta.tolist(), strict=False))
        correlations = structure.correlation_matrix(self.theta)
        known |= {name: float(correlations[at]) for at, name in _correlations(structure).items()}
        shares = np.exp(self.theta[structure.log_shares]).tolist()
        if structure.model.grouped:
            known[Parameter("share", part=structure.model.grouped)] = shares[1] / sum(shares[:2])
        return known | ({_CARELESS_SHARE: shares[-1]} if structure.odds_positions else {})


def trial_sample(patterns: Patterns, rng: np.random.Generator) -> Patterns:
    answered = np.average((~np.isnan(patterns.values)).sum(axis=1), weights=patterns.counts)
    return patterns.subsample(int(np.clip(_SAMPLED_ANSWERS / answered, *_SAMPLED_RESPONDENTS)), rng)


def fit_joint(structure: Structure, patterns: Patterns, priors: Priors, start: Floats) -> JointFit:
    """`start` has free values."""
    likelihood = AdaptiveLikelihood(structure, patterns)
    free, height, _ = _climb_in_rounds(likelihood, priors, start)
    theta = Posterior(likelihood, priors).theta(free)
    rough, precise = likelihood.value(theta), likelihood.precise().value(theta)
    return JointFit(structure, free, theta, precise, height + precise - rough)


def _climb_in_rounds(likelihood: AdaptiveLikelihood, priors: Priors, start: Floats) -> Peak:
    """Between the rounds, the respondents' proposals follow the parameters."""
    posterior, limits = Posterior(likelihood, priors), limits_of(likelihood.structure, likelihood.patterns)
    peak, settled = Peak(np.clip(start, *limits), -np.inf, np.inf), _chance_gain(likelihood.structure)
    # With few respondents swings are slight, and a round that turns back may lead to a better mode.
    path, may_swing = [peak.free], likelihood.patterns.respondents > max(_SAMPLED_RESPONDENTS)
    for _ in range(_MOST_ROUNDS):
        likelihood.anchor(posterior.theta(path[-1]))
        if peak.gain > start.size / 2:
            root = score_root(posterior, path[-1])
        peak = climb(posterior, limits, path[-1], _SLIGHT * settled, _STEPS_IN_A_ROUND, root, part=_SLIGHT)
        if not peak.gain > settled:
            break
        is_steadied = may_swing and len(path) > 1
        path.append(_without_swing(path[-2], path[-1], peak.free, root) if is_steadied else peak.free)
    if not np.isfinite(peak.height):
        raise NoModeError("Its likelihood could not be worked out for these answers.")
    return peak


def _without_swing(before: Floats, start: Floats, end: Floats, root: Floats) -> Floats:
    """Held proposals can make each round overshoot and undo the last. This is where such a swing rests."""
    earlier, later = np.linalg.solve(root, np.column_stack([start - before, end - start])).T
    undone = -(earlier @ later) / (earlier @ earlier)
    return start + (end - start) / (1 + undone) if undone > _SWING else end


def start_from(structure: Structure, patterns: Patterns, known: Known) -> Floats:
    """Free values. A style that is new starts small, and new classes share out their style's spread."""
    theta, grouped = first_guess(structure, patterns), structure.model.grouped
    within = Parameter("trait_sd", part=grouped or "")
    for position, name in enumerate(structure.parameters):
        is_style = name.kind == "slope" and name.part in structure.model.styles
        theta[position] = known.get(name, _FIRST_STYLE_SLOPE if is_style else theta[position])
        if grouped and within not in known and name.part.startswith(grouped):
            theta[position] = (
                _FIRST_WITHIN_SD if name == within else theta[position] / np.hypot(0.5, _FIRST_WITHIN_SD)
            )
    correlations = structure.correlation_matrix(theta)
    for at, name in _correlations(structure).items():
        correlations[at] = correlations[at[::-1]] = known.get(name, 0)
    second = known.get(Parameter("share", part=grouped or ""), 0.5)
    shares = np.array([1 - second, second] if grouped else [1.0])
    if structure.odds_positions:
        careless = max(known.get(_CARELESS_SHARE, _FIRST_CARELESS_SHARE), 1e-3)
        shares = np.append(shares * (1 - careless), careless)
    theta[structure.log_shares] = np.log(shares)
    return to_free(structure, theta)


def find_joint_modes(
    structure: Structure,
    patterns: Patterns,
    choice: PriorChoice | Priors,
    rng: np.random.Generator,
    known: Known | None,
) -> Modes:
    """Starts are added until two agree: from what is known, from nothing, and then from near there."""
    sample, weak = trial_sample(patterns, rng), weak_priors(structure)
    cold = start_from(structure, sample, {})
    starts = [start_from(structure, sample, known)] if known else []
    starts += [cold, *(cold + rng.normal(0, 0.2, (_MOST_STARTS, cold.size)))]
    fits: list[JointFit] = []
    at_best = 0
    while at_best < 2 and len(fits) < _MOST_STARTS:
        fits.append(fit_joint(structure, sample, weak, starts[len(fits)]))
        best = max(fits, key=lambda fit: fit.height)
        at_best = sum(fit.height > best.height - _SAME_HEIGHT - _chance_gain(structure) for fit in fits)
    priors = choice if isinstance(choice, Priors) else flat_priors(structure) if choice == "flat" else weak
    free = best.free
    if sample is not patterns or priors is not weak:
        free = _climb_in_rounds(AdaptiveLikelihood(structure, patterns), priors, free).free
    return Modes(free[None], priors, np.empty((0, 0), int), len(fits), at_best)


def _chance_gain(structure: Structure) -> float:
    """New proposals move the mode a little by chance, and further with more traits and parameters."""
    traits = len(structure.traits) + len(structure.clusters)
    return max(_SETTLED * (1 + traits / 2), _GAIN_BY_CHANCE * traits * structure.free_parameters)


def _correlations(structure: Structure) -> dict[tuple[int, int], Parameter]:
    pairs = combinations(range(structure.correlated), 2)
    return {
        (i, k): Parameter("correlation", item=structure.traits[i], part=structure.traits[k]) for i, k in pairs
    }
