"""Kim & Bolt's (2021) simulation: the choice by DIC, shares, hit rates and coverage, with their priors.

python -m benchmarks.kim_bolt [--runs 5] [--processes 2]
"""

import io

from benchmarks.studies import analyse, print_table, run_study  # isort: skip
import numpy as np
import pandas as pd

from stylemix.analysis.examples import simulate_survey

MODELS = ["extreme-mixture", "extreme-tree", "ordinal-tree"]
SHARES = {"1.0": "extreme-tree", "0.7": MODELS[0], "0.5": MODELS[0], "0.3": MODELS[0], "0.0": "ordinal-tree"}


def run(cell, seed):
    survey = simulate_survey("extreme-mixture", 1000, 15, shares=[1 - float(cell), float(cell)], seed=seed)
    result, files = analyse(survey.csv, survey.spec, models=MODELS, priors="paper")
    scores, truth = pd.read_csv(io.BytesIO(files["extreme-mixture/respondents.csv"])), survey.truth
    return {
        "dic": {key: model.dic.conditional_variance for key, model in result.models.items()},
        "plug_in": {key: model.dic.conditional for key, model in result.models.items()},
        "share": result.models["extreme-mixture"].classes["extreme"].share,
        "true_share": (truth["class"] == "extreme").mean(),
        "hits": (scores["class"] == truth["class"]).mean(),
        "coverage": [
            (abs(scores[t] - truth[t]) < 1.96 * scores[f"{t}_se"]).mean() for t in ("a", "extremity")
        ],
    }


def main():
    rows = []
    for cell, runs in run_study("kim_bolt", SHARES, run, runs=5).items():
        chosen = [
            sum(min(MODELS, key=e[kind].get) == SHARES[cell] for e in runs) for kind in ("dic", "plug_in")
        ]
        errors = np.array([entry["share"] - entry["true_share"] for entry in runs])
        rows.append(
            [
                cell,
                *(f"{right} of {len(runs)}" for right in chosen),
                f"{errors.mean():+.3f}",
                f"{np.sqrt(np.mean(errors**2)):.3f}",
                f"{np.mean([entry['hits'] for entry in runs]):.1%}",
                *(f"{each:.3f}" for each in np.mean([entry["coverage"] for entry in runs], axis=0)),
            ]
        )
    header = [
        "Extreme share",
        "Right by half-variance DIC",
        "By plug-in DIC",
        "Share bias",
        "RMSE",
        "Hit rate",
    ]
    print_table([*header, "Trait coverage", "Style coverage"], rows)


if __name__ == "__main__":
    main()
