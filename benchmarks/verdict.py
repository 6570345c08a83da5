"""What the default screen finds in surveys with a known truth.

python -m benchmarks.verdict [designed papers other_forms more_forms unseen] [--runs 10] [--processes 2]
"""

import time
from collections import Counter

from benchmarks.studies import analyse, print_table, run_parts, run_study  # isort: skip
from benchmarks import kinds

_CARELESS = 0.02


def run(name, seed):
    survey, started = kinds.KINDS[name].make(seed), time.process_time()
    result, _ = analyse(survey.csv, survey.spec, screen_only=True)
    verdict = result.verdict
    found = {
        style: each.finding for style, each in verdict.styles.items() if each.finding in ("degree", "groups")
    }
    return {
        "outcome": verdict.outcome,
        "model": verdict.model,
        "styles": found,
        "careless": verdict.careless_share,
        "seconds": time.process_time() - started,
    }


def is_right(kind, entry):
    """The styles that are there and no others, and careless respondents only where there are some."""
    careless = (entry["careless"] or 0) > _CARELESS
    return entry["outcome"] != "unclear" and (entry["styles"], careless) == (kind.styles, bool(kind.careless))


def _study(group):
    rows, totals = [], Counter()
    for name, runs in run_study("verdict", group, run, runs=10).items():
        kind = group[name]
        wrong = Counter(_describe(entry) for entry in runs if not is_right(kind, entry))
        truth = _describe({"outcome": "", "styles": kind.styles, "careless": kind.careless})
        rows.append(
            [name, truth, len(runs) - wrong.total(), "; ".join(f"{k} ({n})" for k, n in wrong.items())]
        )
        sort = "with a style" if kind.styles else "careless only" if kind.careless else "with nothing"
        totals[sort, "runs"] += len(runs)
        totals[sort, "right"] += len(runs) - wrong.total()
        totals[sort, "unclear"] += sum(entry["outcome"] == "unclear" for entry in runs)
    print_table(["Kind", "Truth", "Right", "Otherwise"], rows)
    print(dict(totals))


def _describe(entry):
    parts = [f"{style} by {finding}" for style, finding in entry["styles"].items()]
    parts += [f"{entry['careless']:.0%} careless"] if (entry["careless"] or 0) > _CARELESS else []
    return ", ".join(parts + ["unclear"] * (entry["outcome"] == "unclear")) or "nothing"


def designed():
    _study(kinds.trials.KINDS)


def papers():
    _study(kinds.papers.KINDS)


def other_forms():
    _study(kinds.other_forms.KINDS)


def more_forms():
    _study(kinds.more_forms.KINDS)


def unseen():
    _study(kinds.unseen.KINDS)


if __name__ == "__main__":
    run_parts(designed, papers, other_forms, more_forms, unseen)
