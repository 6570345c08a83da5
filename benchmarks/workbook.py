"""What is saved by writing a workbook's rows with Arrow, on a sheet of five scales and three styles.

python -m benchmarks.workbook
"""

import time

from benchmarks.studies import print_table  # isort: skip
import numpy as np
import pandas as pd

from stylemix.reports.formats.spreadsheets import spreadsheet


def cpu_seconds(sheets, rows):
    started = time.process_time()
    spreadsheet(sheets, "Respondents", rows)
    return f"{time.process_time() - started:.1f}"


if __name__ == "__main__":
    scores = pd.DataFrame(np.random.default_rng(77).normal(size=(50_000, 28)).round(6)).add_prefix("score_")
    times = cpu_seconds({}, scores), cpu_seconds({"Plain": scores.to_numpy().tolist()}, scores.head(0))
    print_table(["Cells", "Rows by Arrow, CPU s", "By XlsxWriter"], [["50,000 × 28", *times]])
