"""How often the default screen says `groups`, with and without groups in the data.

python -m benchmarks.verdict [--runs 9] [--processes 2]
"""

from collections import Counter
from functools import partial

import numpy as np

from benchmarks.studies import analyse, print_table, run_study  # isort: skip
from benchmarks import generators

CARELESS = "10% random responders"
ONE_CLASS = {
    "Plain GPCM": partial(generators.from_catalogue, model="gpcm"),
    "Skewed trait": partial(generators.graded, skew=True),
    "Continuous extreme style": partial(generators.graded, extreme=0.6),
    "Continuous midpoint style": partial(generators.graded, middle=0.7),
    "Both styles, by thresholds": partial(generators.graded, extreme=0.6, middle=0.7),
    "Both styles, by logits": generators.nominal_with_both_styles,
    "Two scales entered as one": partial(generators.graded, topics=2),
    **{
        f"Sliders, {kind}": partial(generators.one_class_sliders, kind=kind)
        for kind in ("snapped", "clipped", "heavy tails", "skewed")
    },
    CARELESS: generators.with_random_responders,
}


def _kim_bolt(seed, share):
    return generators.from_catalogue(seed, "extreme-mixture", items=15, shares=[1 - share, share])


def _tijmstra(seed, share):
    design = {"items": 40, "scales": 1 + seed % 2, "shares": [1 - share, share], "correlation": 0}
    return generators.from_catalogue(seed, "midpoint-mixture", **design)


GROUPS = {
    **{f"Kim & Bolt, {p}": ("extreme-mixture", partial(_kim_bolt, share=p)) for p in (0.3, 0.5, 0.7)},
    **{f"Tijmstra et al., {p}": ("midpoint-mixture", partial(_tijmstra, share=p)) for p in (0.25, 0.5)},
    **{
        f"Zopluoglu, {p}": ("crm-mixture-2", partial(generators.zopluoglu, share=p)) for p in (0.5, 0.65, 0.8)
    },
}


def run(cell, seed):
    csv, spec, *_ = (ONE_CLASS.get(cell) or GROUPS[cell][1])(seed)
    result, _ = analyse(csv, spec, screen_only=True)
    verdict = result.verdict
    entry = {"outcome": verdict.outcome, "model": verdict.model, "careless": verdict.careless_share}
    return entry | {
        "text": verdict.paragraphs[1],
        "bic": {key: each.bic for key, each in result.models.items()},
    }


def main():
    rows = []
    for cell, runs in run_study("verdict", [*ONE_CLASS, *GROUPS], run, runs=9).items():
        outcomes = Counter(entry["outcome"] for entry in runs)
        remark = ", ".join(
            f"`{key}` {times}" for key, times in Counter(e["model"] for e in runs).most_common(2)
        )
        if cell in GROUPS:
            right = sum((entry["outcome"], entry["model"]) == ("groups", GROUPS[cell][0]) for entry in runs)
            remark = f"`groups` with `{GROUPS[cell][0]}` {right}"
        elif cell == CARELESS:
            remark = (
                f"careless share off by {np.max([abs((e['careless'] or 0) - 0.1) for e in runs]):.3f} at most"
            )
        rows.append([cell, *(outcomes[name] for name in ("groups", "degree", "none", "unclear")), remark])
    print_table(["Data", "groups", "degree", "none", "unclear", "The verdict's model"], rows)


if __name__ == "__main__":
    main()
