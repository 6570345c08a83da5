"""Find a model's best mode, and the figures that need nothing more."""

import io
import time

import numpy as np

from stylemix.analysis.plan import modes_file
from stylemix.analysis.problem import Problem, random_for
from stylemix.analysis.steps import Outcome, Step, StepInputs, StepOutput
from stylemix.engine.arrays import Floats
from stylemix.engine.estimation.posterior import Posterior
from stylemix.engine.estimation.priors import Priors
from stylemix.engine.estimation.search import Modes, NoModeError, find_modes
from stylemix.engine.likelihood.grid import finer
from stylemix.engine.likelihood.marginal import Likelihood
from stylemix.engine.summaries.criteria import penalised_criteria
from stylemix.engine.summaries.scores import entropy, score
from stylemix.spec.result import ClassResult, Diagnostics, ModelResult


def search(step: Step, inputs: StepInputs) -> StepOutput:
    assert step.model
    spec, started = inputs.spec, time.process_time()
    problem = Problem.of(step.model, spec, inputs.answers)
    structure, patterns = problem.structure, problem.patterns
    if all(item.line is None for item in structure.items):
        possible = np.prod([float(item.categories) for item in structure.items[:20]])
        if structure.free_parameters >= possible:
            error = (
                f"It has {structure.free_parameters} parameters, and so few items cannot identify that many."
            )
            return StepOutput(Outcome(error=error))
    try:
        choice = "flat" if spec.method == "ml" else spec.priors
        modes = find_modes(structure, patterns, choice, random_for(spec, step.key), report=inputs.report)
    except NoModeError as error:
        return StepOutput(Outcome(error=str(error)))
    result = _at_mode(problem, modes)
    result.cpu_seconds = time.process_time() - started
    return StepOutput(Outcome(summary=result.model_dump(mode="json")), {modes_file(step.model): _pack(modes)})


def unpack_modes(content: bytes) -> Modes:
    with np.load(io.BytesIO(content)) as saved:
        priors = Priors(*(saved[name] for name in Priors._fields))
        return Modes(saved["free"], priors, saved["points"], *saved["starts"].tolist())


def describe_classes(problem: Problem, shares: Floats, membership: Floats) -> dict[str, ClassResult]:
    """`membership` is (patterns, classes)."""
    classes, likeliest, patterns = {}, membership.argmax(axis=1), problem.patterns
    for index, group in enumerate(problem.structure.model.classes):
        own = likeliest == index
        classes[group.name] = ClassResult(
            description=group.description,
            share=shares[index],
            assigned=int(patterns.counts[own].sum()),
            average_probability=np.average(membership[own, index], weights=patterns.weights[own])
            if own.any()
            else None,
        )
    return classes


def _pack(modes: Modes) -> bytes:
    buffer, starts = io.BytesIO(), [modes.starts, modes.starts_at_best]
    np.savez(buffer, free=modes.free, points=modes.points, starts=starts, **modes.priors._asdict())
    return buffer.getvalue()


def _at_mode(problem: Problem, modes: Modes) -> ModelResult:
    structure, patterns = problem.structure, problem.patterns
    likelihood = Likelihood(structure, patterns, finer(modes.points))
    theta = Posterior(likelihood, modes.priors).theta(modes.free[0])
    log_likelihood = likelihood.value(theta)
    membership = score(structure, patterns, modes.points, theta[None]).membership
    criteria = penalised_criteria(log_likelihood, structure.free_parameters, patterns.weights.sum())
    result = ModelResult(
        title=structure.model.title,
        continuous=any(item.line for item in structure.items),
        log_likelihood=log_likelihood,
        parameters=structure.free_parameters,
        entropy=entropy(membership, patterns.weights) if len(structure.class_names) > 1 else None,
        classes=describe_classes(problem, np.exp(theta[structure.log_shares]), membership),
        traits=list(structure.traits),
        diagnostics=Diagnostics(starts=modes.starts, starts_at_best=modes.starts_at_best),
    ).model_copy(update=criteria)
    if any(placed.node.family == "logit" for placed in structure.nodes[0]):
        stretch = float(patterns.weights @ likelihood.log_stretch)
        result.log_likelihood_logit, result.bic_logit = (
            log_likelihood - stretch,
            criteria["bic"] + 2 * stretch,
        )
    return result
