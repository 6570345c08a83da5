"""Stylemix beside its peers, on the same data in one run: speed, and agreement.

python -m benchmarks.peers [sampling] [slow_samplers] [maximum_likelihood] [styles]

`slow_samplers` needs CmdStan and rjags, and the last two R's mirt: see docs/performance.md.
"""

import io
from functools import cache, partial
from itertools import product
from pathlib import Path

from benchmarks.studies import SHARED, fit_named, print_table, run_parts, run_steps  # isort: skip
import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from benchmarks import recovery
from benchmarks.codebooks import CODEBOOKS
from benchmarks.peers import programs, pymc_models
from benchmarks.peers.programs import PEERS

EXTREME, MIDPOINT = PEERS / "extreme_1000x15.csv", PEERS / "midpoint_1000x40.csv"
ECR = "likert/ecr_5pt_1000.csv"
MODELS = {
    "extreme-mixture": pymc_models.extreme_mixture,
    "midpoint-mixture": pymc_models.midpoint_mixture,
    "crm-mixture-2": pymc_models.slider_mixture,
}
SPEED = ["Model", "Program", "Least ESS", "CPU s", "Per second", "Stylemix is faster by"]
ML = ["Model", "Data", "mirt in", "mirt, s", "Stylemix, s (starts)", "Faster by"]
ML += ["mirt's log-likelihood", "Stylemix's", "Largest gap in slopes"]


@cache
def survey(key):
    """The file, its specification, and the answers."""
    if key == "crm-mixture-2":
        csv, spec, *_ = recovery.draw_survey(*recovery.slider_design(), 1000, 0.35, seed=1)
        return csv, spec, pd.read_csv(io.BytesIO(csv)).to_numpy()
    path = EXTREME if key == "extreme-mixture" else MIDPOINT
    return path.read_bytes(), {"reversed": []}, np.loadtxt(path, int, delimiter=",")


@cache
def fit(key, seed=11):
    """The model's result, and its draws under the names and in the shapes of `pymc_models`."""
    result, files = fit_named(*survey(key)[:2], models=[key], priors="paper", seed=seed)
    saved = xr.open_datatree(io.BytesIO(files[f"{key}/posterior.nc"]), engine="h5netcdf").posterior
    draws, items = {"share": saved["share"].to_numpy()[..., 1]}, survey(key)[2].shape[1]
    for kind in {"slope", "loading", "intercept", "residual_variance"}.intersection(saved):
        labels = pd.Series(saved[f"{kind}_of"].to_numpy()).str.split(" | ", regex=False)
        for node, columns in labels.groupby(labels.str[0] + " " + labels.str[2]).groups.items():
            values = saved[kind].to_numpy()[..., columns].astype(float)
            if kind == "residual_variance":
                draws[f"{node} noise"] = np.sqrt(values)
            elif node != "extreme side":
                has_steps = kind == "intercept" and "slope" in saved
                draws[f"{node} {kind}"] = (
                    values.reshape(*values.shape[:2], items, -1) if has_steps else values
                )
    return result.models[key], draws


def side_by_side(draws):
    return np.dstack([draws[name].reshape(*draws[name].shape[:2], -1) for name in sorted(draws)])


def least_ess(values):
    """Bulk or tail, of (chains, draws, parameters)."""
    values = np.moveaxis(values, -1, 0)
    return min(array_stats.ess(values).min(), array_stats.ess(values, method="tail", prob=(0.05, 0.95)).min())


@cache
def our_speed(key):
    """The mean least ESS and CPU seconds of five seeds."""
    fits = [fit(key, seed) for seed in range(11, 16)]
    return np.mean([(least_ess(side_by_side(draws)), model.cpu_seconds) for model, draws in fits], axis=0)


def speed_row(key, program, ess, seconds):
    ours, rate = np.divide(*our_speed(key)), ess / seconds
    return [f"`{key}`", program, f"{ess:.0f}", f"{seconds:.1f}", f"{rate:.3g}", f"{ours / rate:,.1f}"]


def sampling():
    speeds, agreement = [], []
    for key, build in MODELS.items():
        speeds.append(speed_row(key, "**Stylemix**", *our_speed(key)))
        start = {name: values.mean(axis=(0, 1)) for name, values in fit(key)[1].items()}
        seconds, draws = programs.pymc(build(survey(key)[2]), start)
        ours, theirs = side_by_side(fit(key)[1]), side_by_side(draws)
        speeds.append(speed_row(key, "PyMC, traits integrated", least_ess(theirs), seconds))
        gaps = (ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) / theirs.std(axis=(0, 1))
        ratios = ours.std(axis=(0, 1)) / theirs.std(axis=(0, 1))
        figures = np.sqrt(np.mean(gaps**2)), abs(gaps).max(), ratios.min(), ratios.max()
        agreement.append([f"`{key}`", gaps.size, *(f"{each:.2f}" for each in figures)])
    print_table(SPEED, speeds)
    print_table(
        ["Model", "Parameters", "Gap in means, SDs: RMS", "Largest", "Ratio of SDs: least", "Largest"],
        agreement,
    )


def slow_samplers():
    key, (jags_seconds, theirs) = "extreme-mixture", programs.jags(EXTREME)
    deviance = theirs.pop("deviance").to_numpy()
    rows = [speed_row(key, "JAGS", least_ess(theirs.to_numpy()[None]), jags_seconds)]
    rows.append(speed_row(key, "PyMC, traits sampled", *programs.pymc_with_traits(EXTREME)[::-1]))
    for each, name, size in ((key, "ers", 700), ("midpoint-mixture", "mid", 300)):
        seconds, draws = programs.stan(name, survey(each)[2], size)
        rows.append(speed_row(each, "Stan", least_ess(draws), seconds))
    print_table(SPEED, rows)

    model, draws = fit(key)
    nodes = (
        "ordinal side",
        "extreme low-extreme",
        "extreme high-extreme",
        "ordinal low-ordinal",
        "ordinal high-ordinal",
    )
    gaps = [
        (draws[f"{node} {kind}"].mean(axis=(0, 1)).ravel() - own.mean()) / own.std()
        for letter, kind in (("a", "slope"), ("b", "intercept"))
        for number, node in enumerate(nodes, 1)
        for own in [theirs.filter(like=f"{letter}[{number},")]
    ]
    typical, largest = np.sqrt(np.mean(np.square(gaps))), np.abs(gaps).max()
    print(f"Item means differ from JAGS's by {typical:.2f} SD (RMS), and {largest:.2f} at most.\n")
    error, dic = float(array_stats.mcse(deviance[None])), model.dic
    rows = [
        [
            "JAGS",
            f"{deviance.mean():.1f} ± {error:.1f}",
            f"{deviance.var() / 2:.0f}",
            f"{theirs['share'].mean():.3f}",
        ],
        [
            "Stylemix",
            f"{dic.conditional_mean_deviance:.1f}",
            f"{dic.conditional_variance_penalty:.0f}",
            f"{draws['share'].mean():.3f}",
        ],
    ]
    print_table(["Program", "Mean conditional deviance", "Half its variance", "Extreme share"], rows)


def by_ml(key, csv, spec):
    """The mean CPU seconds of five searches, without errors, and one's result and slopes."""
    spec = spec | {"models": [key], "method": "ml"}
    results = [
        run_steps(csv, spec | {"seed": seed}, _is_a_search)[0][f"search:{key}"] for seed in range(1, 6)
    ]
    result, files = fit_named(csv, spec)
    slopes = recovery.table_of(files, key, "items").query("parameter == 'slope'")["estimate"]
    return np.mean([each.summary["cpu_seconds"] for each in results]), result.models[key], slopes


def _is_a_search(step, finished):
    return step.kind == "search"


def ml_row(key, path, ours, program, seconds, log_likelihood, slopes=()):
    our_seconds, model, our_slopes = ours
    times = (
        f"{seconds:.2f}",
        f"{our_seconds:.3f} ({model.diagnostics.starts})",
        f"{seconds / our_seconds:.1f}",
    )
    gap = f"{abs(our_slopes - slopes).max():.4f}" if len(slopes) else ""
    return [
        f"`{key}`",
        path.stem,
        program,
        *times,
        f"{log_likelihood:.2f}",
        f"{model.log_likelihood:.2f}",
        gap,
    ]


def maximum_likelihood():
    script, key, spec = Path(__file__).with_name("mirt_one_class.R"), "extreme-mixture", {"reversed": []}
    theirs = programs.r_mirt(PEERS / "ers_mirt.R", EXTREME)
    rows = [ml_row(key, EXTREME, by_ml(key, EXTREME.read_bytes(), spec), "R", *theirs)]
    for key, path in product(("gpcm", "graded"), (EXTREME, MIDPOINT)):
        row = partial(ml_row, key, path, by_ml(key, path.read_bytes(), spec))
        rows.append(row("R", *programs.r_mirt(script, path, key)))
        rows.append(row("Python", *programs.python_mirt(key, np.loadtxt(path, int, delimiter=","))))
    print_table(ML, rows)


def styles():
    key, path = "gpcm-styles", SHARED / "data" / ECR
    ours = by_ml(key, path.read_bytes(), CODEBOOKS[ECR])
    print_table(ML, [ml_row(key, path, ours, "R", *programs.r_mirt_styles(path))])


if __name__ == "__main__":
    run_parts(sampling, slow_samplers, maximum_likelihood, styles)
