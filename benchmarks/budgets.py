"""From request to result on a warm laptop server, by REST.

python -m benchmarks.budgets [small] [ecr] [large]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.studies import SHARED, print_table  # isort: skip
from benchmarks.codebooks import CODEBOOKS
from stylemix.analysis.examples import simulate_survey
from tests.serving import STYLEMIX, serve

ECR = "likert/ecr_5pt_1000.csv"


def simulated(model, respondents, items, scales=1, **choices):
    survey = simulate_survey(model, respondents, items, scales, seed=77)
    return survey.csv, survey.spec.model_dump(mode="json") | choices


CASES = {
    "small": ("1,000 × 15, default", lambda: simulated("extreme-mixture", 1000, 15)),
    "ecr": ("ECR, 1,000 × 36, default", lambda: ((SHARED / "data" / ECR).read_bytes(), CODEBOOKS[ECR])),
    "large": (
        "100,000 × 36, `midpoint-mixture`",
        lambda: simulated("midpoint-mixture", 100_000, 36, 2, models=["midpoint-mixture"]),
    ),
}


def timed(server, csv, spec):
    """Seconds to the first verdict and to the end, the slowest results page, and a process's peak memory."""
    client = server.client
    dataset = client.post("/api/v1/datasets", files={"file": ("survey.csv", csv)}).json()
    started, first, memory = time.perf_counter(), None, 0
    analysis = client.post("/api/v1/analyses", json={"dataset_id": dataset["id"], "spec": spec}).json()["id"]
    while client.get(f"/api/v1/analyses/{analysis}").json()["state"] in ("queued", "running"):
        if first is None and client.get(f"/api/v1/analyses/{analysis}/files/result.json").is_success:
            first = time.perf_counter() - started
        memory = max(memory, *(child.memory_info().rss for child in server.process.children()))
        time.sleep(0.25)
    whole = time.perf_counter() - started
    models = client.get(f"/api/v1/analyses/{analysis}/result").json()["models"].values()
    tabs = "", "/comparison", "/items", "/respondents"
    page = max(
        client.get(f"/analyses/{analysis}{tab}").raise_for_status().elapsed.total_seconds() for tab in tabs
    )
    converged = f"{sum(model['diagnostics']['converged'] for model in models)} of {len(models)}"
    return f"{first or whole:.1f}", f"{whole:.0f}", converged, f"{1000 * page:.0f}", f"{memory / 1e9:.1f}"


def main():
    started = time.perf_counter()
    subprocess.run([STYLEMIX, "--help"], capture_output=True, check=True)
    print(f"`stylemix --help` takes {time.perf_counter() - started:.2f} s.\n")
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder), slots=2) as server:
        timed(server, *simulated("gpcm", 200, 5, method="ml"))
        rows = [[CASES[name][0], *timed(server, *CASES[name][1]())] for name in sys.argv[1:] or CASES]
    print_table(["Analysis", "First verdict, s", "All done, s", "Converged", "Slowest page, ms", "GB"], rows)


if __name__ == "__main__":
    main()
