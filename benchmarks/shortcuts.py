"""What the two pieces of code that exist only for speed save: the second sampler, and the workbook's rows.

python -m benchmarks.shortcuts [importance] [workbook]
"""

import time
from unittest.mock import patch

from benchmarks.studies import fit_named, print_table, run_parts  # isort: skip
import numpy as np
import pandas as pd

from stylemix.analysis.examples import simulate_survey
from stylemix.analysis.run import warm_up
from stylemix.engine.estimation import sampling
from stylemix.reports.formats.spreadsheets import spreadsheet

MIXTURE = "midpoint-mixture"


def cpu_seconds(action, *arguments, **options):
    started = time.process_time()
    action(*arguments, **options)
    return f"{time.process_time() - started:.1f}"


def importance():
    """A named mixture's search, draws, scores and criteria."""
    warm_up()
    rows = []
    for respondents in (10_000, 100_000):
        survey = simulate_survey(MIXTURE, respondents, 20, 2, seed=77)
        usual = cpu_seconds(fit_named, survey.csv, survey.spec, models=[MIXTURE])
        with patch.object(sampling, "_MANY_RESPONDENTS", np.inf):
            plain = cpu_seconds(fit_named, survey.csv, survey.spec, models=[MIXTURE])
        rows.append([f"{respondents:,} × 20", usual, plain])
    print_table(["Survey", "With importance Markov chains, CPU s", "By HMC alone"], rows)


def workbook():
    """The sheet of respondents, for five scales and three styles."""
    scores = pd.DataFrame(np.random.default_rng(77).normal(size=(50_000, 28)).round(6)).add_prefix("score_")
    spliced = cpu_seconds(spreadsheet, {}, "Respondents", scores)
    plain = cpu_seconds(spreadsheet, {"Plain": scores.to_numpy().tolist()}, "Respondents", scores.head(0))
    print_table(["Cells", "Rows by Arrow, CPU s", "By XlsxWriter"], [["50,000 × 28", spliced, plain]])


if __name__ == "__main__":
    run_parts(importance, workbook)
