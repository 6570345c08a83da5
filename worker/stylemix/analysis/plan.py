"""The plan of an analysis: which steps can run, given those that have ended. No numerics."""

from collections.abc import Mapping

from stylemix.analysis.catalogue import chosen_models
from stylemix.analysis.steps import WORK_FOLDER, Outcome, Step
from stylemix.engine.models.catalogue import model_for
from stylemix.spec.specification import Spec


def next_steps(spec: Spec, finished: Mapping[str, Outcome]) -> list[Step]:
    """Every step that has not ended and can run now, most urgent first. None when the analysis is over."""
    steps = [step for step in _plan(spec, finished) if step.key not in finished]
    return [step for step in steps if all(key in finished for key in step.after)]


def progress(spec: Spec, finished: Mapping[str, Outcome], running: Mapping[str, float]) -> float:
    """A rough fraction of the work, from 0 to 1."""
    steps = _plan(spec, finished)
    done = sum(_size(step) * (1 if step.key in finished else running.get(step.key, 0)) for step in steps)
    return done / sum(map(_size, steps))


def modes_file(model: str) -> str:
    return f"{WORK_FOLDER}{model}/modes.npz"


def _plan(spec: Spec, finished: Mapping[str, Outcome]) -> list[Step]:
    searches, estimates = [], []
    # The largest models go first, so that the last steps to end are short ones.
    for key in sorted(chosen_models(spec), key=lambda key: -len(model_for(key).classes)):
        title = model_for(key, spec.anchors).title
        search = Step(key=f"search:{key}", kind="search", model=key, label=f"{title}: finding the best fit")
        searches.append(search)
        if search.key not in finished or not finished[search.key].error:
            sample = spec.method == "bayes"
            estimates.append(
                Step(
                    key=f"estimate:{key}",
                    kind="estimate",
                    model=key,
                    label=f"{title}: {'sampling' if sample else 'standard errors'} and scores",
                    sample=sample,
                    after=(search.key,),
                    reads=(modes_file(key),),
                )
            )
    fits = [*searches, *estimates]
    last = Step(
        key="assemble", kind="assemble", label="Comparing the models", after=tuple(step.key for step in fits)
    )
    return [*fits, last]


def _size(step: Step) -> float:
    classes = len(model_for(step.model).classes) if step.model else 0.2
    return classes * (8 if step.sample else 1)
