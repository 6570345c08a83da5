"""Expectation propagation, which joins a class's sites through the traits' normal distribution.

Each site in turn is replaced by the Gaussian factor that gives the posterior the same mean and
covariance as the site itself does. One sweep is exact for sites on independent traits.
"""

from stylemix.engine.likelihood.kernel.gaussians import (
    Gaussian,
    determinant,
    load_gaussian,
    marginal,
    other_form,
    plus,
    store_gaussian,
)
from stylemix.engine.likelihood.kernel.lanes import (
    Array,
    Lanes,
    compiled,
    double,
    load,
    log,
    sqrt,
    store,
    total,
)
from stylemix.engine.likelihood.kernel.records import Layout, Workspace
from stylemix.engine.likelihood.kernel.sites import tilt


@compiled
def integrate_traits(
    index: int, theta: Array, layout: Layout, shifts: Array, block: int, work: Workspace
) -> Lanes:
    """The log integral of a component's sites. Leaves the posterior in `work.mean` and `work.covariance`."""
    component = layout.components[index]
    mean, covariance = work.mean[index], work.covariance[index]
    _start_from_prior(component.group, theta, layout, mean, covariance)
    for trait in range(shifts.shape[1]):
        store(mean, trait, load(mean, trait) + load(shifts, (block, trait)))
    zero = double(0.0)
    for at in range(component.first_site, component.end_site):
        store_gaussian(work.stand_in, at, Gaussian(zero, zero, zero, zero, zero))

    # The integral is scale * exp(exponent). Each update changes the Gaussian's normaliser, and the last
    # sweep also puts each site's own integral in place of its stand-in's.
    exponent, scale = zero, double(1.0)
    for sweep in range(component.sweeps):
        for at in range(component.first_site, component.end_site):
            site = layout.sites[at]
            old = marginal(mean, covariance, site.t, site.u)
            old_natural = other_form(old)
            cavity = plus(old_natural, load_gaussian(work.stand_in, at), -1.0)
            new_natural = plus(cavity, load_gaussian(work.polynomial, at), 1.0)
            if site.t_points:
                new, peak, area = tilt(at, site, new_natural, work)
                new_natural = other_form(new)
                store_gaussian(work.tilted, at, new)
            else:
                new, peak, area = other_form(new_natural), zero, zero
            if site.t_points and sweep == component.sweeps - 1:
                exponent += peak
                scale *= area / sqrt(determinant(old))
            else:
                exponent += 0.5 * (new.t * new_natural.t + new.u * new_natural.u)
                scale *= sqrt(determinant(new) / determinant(old))
            exponent -= 0.5 * (old.t * old_natural.t + old.u * old_natural.u)
            store_gaussian(work.stand_in, at, plus(new_natural, cavity, -1.0))
            _spread_change(site, old_natural, plus(new, old, -1.0), mean, covariance, work.scratch[0])
    return exponent + log(scale)


@compiled
def _start_from_prior(group: int, theta: Array, layout: Layout, mean: Array, covariance: Array) -> None:
    traits = layout.means.shape[1]
    for i in range(traits):
        store(mean, i, theta[layout.means[group, i]])
        for k in range(traits):
            correlation = theta[layout.first_correlation + i * traits + k]
            store(covariance, (i, k), correlation * theta[layout.sds[group, i]] * theta[layout.sds[group, k]])
    # The spare trait is independent and standard normal, and no site changes that.
    store(covariance, (traits, traits), 1.0)


@compiled
def _spread_change(
    site: Array, old_natural: Gaussian, change: Gaussian, mean: Array, covariance: Array, gain: Array
) -> None:
    """Carry a change in the moments of the site's traits to all traits, by their regression on those."""
    traits = len(mean) - 1
    for i in range(traits):
        with_t, with_u = load(covariance, (i, site.t)), load(covariance, (i, site.u))
        store(gain, (i, 0), with_t * old_natural.tt + with_u * old_natural.tu)
        store(gain, (i, 1), with_t * old_natural.tu + with_u * old_natural.uu)
    for i in range(traits):
        on_t, on_u = load(gain, (i, 0)), load(gain, (i, 1))
        store(mean, i, load(mean, i) + on_t * change.t + on_u * change.u)
        by_t, by_u = on_t * change.tt + on_u * change.tu, on_t * change.tu + on_u * change.uu
        for k in range(traits):
            shift = by_t * load(gain, (k, 0)) + by_u * load(gain, (k, 1))
            store(covariance, (i, k), load(covariance, (i, k)) + shift)


@compiled
def pull_back_traits(
    index: int, weight: Lanes, theta: Array, layout: Layout, work: Workspace, gradient: Array
) -> None:
    """Add the gradient for the traits' means, SDs and correlations.

    With the stand-ins summed to a precision P and shift s, and the posterior's mean m and covariance V,
    it is g = s - P m for the means and (g g' - P + P V P) / 2 for the covariance. That inverts nothing,
    so it holds at correlations near 1.
    """
    component, traits = layout.components[index], layout.means.shape[1]
    mean, covariance = work.mean[index], work.covariance[index]
    # The last column of `precision` holds s, and then g.
    precision, product, last = work.scratch[0], work.scratch[1], traits + 1
    for i in range(traits + 1):
        for k in range(traits + 2):
            store(precision, (i, k), 0.0)
    for at in range(component.first_site, component.end_site):
        t, u, stand_in = layout.sites[at].t, layout.sites[at].u, load_gaussian(work.stand_in, at)
        _add(precision, t, last, stand_in.t)
        _add(precision, u, last, stand_in.u)
        _add(precision, t, t, stand_in.tt)
        _add(precision, t, u, stand_in.tu)
        _add(precision, u, t, stand_in.tu)
        _add(precision, u, u, stand_in.uu)
    for i in range(traits):
        for k in range(traits):
            _add(precision, i, last, 0 - load(precision, (i, k)) * load(mean, k))
            store(product, (i, k), _dot(precision, i, covariance, k, traits))

    means, sds = layout.means[component.group], layout.sds[component.group]
    for i in range(traits):
        gradient[means[i]] += total(weight * load(precision, (i, last)))
        for k in range(traits):
            outer = load(precision, (i, last)) * load(precision, (k, last))
            twice = total(weight * (outer - load(precision, (i, k)) + _dot(product, i, precision, k, traits)))
            at = layout.first_correlation + i * traits + k
            gradient[at] += 0.5 * twice * theta[sds[i]] * theta[sds[k]]
            gradient[sds[i]] += twice * theta[sds[k]] * theta[at]


@compiled
def _add(matrix: Array, i: int, k: int, value: Lanes) -> None:
    store(matrix, (i, k), load(matrix, (i, k)) + value)


@compiled
def _dot(left: Array, i: int, right: Array, k: int, size: int) -> Lanes:
    result = double(0.0)
    for m in range(size):
        result += load(left, (i, m)) * load(right, (k, m))
    return result
