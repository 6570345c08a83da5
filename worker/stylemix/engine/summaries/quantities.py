"""The quantities that are reported, as functions of theta, with their errors and intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from stylemix.engine.arrays import Floats
from stylemix.engine.models.families import family_of
from stylemix.engine.models.parameters import Form, Formula
from stylemix.engine.models.structure import Structure

_Z = 1.959964


class ItemRow(NamedTuple):
    class_name: str
    scale: str
    item: str
    node: str
    parameter: str
    forms: tuple[Form, ...]
    column: int


class Estimates(NamedTuple):
    """By quantity: the estimate, its standard error, and a 95% interval. NaN where not determined."""

    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats


class Quantities:
    """Each distinct quantity has a column; the attributes say which."""

    def __init__(self, structure: Structure) -> None:
        self._columns: dict[Formula, int] = {}
        self.names: list[str] = []
        classes, traits = structure.class_names, structure.traits
        self.shares = {
            name: self._add(f"share of {name}", Formula(structure.log_shares.start + index, "share"))
            for index, name in enumerate(classes if len(classes) > 1 else ())
        }
        self.correlations = {
            (traits[i], traits[k]): self._add(
                f"correlation of {traits[i]} and {traits[k]}",
                Formula(structure.correlations.start + i * len(traits) + k, "correlation"),
            )
            for i in range(structure.correlated)
            for k in range(i + 1, structure.correlated)
        }
        self.of_classes: dict[tuple[str, str], int] = {}
        for position, own in enumerate(structure.parameters):
            if not own.node:
                name, formula = {
                    "trait_mean": (f"{own.part} mean", Formula(position)),
                    "trait_sd": (f"{own.part} variance", Formula(position, "positive", power=2)),
                    "tail": ("degrees of freedom", Formula(position, "positive")),
                    "odds": (f"log odds of {own.part}", Formula(position)),
                    "link": ("curvature of the link", Formula(position, "positive")),
                    "bend": (f"{own.item} bend {own.part}", Formula(position)),
                    "skew": (f"{own.item} skew", Formula(position)),
                    "flatness": (f"{own.item} flatness", Formula(position)),
                }[own.kind]
                # What all attentive classes share is listed under the first.
                owner = own.variant or classes[0]
                self.of_classes[owner, name] = self._add(f"{name} of {owner}", formula)
        self.items: list[ItemRow] = []
        for name, nodes in zip(classes, structure.nodes, strict=True):
            for placed in nodes:
                item, node = placed.item, placed.node.name
                for parameter, forms, formula in family_of(placed).table(placed):
                    column = self._add(f"{parameter} of {item.name} ({name}, {node})", formula)
                    self.items.append(ItemRow(name, item.scale, item.name, node, parameter, forms, column))
        self.formulas = list(self._columns)
        self._range, self._bottom, self._sign, self._power = (
            np.array([getattr(formula, name) for formula in self._columns])
            for name in ("range", "bottom", "sign", "power")
        )
        terms = [
            (column, position % structure.size, factor)
            for column, formula in enumerate(self._columns)
            for position, factor in ((formula.top, 1.0), *formula.added)
        ]
        columns, positions, factors = zip(*terms, strict=True)
        self._tops = csr_array((factors, (positions, columns)), (structure.size, len(self._columns)))

    def __call__(self, theta: Floats) -> Floats:
        """(..., quantities) from (..., theta)."""
        tops = (theta.reshape(-1, theta.shape[-1]) @ self._tops).reshape(*theta.shape[:-1], -1)
        values = self._sign * tops**self._power / theta[..., self._bottom]
        values[..., : len(self.shares)] = np.exp(values[..., : len(self.shares)])
        return np.asarray(values)

    def from_draws(self, theta: Floats) -> Estimates:
        values = self(theta)
        return Estimates(
            values.mean(axis=0), values.std(axis=0, ddof=1), *np.quantile(values, [0.025, 0.975], axis=0)
        )

    def from_covariance(
        self, to_theta: Callable[[Floats], Floats], mode: Floats, covariance: Floats, unsound: Floats
    ) -> Estimates:
        """By the delta method. What depends on a free value marked `unsound` is left out."""
        step = 1e-6
        values = self(to_theta(mode + step * np.eye(mode.size + 1, mode.size, -1)))
        estimate, slopes = values[0], (values[1:] - values[0]) / step
        se = np.sqrt(np.maximum(((covariance @ slopes) * slopes).sum(axis=0), 0))
        lower, upper = estimate - _Z * se, estimate + _Z * se
        # Intervals are made on a scale without bounds, so that they stay inside the possible range.
        with np.errstate(all="ignore"):
            for kind, link, back, slope in (
                ("positive", np.log, np.exp, 1 / estimate),
                ("share", logit, expit, 1 / (estimate * (1 - estimate))),
                ("correlation", np.arctanh, np.tanh, 1 / (1 - estimate**2)),
            ):
                for bound, side in ((lower, -_Z), (upper, _Z)):
                    np.copyto(bound, back(link(estimate) + side * se * slope), where=self._range == kind)
        table = np.array([estimate, se, lower, upper])
        table[:, unsound @ (slopes != 0) > 0] = np.nan
        return Estimates(*table)

    def _add(self, name: str, formula: Formula) -> int:
        if formula not in self._columns:
            self._columns[formula] = len(self.names)
            self.names.append(name)
        return self._columns[formula]
