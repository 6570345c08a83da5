"""Run one step, or a whole analysis in this process. This is what imports the numerical code."""

import logging
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from stylemix.analysis.compilation import load_compiled_code
from stylemix.analysis.plan.schedule import SCREEN, next_steps, progress, screening_part
from stylemix.analysis.plan.step import Outcome, Step, StepInputs, StepKind, StepOutput, results_of
from stylemix.analysis.steps.assemble import assemble
from stylemix.analysis.steps.bootstrap import bootstrap
from stylemix.analysis.steps.by_scale import by_scale
from stylemix.analysis.steps.effects import work_out_effects
from stylemix.analysis.steps.estimate import estimate
from stylemix.analysis.steps.quality import judge_respondents
from stylemix.analysis.steps.search import search
from stylemix.analysis.steps.select import select
from stylemix.analysis.steps.survey_size import simulate_size
from stylemix.analysis.steps.validate import validate
from stylemix.analysis.steps.within_classes import within_classes
from stylemix.engine.estimation.modes import NoModeError
from stylemix.engine.likelihood.threads import THREADS
from stylemix.spec.answers import Answers
from stylemix.spec.specification import Spec

_RUNNERS: dict[StepKind, Callable[[Step, StepInputs], StepOutput]] = {
    "search": search,
    "select": select,
    "validate": validate,
    "quality": judge_respondents,
    "estimate": estimate,
    "bootstrap": bootstrap,
    "effects": work_out_effects,
    "within_classes": within_classes,
    "by_scale": by_scale,
    "size": lambda step, inputs: simulate_size(_run_screen, step, inputs),
    "assemble": assemble,
}


@cache
def warm_up() -> None:
    """Compile the kernel and the priors, or load them from the cache."""
    load_compiled_code()


def run_step(step: Step, inputs: StepInputs) -> StepOutput:
    warm_up()
    try:
        with THREADS.set(inputs.threads):
            return _RUNNERS[step.kind](step, inputs)
    except NoModeError as error:
        return StepOutput(Outcome(error=str(error)))
    except (ArithmeticError, np.linalg.LinAlgError, RuntimeError) as error:
        # These would recur on another attempt, and must not take the other models with them.
        logging.getLogger(__name__).debug("Step %s failed", step.key, exc_info=True)
        return StepOutput(Outcome(error=f"The calculation broke down ({error})."))


def run_analysis(
    spec: Spec,
    answers: Answers,
    threads: int = 1,
    report: Callable[[str, float], None] = lambda label, part: None,
    screen_only: bool = False,
) -> dict[str, bytes]:
    """The files of a prepared analysis, by path. `report` takes a step's label and the overall progress."""
    return results_of(*_run_steps(spec, answers, threads, report, screen_only))


def _run_screen(spec: Spec, answers: Answers, report: Callable[[float], None]) -> dict[str, bytes]:
    return _run_steps(spec, answers, 1, lambda _, part: report(part / screening_part(spec)), True)[1]


def _run_steps(
    spec: Spec, answers: Answers, threads: int, report: Callable[[str, float], None], screen_only: bool
) -> tuple[dict[str, Outcome], dict[str, bytes]]:
    finished: dict[str, Outcome] = {}
    files: dict[str, bytes] = {}

    def report_step(step: Step, fraction: float) -> None:
        report(step.label, progress(spec, finished, {step.key: fraction}))

    while not (screen_only and SCREEN in finished) and (steps := next_steps(spec, finished)):
        report_step(steps[0], 0)
        output = run_step(
            steps[0], StepInputs(spec, answers, finished, files, threads, partial(report_step, steps[0]))
        )
        finished[steps[0].key] = output.outcome
        files |= output.files
    return finished, files
