"""The priors and transforms as one PyMC model, whose sizes are data, so that it compiles only once."""

import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from stylemix.engine.code_cache import digest, numba_folder
from stylemix.engine.estimation.priors import Priors


class PriorGraph(NamedTuple):
    """Both functions take the free values and then the fields of `Priors`.

    `forward` gives (theta,). `backward` also takes the gradient of the log-likelihood in theta, second,
    and gives the log prior and the gradient of the log posterior in the free values.
    """

    forward: Callable[..., Any]
    backward: Callable[..., Any]


def prior_model(data: Any) -> tuple[Any, Any]:
    """The PyMC model of the priors, and theta in its random variables. `data` is a `Priors` of tensors."""
    # Imported here because it takes seconds, and scoring has no need of it.
    import pymc as pm
    import pytensor.tensor as pt

    with pm.Model(check_bounds=False) as model:
        logs = pm.Normal("logs", data.log_centres, data.log_spreads)
        positive = pt.exp(logs)
        slope = pt.concatenate([positive, [0.0]])[data.slope_of]
        scale = pt.sqrt(pt.switch(data.slope_of < 0, 1.0, data.scaling[0] + data.scaling[1] * slope**2))
        stretch = pt.sqrt(1 + data.stretch * slope**2)
        real = stretch * pm.Normal("real", data.centres * scale / stretch, data.spreads * scale / stretch)
        # A normal shift that is common to a set of parameters, integrated out.
        gaps = pt.concatenate([logs - data.log_centres, real / scale - data.centres])
        gaps /= pt.concatenate([data.log_spreads, data.spreads])
        sums = pt.zeros_like(data.shared_shift_weight)[data.group_index].inc(gaps)
        pm.Potential("common shifts", pt.dot(data.shared_shift_weight * sums, sums) / 2)
        shares = pm.Dirichlet("shares", data.concentration)
        partials = data.partial_limits * (
            2 * pm.Beta("partials", data.partial_shapes, data.partial_shapes) - 1
        )

    lower = pt.zeros_like(data.identity)[data.partial_rows, data.partial_columns].set(partials)
    log_left = pt.log1p(-(lower**2)) / 2
    cholesky = (lower + data.identity) * pt.exp(pt.cumsum(log_left, axis=1) - log_left)
    correlations = (cholesky[:, None, :] * cholesky[None, :, :]).sum(axis=-1)
    theta = pt.concatenate([positive, real, pt.log(shares), correlations.ravel(), np.array([0.0, 1.0])])
    return model, theta


@cache
def prior_graph() -> PriorGraph:
    kept = _kept_graph()
    functions = cloudpickle.loads(kept.read_bytes()) if kept.exists() else _build()
    # The numba code alone, without the checks that PyTensor makes at each call.
    return PriorGraph(*(function.vm.jit_fn for function in functions))


def keep_prior_graph() -> None:
    """PyTensor takes seconds to rewrite a graph, and does not rewrite one that it unpickles."""
    draft = _kept_graph().with_suffix(".draft")
    draft.write_bytes(cloudpickle.dumps(_build()))
    draft.replace(_kept_graph())


def _kept_graph() -> Path:
    return numba_folder() / f"priors-{digest(Priors._fields)}.pickle"


def _build() -> list[Any]:
    import pymc as pm
    import pytensor.tensor as pt
    from pytensor.graph import graph_replace

    kinds = {"strength": pt.dscalar, "stretch": pt.dscalar, "identity": pt.dmatrix}
    kinds |= dict.fromkeys(("slope_of", "group_index", "partial_rows", "partial_columns"), pt.lvector)
    data: Any = Priors(*(kinds.get(name, pt.dvector)(name) for name in Priors._fields))
    model, theta = prior_model(data)

    free, upstream = pt.dvector(), pt.dvector()
    ends = pt.cumsum([data.log_centres.size, data.centres.size, data.concentration.size - 1])
    parts = free[: ends[0]], free[ends[0] : ends[1]], free[ends[1] : ends[2]], free[ends[2] :]
    (theta,) = model.replace_rvs_by_values([theta])
    log_prior = data.strength * model.logp()
    chained = pm.pytensorf.rewrite_pregrad(log_prior + (theta * upstream).sum())
    gradient = pt.concatenate(pt.grad(chained, model.value_vars))

    def compile_to_numba(inputs: list[Any], outputs: list[Any]) -> Any:
        outputs = graph_replace(outputs, dict(zip(model.value_vars, parts, strict=True)), strict=False)
        with warnings.catch_warnings():
            # Two loops in place of one cost nothing here.
            warnings.filterwarnings("ignore", "Loop fusion failed")
            return pm.pytensorf.compile([*inputs, *data], outputs, mode="NUMBA", on_unused_input="ignore")

    return [compile_to_numba([free], [theta]), compile_to_numba([free, upstream], [log_prior, gradient])]
