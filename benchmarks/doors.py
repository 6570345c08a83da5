"""Seconds for every feature but the fitting, by browser, REST, command line and Python, all on one laptop.

python -m benchmarks.doors [--cpu]

For a busy machine, --cpu gives the CPU time of the server, Chromium and the commands instead.
"""

import io
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.studies import print_table  # isort: skip
import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

import stylemix
from stylemix.analysis.examples import simulate_survey
from stylemix.reports.contents import PAGES
from stylemix.reports.formats.downloads import DOCUMENTS
from tests.browser.actions import confirm_codebook
from tests.serving import ended, run, serve

MODEL = "extreme-mixture"
# The first is not reported: it has the server import its libraries.
SIZES = [(200, 6), (700, 14), (50_000, 30)]
DOORS = ["Browser", "REST", "Command", "Python"]


def cpu_time():
    total = 0
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def seconds(action, clock=cpu_time if "--cpu" in sys.argv else time.perf_counter):
    started = clock()
    action()
    return f"{clock() - started:.2f}"


def analysed(client, file, respondents, items):
    """Writes a survey to `file`, and gives its answers and the address of an analysis of it."""
    survey = simulate_survey(MODEL, respondents, items, missing=0.02, seed=77)
    answers = pd.read_csv(io.BytesIO(survey.csv), dtype="Int64")
    answers["region"] = np.random.default_rng(77).choice(["north", "south", "west"], respondents)
    answers.to_csv(file, index=False)
    dataset = client.post("/api/v1/datasets", files={"file": file.read_bytes()}).raise_for_status().json()
    spec = survey.spec.model_dump() | {"models": [MODEL], "sample": False, "covariates": ["region"]}
    analysis = client.post("/api/v1/analyses", json={"dataset_id": dataset["id"], "spec": spec}).json()
    assert ended(client, analysis["id"])["state"] == "done"
    return answers, f"/analyses/{analysis['id']}"


def measure(client, page, folder, respondents, items):
    """Yields a feature, a door and the seconds."""
    file, model = folder / "survey.csv", folder / "model.json"
    answers, analysis = analysed(client, file, respondents, items)

    def rest(method, route, **request):
        return client.request(method, f"/api/v1{route}", **request).raise_for_status()

    def command(*arguments):
        run(folder, *arguments).check_returncode()

    def upload():
        page.set_input_files(".drop input", file)
        page.wait_for_selector("#checks[aria-busy=false] .good")

    def follow(link):
        with page.expect_event("load"):
            page.click(link)
        assert page.evaluate("performance.getEntriesByType('navigation')[0].responseStatus") == 200
        page.wait_for_function("() => !document.querySelector('figure:not([data-drawn])')")

    def download(name):
        with page.expect_download() as started:
            page.click(f"a:text-is('{name}')")
        started.value.path()

    def score():
        page.set_input_files("#score input", file)
        page.click("#score button")
        page.wait_for_selector("#scored a")

    page.goto("/")
    feature = "Upload and proposal"
    yield feature, "Browser", seconds(upload)
    yield feature, "REST", seconds(lambda: rest("POST", "/datasets", files={"file": file.read_bytes()}))
    yield feature, "Command", seconds(lambda: command("inspect", file))
    yield feature, "Python", seconds(lambda: stylemix.inspect(file, quiet=True))
    yield "Models page", "Browser", seconds(partial(confirm_codebook, page))

    page.goto(f"{analysis}/downloads")
    painted = []
    for tab in [*PAGES, "respondents"]:
        yield f"{tab.capitalize()} tab", "Browser", seconds(partial(follow, f".tabs a[href*='/{tab}?']"))
        paint = "() => performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
        painted.append(page.wait_for_function(paint).json_value())
    yield "The slowest tab, until its text shows", "Browser", f"{max(painted) / 1000:.2f}"
    yield "Sorting the respondents", "Browser", seconds(partial(follow, "th a"))
    yield "One respondent", "Browser", seconds(partial(follow, "td a"))
    yield "Quality tab", "Browser", seconds(partial(follow, ".tabs a[href*='/quality?']"))
    feature = "Setting the cut-off"
    yield feature, "Browser", seconds(partial(follow, "text=Set the cut-off"))
    yield feature, "REST", seconds(lambda: rest("PATCH", f"{analysis}/decisions", json={"cutoff": 0.8}))
    for name in "flagged.csv", "cleaned-data.csv", "cleaned-data.sav":
        yield f"`{name}`", "REST", seconds(partial(rest, "GET", f"{analysis}/{name}"))
    yield "Downloads tab", "Browser", seconds(partial(follow, ".tabs a:text('Downloads')"))

    stored = ["result.json", f"{MODEL}/respondents.csv", f"{MODEL}/plausible-values.csv"]
    for path in [*DOCUMENTS, *stored]:
        name = Path(path).name
        yield f"`{name}`", "Browser", seconds(partial(download, name))
        yield f"`{name}`", "REST", seconds(partial(rest, "GET", f"{analysis}/files/{path}"))
    for name in "scored-data.csv", "scored-data.xlsx", "scored-data.sav", "scored-data.dta":
        yield f"`{name}`", "Browser", seconds(partial(download, name))

    model.write_bytes(rest("GET", f"{analysis}/files/{MODEL}/model.json").content)
    rows, route = answers.to_dict("records"), f"{analysis}/models/{MODEL}/score"
    feature = "Scoring everyone"
    yield feature, "Browser", seconds(score)
    yield feature, "REST", seconds(lambda: rest("POST", route, json={"responses": rows}))
    yield feature, "Command", seconds(lambda: command("score", model, file))
    yield "Scoring one", "REST", seconds(lambda: rest("POST", f"{route}-one", json=rows[0]))

    fitted = stylemix.fit(answers, rest("GET", analysis).json()["spec"], quiet=True)
    yield feature, "Python", seconds(lambda: fitted.score(answers, quiet=True))
    yield "Every figure", "Python", seconds(lambda: fitted.figures)
    yield "Saving all files", "Python", seconds(lambda: fitted.save(folder / str(respondents)))


def main():
    table = {}
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as server, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=server.url)
        page.set_default_timeout(120_000)
        page.goto(server.launch_url)
        for size in SIZES:
            for feature, door, taken in measure(server.client, page, Path(folder), *size):
                table.setdefault(feature, {})[size, door] = taken
    columns = [(size, door) for size in SIZES[1:] for door in DOORS]
    print_table(
        ["Seconds", *(f"{door}, {rows:,} × {items}" for (rows, items), door in columns)],
        [[feature, *(cells.get(column, "") for column in columns)] for feature, cells in table.items()],
    )


if __name__ == "__main__":
    main()
