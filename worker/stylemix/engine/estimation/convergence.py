"""Rank-normalised split R-hat and effective sample sizes, as ArviZ defines them.

ArviZ takes one quantity at a time, which for a small survey costs as much as the sampling.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.special import ndtri

from stylemix.engine.arrays import Floats

MOST_RHAT = 1.01
LEAST_ESS = 400
_AT_ONCE = 32


class Convergence(NamedTuple):
    """The worst figures over all reported quantities, and which quantity has the worst R-hat."""

    rhat: float
    ess_bulk: float
    ess_tail: float
    worst: int

    @property
    def reached(self) -> bool:
        return self.rhat <= MOST_RHAT and min(self.ess_bulk, self.ess_tail) >= LEAST_ESS


def diagnose(values: Floats) -> Convergence:
    """Of (chains, draws, quantities)."""
    pieces = (values[..., at : at + _AT_ONCE] for at in range(0, values.shape[-1], _AT_ONCE))
    with np.errstate(invalid="ignore", divide="ignore"):
        rhat, bulk, tail = np.hstack([_figures(np.moveaxis(piece, -1, 0).copy()) for piece in pieces])
    rhat = np.nan_to_num(rhat, nan=1.0)
    return Convergence(float(rhat.max()), float(np.nanmin(bulk)), float(np.nanmin(tail)), int(rhat.argmax()))


def _figures(values: Floats) -> Floats:
    """R-hat, bulk ESS and tail ESS of (quantities, chains, draws)."""
    half = values.shape[-1] // 2
    split = np.concatenate([values[..., :half], values[..., -half:]], axis=1)
    ordered = np.sort(values.reshape(len(values), -1))
    low, median, high = np.quantile(ordered, [0.05, 0.5, 0.95], axis=1)[..., None, None]
    scores = _normal_scores(split)
    rhat = np.maximum(_rhat(scores), _rhat(_normal_scores(abs(split - median))))
    tails = (_ess((split <= cut).astype(np.float32)) for cut in (low, high))
    return np.array([rhat, _ess(scores), np.fmin(*tails)])


def _normal_scores(split: Floats) -> Floats:
    """Ties, which every rejected move makes, share their mean rank."""
    flat = split.reshape(len(split), -1)
    order, size = flat.argsort(), flat.shape[1]
    is_first = np.diff(np.take_along_axis(flat, order, 1), prepend=-np.inf) != 0
    firsts = np.flatnonzero(is_first)
    lengths = np.diff(firsts, append=flat.size)
    by_half_rank = ndtri((np.arange(2 * size) / 2 + 5 / 8) / (size + 1 / 4)).astype(np.float32)
    ranked = by_half_rank[2 * (firsts % size) + lengths - 1].repeat(lengths).reshape(flat.shape)
    scores = np.empty(flat.shape, np.float32)
    np.put_along_axis(scores, order, ranked, 1)
    return scores.reshape(split.shape)


def _rhat(split: Floats) -> Floats:
    between, within = split.mean(axis=2).var(axis=1, ddof=1), split.var(axis=2, ddof=1).mean(axis=1)
    return np.asarray(np.sqrt(between / within + 1 - 1 / split.shape[2]))


def _ess(split: Floats) -> Floats:
    """By Geyer's initial monotone sequence of paired autocorrelations."""
    (_, chains, draws), means = split.shape, split.mean(axis=2, keepdims=True)
    length = fft.next_fast_len(2 * draws, real=True)
    spectrum = fft.rfft(split - means, length)
    covariance = fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1), length)[:, :draws] / draws
    within = covariance[:, :1] * draws / (draws - 1)
    rho = 1 - (within - covariance) / (covariance[:, :1] + means.var(axis=1, ddof=1))
    rho[:, 0] = 1
    even, pairs = rho[:, : draws - 1 : 2], rho[:, : draws - 1 : 2] + rho[:, 1::2]
    pairs[:, -1] = 0
    positive = np.minimum.accumulate(pairs, axis=1).clip(0)
    after = even[np.arange(len(rho)), (positive > 0).sum(axis=1)]
    time = 2 * positive.sum(axis=1) - 1 + after.clip(0)
    return np.asarray(chains * draws / np.maximum(time, 1 / np.log10(chains * draws)))
