"""What the simulation studies share: resumable runs, fitting a simulated survey, and printing tables."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from stylemix.analysis.runtime import configure_process

configure_process()

SHARED = Path(__file__).resolve().parents[2] / "shared"
RUNS = Path(__file__).parent / "runs"


@cache
def _options():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help="The parts of the study to run. All, by default.")
    parser.add_argument("--runs", type=int)
    parser.add_argument("--first-seed", type=int)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--only", default="", help="Run only the cells whose names hold this text.")
    return parser.parse_args()


def run_parts(*parts):
    by_name = {part.__name__: part for part in parts}
    for name in _options().parts or by_name:
        by_name[name]()


def run_study(name, cells, run, runs, first_seed=2000):
    """`run(cell, seed)` gives a JSON object. Returns them by cell; those in `runs/` are not run again."""
    options = _options()
    first = options.first_seed or first_seed
    seeds = range(first, first + (options.runs or runs))
    cells = [cell for cell in cells if options.only in cell]

    log = RUNS / f"{name}.jsonl"
    RUNS.mkdir(exist_ok=True)
    log.touch()
    done = {(entry["cell"], entry["seed"]): entry for entry in map(json.loads, log.read_text().splitlines())}
    wanted = [(cell, seed) for seed in seeds for cell in cells if (cell, seed) not in done]
    with ProcessPoolExecutor(options.processes) as pool, log.open("a", buffering=1) as file:
        for (cell, seed), entry in zip(wanted, pool.map(run, *zip(*wanted, strict=True)), strict=True):
            done[cell, seed] = {"cell": cell, "seed": seed} | entry
            print(json.dumps(done[cell, seed]), file=file)
    return {cell: [done[cell, seed] for seed in seeds] for cell in cells}


def prepared(csv, spec):
    """The resolved specification and the answers of a CSV file's bytes."""
    from stylemix.analysis.prepare import prepare
    from stylemix.spec.specification import Spec
    from stylemix.surveys.reading.files import read_table

    return prepare(read_table(csv, "survey.csv"), Spec.parse(dict(spec)))


def analyse(csv, spec, screen_only=False, threads=1, **changes):
    """The result and the files of an analysis of a CSV file's bytes."""
    from stylemix.analysis.plan.step import RESULT_FILE
    from stylemix.analysis.run import run_analysis
    from stylemix.spec.result import Result

    files = run_analysis(*prepared(csv, dict(spec) | changes), threads, screen_only=screen_only)
    return Result.model_validate_json(files[RESULT_FILE]), files


def run_steps(csv, spec, is_needed):
    return run_some(*prepared(csv, spec), is_needed)


def run_some(spec, answers, is_needed, threads=1):
    """The outcomes and files of those steps that `is_needed(step, finished)`. The others count as failed."""
    from stylemix.analysis.plan.schedule import next_steps
    from stylemix.analysis.plan.step import Outcome, StepInputs, StepOutput
    from stylemix.analysis.run import run_step

    finished, files = {}, {}
    while steps := next_steps(spec, finished):
        output = StepOutput(Outcome(error="Not needed."))
        if is_needed(steps[0], finished):
            output = run_step(steps[0], StepInputs(spec, answers, finished, files, threads))
        finished[steps[0].key] = output.outcome
        files |= output.files
    return finished, files


def fits_named_models(step, finished):
    return step.kind in ("search", "estimate", "bootstrap", "assemble")


def fit_named(csv, spec, **changes):
    """As `analyse`, with only the search and the estimates of the models that are named."""
    from stylemix.spec.result import Result

    _, files = run_steps(csv, dict(spec) | changes, fits_named_models)
    return Result.model_validate_json(files["result.json"]), files


def mean_of(runs, name):
    import numpy as np

    return np.mean([entry[name] for entry in runs], axis=0)


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
