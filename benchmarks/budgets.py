"""From request to result on a warm laptop server, by REST.

python -m benchmarks.budgets [released] [large] [growth] [million] [workers] [start]

`released` needs the `stylemix` command of version 0.1.0, in an environment of its own, as STYLEMIX_RELEASED.
"""

import io
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.studies import SHARED, print_table, run_parts  # isort: skip
import pandas as pd
import psutil

from benchmarks.codebooks import CODEBOOKS
from benchmarks.replay import Replay
from stylemix.analysis.examples import simulate_survey
from tests.serving import STYLEMIX, Process, serve, wait_for

ECR = "likert/ecr_5pt_1000.csv"
BIG_FIVE = "likert/big5_5pt.csv"
MIXTURE, STYLES = "midpoint-mixture", "graded-styles"
SUMMARY_DONE = "Writing the summary", "done"


def simulated(model, respondents, items, scales=1, **choices):
    survey = simulate_survey(model, respondents, items, scales, seed=77)
    return survey.csv, survey.spec.model_dump(mode="json") | choices


def public(name):
    return (SHARED / "data" / name).read_bytes(), CODEBOOKS[name]


@contextmanager
def warm_server(program=STYLEMIX, slots=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), program=program, slots=slots or len(psutil.Process().cpu_affinity())) as server,
    ):
        timed(server, *simulated("gpcm", 200, 5, method="ml"))
        yield server


def timed(server, csv, spec):
    """Seconds to the first verdict, the whole summary and the end; the slowest page; the peak memory."""
    client = server.client
    dataset = client.post("/api/v1/datasets", files={"file": ("survey.csv", csv)}).json()
    started, first, summary, memory = time.perf_counter(), None, None, 0
    analysis = client.post("/api/v1/analyses", json={"dataset_id": dataset["id"], "spec": spec}).json()["id"]
    while (status := client.get(f"/api/v1/analyses/{analysis}").json())["state"] in ("queued", "running"):
        if first is None and client.get(f"/api/v1/analyses/{analysis}/files/result.json").is_success:
            first = time.perf_counter() - started
        if summary is None and any(
            (step["label"], step["state"]) == SUMMARY_DONE for step in status["steps"]
        ):
            summary = time.perf_counter() - started
        memory = max(memory, memory_of(server.process))
        time.sleep(0.25)
    whole = time.perf_counter() - started
    models = client.get(f"/api/v1/analyses/{analysis}/result").json()["models"].values()
    tabs = "", "/comparison", "/items", "/respondents"
    page = max(
        client.get(f"/analyses/{analysis}{tab}").raise_for_status().elapsed.total_seconds() for tab in tabs
    )
    converged = f"{sum(model['diagnostics']['converged'] for model in models)} of {len(models)}"
    seconds = (f"{each or whole:.1f}" for each in (first, summary, whole))
    return *seconds, converged, f"{1000 * page:.0f}", f"{memory / 1e9:.1f}"


def print_timed(cases, program=STYLEMIX):
    with warm_server(program) as server:
        rows = [[name, *timed(server, *survey)] for name, survey in cases.items()]
    times = "First verdict, s", "Summary, s", "All done, s"
    print_table(["Analysis", *times, "Converged", "Slowest page, ms", "GB"], rows)


def by_command(csv, spec, program=STYLEMIX):
    """Seconds from a cold process to the reports, and the peak memory of all its processes."""
    with tempfile.TemporaryDirectory() as name:
        folder, memory = Path(name), 0
        (file := folder / "survey.csv").write_bytes(csv)
        (given := folder / "spec.json").write_text(json.dumps(spec))
        started = time.perf_counter()
        with Process(
            folder, "fit", file, "--spec", given, "--out", folder / "out", program=program
        ) as command:
            while command.process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    memory = max(memory, memory_of(command.process))
                time.sleep(0.1)
        assert command.process.returncode == 0, command.log.read_text()
        return f"{time.perf_counter() - started:.1f}", f"{memory / 1e9:.1f}"


def memory_of(process):
    return sum(each.memory_info().rss for each in (process, *process.children()))


def released():
    """Default analyses by this version, each beside the same by version 0.1.0."""
    programs = {"this version": STYLEMIX, "0.1.0": os.environ["STYLEMIX_RELEASED"]}
    countries = (SHARED / "data/designs/big5_countries.csv").read_bytes()
    cases = {
        "ECR, 1,000 × 36": public(ECR),
        "Big Five, 13,999 × 50": public(BIG_FIVE),
        "Big Five by country, 5,440 × 50": (countries, CODEBOOKS[BIG_FIVE] | {"covariates": ["country"]}),
    }
    for name, survey in cases.items():
        for version, program in programs.items():
            print_timed({f"{name}, by {version}": survey}, program)
    small = simulated("extreme-mixture", 500, 12)
    rows = [[version, *by_command(*small, program)] for version, program in programs.items()]
    print_table(["`stylemix fit` on 500 × 12", "Seconds", "GB"], rows)


def large():
    print_timed({"100,000 × 50": simulated(STYLES, 100_000, 50, 5, models=None)})


def growth():
    """A default analysis, and then with ten times the respondents, the items and the groups."""

    def in_groups(respondents, items, groups):
        csv, spec = simulated(STYLES, respondents, items, 2, models=None, covariates=["site"])
        sites = pd.Series([f"site {row % groups}" for row in range(respondents)], name="site")
        return pd.read_csv(io.BytesIO(csv)).join(sites).to_csv(index=False).encode(), spec

    sizes = (1500, 10, 3), (15_000, 10, 3), (1500, 100, 3), (1500, 10, 30)
    print_timed({"{:,} × {} in {} groups".format(*size): in_groups(*size) for size in sizes})


def million():
    print_timed({"1,000,000 × 36, `ml`": simulated(MIXTURE, 1_000_000, 36, 2, models=[MIXTURE], method="ml")})


def workers():
    """ECR's default analysis by REST, and as it would run if each worker had a core of its own."""
    rows, process = [], psutil.Process()
    usable = process.cpu_affinity()
    for count, cores in ((1, 1), (4, 2)):
        process.cpu_affinity(usable[:cores])
        with warm_server(slots=count) as server:
            rows.append([count, cores, timed(server, *public(ECR))[2]])
    process.cpu_affinity(usable)
    print_table(["Workers", "Cores", "All done, s"], rows)
    replay = Replay(*public(ECR))
    rows = [[count, f"{replay.seconds_with(count):.1f}"] for count in (1, 2, 4, 100)]
    print_table(["Workers of one thread", "From the steps' times, s"], rows)


def start():
    started = time.perf_counter()
    subprocess.run([STYLEMIX, "--help"], capture_output=True, check=True)
    print(f"`stylemix --help` takes {time.perf_counter() - started:.2f} s.")
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder), XDG_CACHE_HOME=folder) as server:
        wait_for(lambda: "Preparing the fitting code" in server.client.get("/").text)
        print(f"On a first start the page is up, and says so, after {time.perf_counter() - started:.1f} s.")
        wait_for(lambda: "Preparing the fitting code" not in server.client.get("/").text)
        print(f"The code is ready after {time.perf_counter() - started:.0f} s.\n")


if __name__ == "__main__":
    run_parts(released, large, growth, million, workers, start)
