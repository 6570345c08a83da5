"""Predictive checks: the answers beside those that a fitted model simulates."""

from typing import Literal

from stylemix.spec.base import Document

CheckName = Literal["categories", "pairs", "middle", "ends"]


class Comparison(Document):
    """A proportion or a correlation. `z` is the gap in standard errors."""

    label: str
    observed: float
    expected: float
    z: float


class FitCheck(Document):
    """`off` of the `compared` figures differ beyond chance and materially; `worst` has up to ten."""

    name: CheckName
    title: str
    passed: bool
    text: str
    respondents: int
    compared: int
    off: int
    worst: list[Comparison]
