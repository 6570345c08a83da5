"""The hardest condition of Tijmstra et al. (2018), with the default priors: is a small class kept?

python -m benchmarks.tijmstra [--runs 20] [--processes 2]
"""

import io

from benchmarks.studies import analyse, print_table, run_study  # isort: skip
import numpy as np
import pandas as pd

from stylemix.analysis.examples import simulate_survey

EMPTY = 0.03


def run(cell, seed):
    survey = simulate_survey("midpoint-mixture", 500, 20, shares=[1 - float(cell), float(cell)], seed=seed)
    result, files = analyse(survey.csv, survey.spec, models=["midpoint-mixture"])
    model, scores = (
        result.models["midpoint-mixture"],
        pd.read_csv(io.BytesIO(files["midpoint-mixture/respondents.csv"])),
    )
    accuracy = (scores["class"] == survey.truth["class"]).mean()
    return {
        "share": model.classes["midpoint"].share,
        "accuracy": accuracy,
        "converged": model.diagnostics.converged,
    }


if __name__ == "__main__":
    rows = []
    for cell, runs in run_study("tijmstra", ["0.25", "0"], run, runs=20).items():
        shares, accuracy, converged = (
            np.array([entry[key] for entry in runs]) for key in ("share", "accuracy", "converged")
        )
        spread = f"{shares.mean():.3f} ({shares.min():.3f} to {shares.max():.3f})"
        rows.append(
            [cell, len(runs), spread, (shares < EMPTY).sum(), f"{accuracy.mean():.3f}", converged.sum()]
        )
    print_table(["True share", "Runs", "Estimated share", "Below .03", "Accuracy", "Converged"], rows)
