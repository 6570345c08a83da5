"""Numbers and names as the reader sees them."""

import math
import re
from collections.abc import Sequence

from stylemix.spec.result import Estimate

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the control characters that SVG and Word cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def number(value: float | None, style: str = ",.2f") -> str:
    if value is None or not math.isfinite(value):
        return "–"
    return format(value, f"z{style}").replace("-", "−")


def interval(value: Estimate, style: str = ",.2f") -> str:
    if value.lower is None or value.upper is None:
        return ""
    return f"[{number(value.lower, style)}, {number(value.upper, style)}]"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def class_label(name: str) -> str:
    return f"class {name}" if name.isdecimal() else name
