"""Run the peers. A sampler gives its CPU seconds, without compilation, and (chains, draws, parameters)."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.studies import SHARED  # isort: skip
import mirt
import numpy as np
import nutpie
import pandas as pd

PEERS = SHARED / "peers"


def _run(*command, folder=None):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def pymc(model, start):
    """The chains start near Stylemix's estimates, so the peer has no search to pay for. Also gives names."""
    compiled = nutpie.compile_pymc_model(model, initial_points=start, jitter_rvs=set())
    started = time.process_time()
    options = {"chains": 4, "cores": 1, "tune": 300, "draws": 700, "seed": 1, "progress_bar": False}
    # nutpie's low-rank adaptation is slower on all three models.
    draws = nutpie.sample(compiled, **options).posterior
    return time.process_time() - started, {name: draws[name].to_numpy() for name in start}


def pymc_with_traits(path):
    """Gives the least ESS, since the script prints no more. Chains in a wrong mode count in its favour."""
    printed = _run(sys.executable, PEERS / "ers_pymc.py", path, "sampled")
    *chains, pooled = np.array(re.findall(r"least bulk ESS (\d+) tail (\d+)", printed), float)
    return float(re.search(r"sampling (\d+) CPU s", printed)[1]), max(
        np.sum(chains, axis=0).min(), pooled.min()
    )


def stan(name, answers, draws):
    """One chain. CMDSTAN names CmdStan's folder."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(PEERS / f"{name}.stan", folder)
        flags = "STANCFLAGS=--O1", "STAN_NO_RANGE_CHECKS=true"
        _run("make", *flags, f"{folder}/{name}", folder=os.environ["CMDSTAN"])
        data = {"N": len(answers), "K": answers.shape[1], "Y": answers.tolist()}
        (Path(folder) / "data.json").write_text(json.dumps(data))
        before = os.times().children_user
        arguments = f"sample num_warmup=300 num_samples={draws} data file=data.json random seed=1 init=0.5"
        _run(f"./{name}", *arguments.split(), folder=folder)
        seconds, table = os.times().children_user - before, pd.read_csv(f"{folder}/output.csv", comment="#")
    return seconds, table.filter(regex=r"^([ab](_\w)?\.|share)").to_numpy()[None]


def jags(path):
    """The draws are a table, which also has the conditional deviance."""
    script = (PEERS / "ers_jags.R").read_text()
    script = script.replace("library(rjags))", 'library(rjags)); load.module("dic", quiet = TRUE)')
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "peer.R").write_text(script.replace('"share")', '"share", "deviance")'))
        # Debian's rjags belongs to Debian's R, and conda's mirt to conda's.
        printed = _run(
            os.environ.get("JAGS_RSCRIPT", "Rscript"),
            "peer.R",
            path,
            "300",
            "1200",
            "draws.csv",
            folder=folder,
        )
        return float(re.search(r"total CPU s (\S+)", printed)[1]), pd.read_csv(f"{folder}/draws.csv")


def r_mirt(script, path, *more):
    """The CPU seconds of one start, its log-likelihood, and the slopes if the script writes them."""
    with tempfile.NamedTemporaryFile() as slopes:
        printed = _run("Rscript", script, path, slopes.name, *more)
        figures = re.search(r"one start: (\S+) CPU s, log-likelihood (\S+)", printed).groups()
        return *map(float, figures), np.array(slopes.read().split(), float)


def r_mirt_styles(path):
    """The CPU seconds and the log-likelihood of three styles on the ECR answers."""
    printed = _run("Rscript", PEERS / "styles_mirt.R", path)
    return tuple(map(float, re.search(r"(\d+) CPU s, log-likelihood (\S+),", printed).groups()))


def python_mirt(key, answers):
    """The CPU seconds and the log-likelihood, by the quicker of its two kinds of EM."""
    model, runs = {"gpcm": "GPCM", "graded": "GRM"}[key], []
    for accelerate in ("none", "squarem"):
        started = time.process_time()
        fit = mirt.fit_mirt(
            answers - answers.min(), model, compute_standard_errors=False, accelerate=accelerate
        )
        runs.append((time.process_time() - started, fit.log_likelihood))
    return min(runs)
