"""How often the checks of fit, and the comparison of scales, are right: python -m benchmarks.checks"""

import io
from collections import Counter
from dataclasses import replace

from benchmarks.studies import print_table, run_study

# The model that simulates, and one that lacks its style.
PAIRS = {
    "gpcm-extreme": "gpcm",
    "gpcm-midpoint": "gpcm",
    "extreme-mixture": "ordinal-tree",
    "crm-t": "crm",
}
# The part of the respondents whose second scale is someone else's. At equal shares half of them change class.
SWAPPED = {"everyone keeps their class": 0.0, "a quarter change class": 0.5}


def run(cell, seed):
    import numpy as np
    import pandas as pd

    from stylemix.analysis.examples import simulate_survey
    from tests.checks.fits import analysed

    if cell in PAIRS:
        survey = simulate_survey(cell, 1000, 12, missing=0.05, seed=seed)
        result = analysed(survey, models=[cell, PAIRS[cell]]).result
        return {key: all(check.passed for check in model.fit) for key, model in result.models.items()}
    survey = simulate_survey("extreme-mixture", 1000, 24, 2, seed=seed)
    table, second = pd.read_csv(io.BytesIO(survey.csv)), survey.spec.scales["b"]
    moved = table.index < SWAPPED[cell] * len(table)
    table.loc[moved, second] = np.roll(table.loc[moved, second], 1, axis=0)
    survey = replace(survey, csv=table.to_csv(index=False).encode())
    found = analysed(survey, models=["extreme-mixture"], follow_ups=["by_scale"]).result.by_scale
    return {"finding": found.text.split(".")[0], "pairs": [pair.model_dump() for pair in found.pairs]}


def main():
    runs = run_study("checks", [*PAIRS, *SWAPPED], run, 10)
    print_table(
        ["True model", "Runs", "It passes", "Wrong model", "It passes"],
        [
            [true, len(each), sum(r[true] for r in each), PAIRS[true], sum(r[PAIRS[true]] for r in each)]
            for true, each in runs.items()
            if true in PAIRS
        ],
    )
    rows = []
    for cell in (cell for cell in runs if cell in SWAPPED):
        pairs, truth = [pair for r in runs[cell] for pair in r["pairs"]], 1 - SWAPPED[cell] / 2
        means = (f"{sum(pair[name] for pair in pairs) / len(pairs):.2f}" for name in ("same", "kept"))
        covered = sum(pair["lower"] <= truth <= pair["upper"] for pair in pairs)
        rows.append(
            [cell, *means, f"{covered} of {len(pairs)}", dict(Counter(r["finding"] for r in runs[cell]))]
        )
    print_table(["Truth", "Assigned alike", "Corrected", "Interval covers", "Findings"], rows)


if __name__ == "__main__":
    main()
