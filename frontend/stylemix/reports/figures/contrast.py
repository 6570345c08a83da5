"""Two real respondents' answers, from the two ends of a style."""

from stylemix.reports.figures.charts import LOOKS, Axis, Chart, Look, Panel, Series
from stylemix.reports.findings import Findings
from stylemix.reports.wording import class_label
from stylemix.spec.answers import BATTERY, ends_of
from stylemix.spec.codebook import Likert, Slider

_MOST_ITEMS = 24
_MIDDLE = "Drawn to the middle", "Avoids the middle"
_ENDS = {
    "spread": ("Spreads marks widely", "Keeps marks close together"),
    "extremity": ("Drawn to the ends", "Avoids the ends"),
    "midpoint": _MIDDLE,
    "skipping": _MIDDLE,
    "middle_pull": _MIDDLE,
    "acquiescence": ("Leans to high answers", "Leans to low answers"),
}


def _first_code(answers: Likert | Slider) -> int:
    """Categories keep their own numbers if these count upwards, and else count from 1."""
    if isinstance(answers, Slider):
        return 0
    first, count = answers.categories[0], len(answers.categories)
    return first if isinstance(first, int) and answers.categories == [*range(first, first + count)] else 1


def contrast(findings: Findings) -> Chart | None:
    """Of the largest style, where the verdict found any."""
    verdict = findings.result.verdict
    if not findings.is_estimated or verdict.outcome not in ("degree", "groups"):
        return None
    sizes: dict[str | None, float] = {
        style: (each.high or 0) - (each.low or 0) for style, each in verdict.styles.items()
    }
    pairs = [each for each in findings.details.contrasts if each.trait is None or each.trait in _ENDS]
    if not (pair := max(pairs, key=lambda each: sizes.get(each.trait, 0), default=None)):
        return None
    titles = _ENDS[pair.trait] if pair.trait else [f"Typical of {class_label(n)}" for n in findings.classes]
    answers = findings.result.spec.format_of(pair.scale)
    is_likert, first = isinstance(answers, Likert), _first_code(answers)
    low, high = (end + first for end in ends_of(answers))

    def panel(title: str, given: list[float | None], look: Look) -> Panel:
        shown = {at: each + first for at, each in enumerate(given[:_MOST_ITEMS], 1) if each is not None}
        places, values = list(shown), list(shown.values())
        line = Series("line", places, values, Look(look.color), size=1)
        return Panel(title, [line, Series("dots", places, values, Look(look.color), size=9)])

    alike = (
        "to the single items"
        if pair.scale == BATTERY
        else f"to “{pair.scale}”, on which their adjusted scores are much alike"
    )
    margin, count = 0.1 * (high - low), min(len(pair.high), _MOST_ITEMS)
    return Chart(
        "contrast",
        "Two of your respondents",
        f"Each dot is an answer as it was given {alike if pair.trait else f'to “{pair.scale}”'}.",
        list(map(panel, titles, (pair.high, pair.low), (LOOKS[0], LOOKS[2]), strict=False)),
        Axis("Item", ".0f", (0.5, count + 0.5), step=1 if count <= 12 else 4),
        Axis(
            "Answer",
            ".0f" * is_likert,
            (low - margin, high + margin),
            step=is_likert * (1 + int(high) // 8) or None,
        ),
        row_height=1.15,
    )
