"""Effective draws per CPU second, beside the fastest peer, and agreement with JAGS.

python -m benchmarks.peers [speed] [seeds] [jags]

The peers are in ../shared/peers. `jags` needs Debian's jags and r-cran-rjags.
"""

import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.studies import SHARED, analyse, print_table  # isort: skip
import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

PEERS = SHARED / "peers"
EXTREME, MIDPOINT = PEERS / "extreme_1000x15.csv", PEERS / "midpoint_1000x40.csv"


def fit(path, key, seed):
    result, files = analyse(path.read_bytes(), {"reversed": []}, models=[key], priors="paper", seed=seed)
    draws = xr.open_datatree(io.BytesIO(files[f"{key}/posterior.nc"]), engine="h5netcdf").posterior
    return result.models[key], draws


def least_ess(draws):
    """Bulk or tail, over slopes, intercepts and shares."""
    values = np.moveaxis(
        np.concatenate([draws[name] for name in ("slope", "intercept", "share")], axis=-1), -1, 0
    )
    return min(array_stats.ess(values).min(), array_stats.ess(values, method="tail", prob=(0.05, 0.95)).min())


def speed():
    command = [sys.executable, PEERS / "ers_pymc.py", EXTREME, "grid"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    seconds = float(re.search(r"sampling (\d+) CPU s", printed)[1])
    # Chains that stuck in the wrong mode count in the peer's favour: each chain's own ESS is summed.
    by_chain = (
        np.array(re.findall(r"chain \d least bulk ESS (\d+) tail (\d+)", printed), float).sum(axis=0).min()
    )
    ess = max(
        by_chain, min(map(float, re.search(r"pooled least bulk ESS (\d+) tail (\d+)", printed).groups()))
    )
    peer = ess / seconds
    rows = [
        ["extreme", "PyMC and nutpie, traits on a grid", f"{ess:.0f}", f"{seconds:.0f}", f"{peer:.1f}", 1]
    ]
    for name, path in (("extreme", EXTREME), ("midpoint", MIDPOINT)):
        fits = [fit(path, f"{name}-mixture", seed) for seed in (1, 2, 3)]
        ess, seconds = np.mean([(least_ess(draws), model.cpu_seconds) for model, draws in fits], axis=0)
        times = f"{ess / seconds / peer:.1f}" if name == "extreme" else ""
        rows.append(
            [name, "Stylemix, mean of 3 seeds", f"{ess:.0f}", f"{seconds:.1f}", f"{ess / seconds:.0f}", times]
        )
    print_table(["Data", "Program", "Least ESS", "CPU s", "Per second", "Times the peer"], rows)


def seeds():
    models = [fit(EXTREME, "extreme-mixture", seed)[0] for seed in range(1, 11)]
    shares = [model.classes["extreme"].share for model in models]
    converged = sum(model.diagnostics.converged for model in models)
    print(f"Ten seeds: the extreme share is {min(shares):.4f} to {max(shares):.4f}; {converged} converged.\n")


def jags():
    """The peer's own script, watching the deviance."""
    script = (PEERS / "ers_jags.R").read_text()
    script = script.replace("library(rjags))", 'library(rjags)); load.module("dic", quiet = TRUE)')
    script = script.replace('c("a", "b", "share")', 'c("share", "deviance")')
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "peer.R").write_text(script)
        subprocess.run(["Rscript", "peer.R", EXTREME, "300", "1200", "draws.csv"], cwd=folder, check=True)
        theirs = np.genfromtxt(Path(folder) / "draws.csv", delimiter=",", names=True)
    ours, _ = fit(EXTREME, "extreme-mixture", 1)
    deviance = theirs["deviance"]
    error = float(array_stats.mcse(deviance[None]))
    rows = [
        [
            "JAGS",
            f"{deviance.mean():.1f} ± {error:.1f}",
            f"{deviance.var() / 2:.0f}",
            f"{theirs['share'].mean():.3f}",
        ],
        [
            "Stylemix",
            f"{ours.dic.conditional_mean_deviance:.1f}",
            f"{ours.dic.conditional_variance_penalty:.0f}",
            f"{ours.classes['extreme'].share:.3f}",
        ],
    ]
    print_table(["Program", "Mean conditional deviance", "Half its variance", "Extreme share"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "seeds"]:
        {"speed": speed, "seeds": seeds, "jags": jags}[part]()
