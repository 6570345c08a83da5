"""Twenty users submit 100 analyses to two workers and browse meanwhile. Also times a cancel.

    .venv/bin/python -m benchmarks.lab_load

Starts its own Postgres, Redis, workers and web process on loopback.
"""

import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from stylemix.analysis.examples import simulate_survey
from tests.lab import Lab, run_lab
from tests.serving import wait_for
from tests.sites import analyse, upload

USERS, ANALYSES_EACH, DEADLINE_SECONDS = 20, 5, 900
MODELS = ["gpcm", "midpoint-tree", "midpoint-mixture"]


def survey(respondents: int, seed: int) -> bytes:
    return simulate_survey("midpoint-mixture", respondents=respondents, items=10, categories=5, seed=seed).csv


def session(browser, dataset: str, seed: int, seconds: dict[str, list[float]]) -> list[str]:
    """Submit, then open a page about every two seconds until all have ended. Gives their states."""
    draw, deadline = random.Random(seed), time.monotonic() + DEADLINE_SECONDS
    ids = [analyse(browser, dataset, models=MODELS, seed=number) for number in range(ANALYSES_EACH)]
    while True:
        time.sleep(draw.uniform(1, 3))
        states = {item["id"]: item["state"] for item in browser.get("/api/v1/analyses").json()["items"]}
        if time.monotonic() > deadline or not {"queued", "running"} & set(states.values()):
            return [states.get(analysis, "lost") for analysis in ids]
        analysis = draw.choice(ids)
        pages = {
            "home": "/",
            "list of analyses": "/analyses",
            "codebook": f"/datasets/{dataset}",
            "results" if states[analysis] == "done" else "progress": f"/analyses/{analysis}",
        }
        kind = draw.choice(list(pages))
        started = time.perf_counter()
        browser.get(pages[kind], headers={"Accept": "text/html"}, follow_redirects=True).raise_for_status()
        seconds[kind].append(time.perf_counter() - started)


def time_cancel(lab: Lab) -> float:
    """From the request until no fit process of the analysis is left."""
    fits = [
        child
        for worker in lab.workers
        for child in worker.process.children(recursive=True)
        if "stylemix.jobs.fit_main" in child.cmdline()
    ]
    analysis = analyse(lab.client, upload(lab.client, survey(50_000, 0))["id"], models=MODELS, method="bayes")
    time.sleep(5)
    busy = [fit for fit in fits if fit.cpu_percent(0.5) > 10]
    assert busy, "no fit is running"
    started = time.perf_counter()
    lab.client.post(f"/api/v1/analyses/{analysis}/cancel").raise_for_status()
    _, alive = psutil.wait_procs(busy, timeout=30)
    assert not alive, "a fit outlived its cancel"
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, run_lab(Path(folder), workers=2, cores=1) as lab:
        browsers = [lab.new_user(f"user{number}@example.org") for number in range(USERS)]
        datasets = [upload(browser, survey(500, seed))["id"] for seed, browser in enumerate(browsers)]
        wait_for(lambda: lab.admin.get("/admin").text.count("Idle") == 2)
        seconds: dict[str, list[float]] = defaultdict(list)
        started = time.perf_counter()
        with ThreadPoolExecutor(USERS) as pool:
            sessions = pool.map(session, browsers, datasets, range(USERS), [seconds] * USERS)
            states = Counter(state for each in sessions for state in each)
        print(f"Analyses after {time.perf_counter() - started:.0f} s: {dict(states)}\n")
        print("| Page | Requests | Median (ms) | 95th percentile (ms) |\n|---|---|---|---|")
        for kind, times in [
            *sorted(seconds.items()),
            ("all", [t for each in seconds.values() for t in each]),
        ]:
            median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"| {kind} | {len(times)} | {1000 * median:.0f} | {1000 * high:.0f} |")
        print(f"\nCancel ended the running fits in {time_cancel(lab):.2f} s.")


if __name__ == "__main__":
    main()
