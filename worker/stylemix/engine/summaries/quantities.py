"""The quantities that are reported, as functions of theta, with their errors and intervals."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from stylemix.engine.arrays import Floats
from stylemix.engine.models.declaration import CONTENT
from stylemix.engine.models.structure import ONE, PlacedNode, Structure

Form = Literal["intercept", "threshold"]
Range = Literal["real", "positive", "share", "correlation"]
_INTERCEPT_FORM: tuple[Form, ...] = ("intercept",)
_THRESHOLD_FORM: tuple[Form, ...] = ("threshold",)
_BOTH_FORMS = _INTERCEPT_FORM + _THRESHOLD_FORM
_Z = 1.959964


class Formula(NamedTuple):
    """`sign * theta[top] ** power / theta[bottom]`, or for a share `exp(theta[top])`."""

    top: int
    range: Range = "real"
    bottom: int = ONE
    sign: int = 1
    power: int = 1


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
        for position, slot in enumerate(structure.slots):
            if not slot.node:
                name, formula = {
                    "trait_mean": (f"{slot.part} mean", Formula(position)),
                    "trait_sd": (f"{slot.part} variance", Formula(position, "positive", power=2)),
                    "tail": ("degrees of freedom", Formula(position, "positive")),
                }[slot.kind]
                self.of_classes[slot.variant, name] = self._add(f"{name} of {slot.variant}", formula)
        self.items: list[ItemRow] = []
        for name, nodes in zip(classes, structure.nodes, strict=True):
            for placed in nodes:
                item, node = structure.items[placed.item], placed.node.name
                for parameter, forms, formula in _formulas(placed):
                    column = self._add(f"{parameter} of {item.name} ({name}, {node})", formula)
                    self.items.append(ItemRow(name, item.scale, item.name, node, parameter, forms, column))
        self._top, self._range, self._bottom, self._sign, self._power = map(
            np.array, zip(*self._columns, strict=True)
        )

    def __call__(self, theta: Floats) -> Floats:
        """(..., quantities) from (..., theta)."""
        values = self._sign * theta[..., self._top] ** self._power / theta[..., self._bottom]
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


def _formulas(placed: PlacedNode) -> list[tuple[str, tuple[Form, ...], Formula]]:
    node, slopes, intercepts = placed.node, placed.slopes, placed.intercepts
    if node.family != "credit":
        has_own_form = node.family == "logit" and bool(slopes)
        forms = _INTERCEPT_FORM if has_own_form else _BOTH_FORMS
        rows = [("loading", forms, Formula(slope, "positive")) for slope in slopes]
        rows += [("intercept", forms, Formula(intercepts[0]))]
        rows += [("residual_variance", forms, Formula(placed.noise, "positive", power=2))]
        if has_own_form:
            rows += [
                ("a", _THRESHOLD_FORM, Formula(slopes[0], "positive", placed.noise)),
                ("b", _THRESHOLD_FORM, Formula(intercepts[0], "real", slopes[0], -1)),
                ("alpha", _THRESHOLD_FORM, Formula(slopes[0], "positive")),
            ]
        return rows
    rows = [
        (
            "slope" if len(slopes) == 1 or load.trait == CONTENT else "style_slope",
            _BOTH_FORMS,
            Formula(slope, "positive"),
        )
        for load, slope in zip(node.loadings, slopes, strict=True)
    ]
    steps = list(enumerate(intercepts, node.first_step))
    # Only a node on one trait has thresholds.
    forms = _INTERCEPT_FORM if len(slopes) == 1 else _BOTH_FORMS
    rows += [(f"intercept_{step}", forms, Formula(position)) for step, position in steps]
    if len(slopes) == 1:
        rows += [
            (f"threshold_{step}", _THRESHOLD_FORM, Formula(at, "real", slopes[0], -1)) for step, at in steps
        ]
    return rows
