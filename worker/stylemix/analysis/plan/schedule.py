"""The plan of an analysis: which steps can run, given those that have ended. No numerics.

The chosen models are searched, and a joint model is selected. That one is searched next, and last the
challengers of any mixture that leads, with which it is cross-validated. This screen gives the verdict. What
the summary page needs comes next. Then the other models are estimated, any tests, follow-ups and simulations
are run, and the result is assembled.
"""

from collections.abc import Iterator, Mapping, Sequence

from stylemix.analysis.plan.catalogue import challengers, chosen_models, null_models, tests_styles
from stylemix.analysis.plan.effects import effects_steps
from stylemix.analysis.plan.follow_ups import follow_up_steps
from stylemix.analysis.plan.screen import Screen
from stylemix.analysis.plan.step import (
    ATTENTION_FILE,
    JUDGE_FILE,
    QUALITY,
    SELECT,
    Outcome,
    Step,
    held_out_file,
    modes_file,
    start_file,
)
from stylemix.analysis.plan.survey_size import size_steps
from stylemix.engine.models.catalogue import model_for, relinkings
from stylemix.spec.quality import QUALITY_TABLE
from stylemix.spec.specification import Spec

SCREEN, SUMMARY, LAST = "screen", "summary", "assemble"
_BOOTSTRAP_CHUNK = 25
_SCREENING_PARTS = 0.7, 0.2, 0.1


def next_steps(spec: Spec, finished: Mapping[str, Outcome]) -> list[Step]:
    """Every step that has not ended and can run now, most urgent first. None when the analysis is over."""
    steps = [step for stage in _stages(spec, finished) for step in stage if step.key not in finished]
    return [step for step in steps if all(key in finished for key in step.after)]


def progress(spec: Spec, finished: Mapping[str, Outcome], running: Mapping[str, float]) -> float:
    """A rough fraction of the work, from 0 to 1. Each stage has a fixed part of it, so it never falls."""
    stages, screening = _stages(spec, finished), screening_part(spec)
    parts = [*(part * screening for part in _SCREENING_PARTS), 1 - screening]

    def size(step: Step) -> float:
        classes = len(model_for(step.model, spec).classes) if step.model else 0.2
        return (
            4
            if step.key == SELECT
            else classes * (8 if step.sample or step.kind in ("bootstrap", "size") else 1)
        )

    def done(stage: list[Step]) -> float:
        ended = [size(step) * (1 if step.key in finished else running.get(step.key, 0)) for step in stage]
        return sum(ended) / sum(map(size, stage)) if stage else 1

    return min(sum(part * done(stage) for stage, part in zip(stages, parts, strict=False)), 1.0)


def screening_part(spec: Spec) -> float:
    """The progress at which the screen ends."""
    if spec.survey_size:
        return 0.05
    return 0.3 if (spec.method == "bayes" and spec.sample) or spec.bootstrap else 0.7


def screened_models(spec: Spec, finished: Mapping[str, Outcome]) -> list[str]:
    """The chosen models, and those that their results have added."""
    return [key for keys in _rounds(spec, finished) for key in keys]


def _rounds(spec: Spec, finished: Mapping[str, Outcome]) -> Iterator[list[str]]:
    """The models to search. Each round is known when the one before it has ended."""
    keys: list[str] = []
    for more in (lambda _: chosen_models(spec), _variants, _challengers):
        added = [key for key in dict.fromkeys(more(Screen(spec, finished, keys))) if key not in keys]
        yield added
        keys += added
        if any(f"search:{key}" not in finished for key in keys) or (
            tests_styles(spec) and SELECT not in finished
        ):
            return


def _stages(spec: Spec, finished: Mapping[str, Outcome]) -> list[list[Step]]:
    """The steps as far as they are known."""
    rounds = list(_rounds(spec, finished))
    keys = [key for added in rounds for key in added]
    screen = Screen(spec, finished, keys)
    stages = [[_search(screen, key) for key in _largest_first(spec, added)] for added in rounds]
    if tests_styles(spec):
        stages[0].insert(0, Step(key=SELECT, kind="select", label="Testing each style"))
    if len(stages) > 1:
        reads = (ATTENTION_FILE,) * bool(screen.selection)
        stages[1].append(Step(key=QUALITY, kind="quality", label="Judging each respondent", reads=reads))
    if len(stages) < len(_SCREENING_PARTS):
        return stages

    wanted = {*(spec.models or ()), *screen.contenders}
    validated = [key for key in screen.models if key in wanted]
    searches = _keys(*stages)
    stages[-1] += [_validation(screen, key, searches) for key in validated]
    failed = {key for key in validated if finished.get(f"validate:{key}", Outcome()).error}
    held_out = tuple(held_out_file(key) for key in validated if key not in failed)

    def assemble(key: str, label: str) -> None:
        stages[-1].append(Step(key=key, kind="assemble", label=label, after=_keys(*stages), reads=held_out))

    assemble(SCREEN, "Comparing the models")
    if SCREEN in finished and not finished[SCREEN].error:
        winner = finished[SCREEN].summary.get("winner")
        later = list(_after_the_screen(screen, finished, winner))
        first = _for_the_summary(later, winner, spec.preferred)
        stages.append(first)
        assemble(SUMMARY, "Writing the summary")
        stages[-1] += [step for step in later if step not in first]
        assemble(LAST, "Writing the results")
    return stages


def _for_the_summary(steps: list[Step], *shown: object) -> list[Step]:
    """The estimates and consequences of the models that it shows, and of their baseline."""
    models = *shown, *(step.alternative for step in steps if step.kind == "effects")
    return [step for step in steps if step.kind in ("estimate", "effects") and step.model in models]


def _after_the_screen(screen: Screen, finished: Mapping[str, Outcome], winner: object) -> Iterator[Step]:
    spec, wanted = screen.spec, []
    chosen = chosen_models(spec)
    # On real answers the winner is often the slowest.
    for key in sorted(_largest_first(spec, list(screen.models)), key=lambda key: key != winner):
        model = model_for(key, spec)
        asked_for = key in chosen and bool(
            spec.models or model.paper or key in (*spec.own_models, spec.preferred)
        )
        hurried = not spec.models and key not in (winner, spec.preferred) and screen.is_far_behind(key)
        if key == winner or key in spec.own_models or (asked_for and not hurried):
            wanted.append(key)
        # A joint model has no loose classes, and its posterior is close to normal.
        sample = spec.method == "bayes" and spec.sample and (asked_for or (key == winner and not model.joint))
        label = f"{model.title}: {'sampling' if sample else 'standard errors'} and scores"
        yield Step(
            key=f"estimate:{key}",
            kind="estimate",
            model=key,
            label=label,
            sample=sample,
            hurried=hurried,
            reads=(modes_file(key), *[JUDGE_FILE, QUALITY_TABLE] * (not finished[QUALITY].error)),
        )
    yield from follow_up_steps(spec, screen, winner)
    yield from effects_steps(screen, finished, wanted)
    yield from _bootstraps(spec, screen)
    yield from size_steps(spec)


def _search(screen: Screen, key: str) -> Step:
    spec, selection = screen.spec, screen.selection
    model = model_for(key, spec)
    # A model that the user chose has begun before the selection ends.
    follows = selection and key in (selection.baseline, selection.best) and key not in chosen_models(spec)
    is_wanted = spec.models or spec.bootstrap or spec.anchors or key in (*spec.own_models, spec.preferred)
    hurried = len(model.classes) > 1 and not (model.joint or is_wanted)
    return Step(
        key=f"search:{key}",
        kind="search",
        model=key,
        label=f"{model.title}: finding the best fit",
        hurried=hurried,
        after=(SELECT,) * hurried,
        reads=(start_file(key),) * bool(follows),
    )


def _validation(screen: Screen, key: str, after: tuple[str, ...]) -> Step:
    label = f"{screen.models[key].title}: predicting held-out respondents"
    return Step(
        key=f"validate:{key}", kind="validate", model=key, label=label, after=after, reads=(modes_file(key),)
    )


def _variants(screen: Screen) -> Iterator[str]:
    spec = screen.spec
    if screen.selection:
        yield from (screen.selection.best, screen.selection.baseline)
    linked = [
        model for key in screen.models if (model := model_for(key, spec)).takes_anchors and not model.base
    ]
    if linked and (spec.anchor_search or (spec.anchors and spec.bootstrap)):
        best = min(linked, key=lambda model: screen.bic(model.key))
        yield from (model.key for model in relinkings(best, spec))
    yield from null_models(spec, list(screen.models))


def _challengers(screen: Screen) -> list[str]:
    return challengers(screen.spec) if screen.selection and screen.leading_mixture else []


def _bootstraps(spec: Spec, screen: Screen) -> Iterator[Step]:
    chosen = chosen_models(spec)
    asked_for = [key for key in screen.models if key in chosen or model_for(key, spec).base]
    asked_for += [key for key in null_models(spec, asked_for) if key in screen.models]
    for null, alternative in _nested_pairs(spec, list(dict.fromkeys(asked_for))):
        for first in range(0, spec.bootstrap, _BOOTSTRAP_CHUNK):
            end = min(first + _BOOTSTRAP_CHUNK, spec.bootstrap)
            yield Step(
                key=f"bootstrap:{null}:{alternative}:{first}",
                kind="bootstrap",
                model=null,
                alternative=alternative,
                samples=(first, end),
                label=f"Bootstrap test of {null} against {alternative}: samples {first + 1} to {end}",
                reads=(modes_file(null),),
            )


def _nested_pairs(spec: Spec, keys: Sequence[str]) -> list[tuple[str, str]]:
    return [(null, key) for key in keys for null in model_for(key, spec).nested if null in keys]


def _largest_first(spec: Spec, keys: Sequence[str]) -> list[str]:
    """So that the last steps to end are short ones."""
    return sorted(keys, key=lambda key: -len(model_for(key, spec).classes))


def _keys(*stages: Sequence[Step]) -> tuple[str, ...]:
    return tuple(step.key for stage in stages for step in stage)
