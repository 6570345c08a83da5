"""Models that hold every style at once, on a baseline that content alone cannot outgrow.

The baseline has bent traits, a link whose tails are estimated, and a trait for each cluster of items that
share more than their scale's. Styles move the thresholds of graded and slider items, and add terms to the
logits of partial credit items. Their slopes are shared by the items of an answer format.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from stylemix.engine.models import nodes
from stylemix.engine.models.declaration import (
    CLUSTER,
    CONTENT,
    SEGMENTS,
    Item,
    Loading,
    Model,
    Node,
    RespondentClass,
)
from stylemix.engine.models.likert import needs_categories
from stylemix.engine.models.more_classes import CARELESS
from stylemix.engine.models.slider import needs_line
from stylemix.spec.answers import BATTERY
from stylemix.spec.result import Style

STYLES: tuple[Style, ...] = get_args(Style)
# Each form's name for its baseline, and its words for what a style does.
FORMS = {
    "graded": ("Flexible graded response", "moves the thresholds between categories"),
    "gpcm": ("Flexible partial credit", "adds to the odds of its categories"),
    "slider": ("Flexible line", "stretches or shifts parts of the line"),
}
_WORDS: dict[Style, str] = {
    "spread": "spread",
    "extremity": "extremity",
    "midpoint": "midpoint style",
    "acquiescence": "acquiescence",
}
_CLASSES: dict[Style, dict[str, str]] = {
    "spread": {"narrow": "Keeps to the middle of the line.", "wide": "Uses the whole line."},
    "extremity": {"mild": "Avoids the ends of the scale.", "bold": "Is drawn to the ends of the scale."},
    "midpoint": {"decided": "Avoids the middle.", "middling": "Is drawn to the middle."},
    "acquiescence": {"lower": "Leans to lower answers on every item.", "higher": "Leans to higher ones."},
}
_FEWEST_ITEMS, _FEWEST_EACH_WAY = 5, 2
# On a line, the segments this far from the middle are its ends.
_OUTER_SEGMENT = 4


def forms_for(items: Sequence[Item]) -> list[str]:
    """With two categories, the graded and the partial credit form are the same."""
    if any(item.line for item in items):
        return ["slider"]
    return ["graded", *["gpcm"] * any(item.categories > 2 for item in items)]


def why_unseen(style: Style, items: Sequence[Item]) -> str | None:
    """What a questionnaire would need to show a style, unless it has that."""
    if style == "acquiescence":
        turned = sum(item.reversed for item in items)
        enough = min(turned, len(items) - turned) >= _FEWEST_EACH_WAY and len(items) >= _FEWEST_ITEMS
        return None if enough else "five items, at least two of them worded in each direction"
    shows, need = {
        "spread": (lambda item: False, "sliders"),
        "extremity": (nodes.has_intensity, "items with four or more categories"),
        "midpoint": (nodes.has_middle, "items with a middle category"),
    }[style]
    enough = sum(bool(item.line or shows(item)) for item in items) >= _FEWEST_ITEMS  # type: ignore[no-untyped-call]
    return None if enough else f"at least five {need}"


@dataclass(frozen=True)
class Choice:
    """What a joint model holds. At most one style is `grouped` in two classes, or else `skewed`."""

    form: str
    styles: tuple[Style, ...] = ()
    careless: bool = False
    grouped: Style | None = None
    skewed: Style | None = None

    @property
    def key(self) -> str:
        shapes = {self.skewed: "-skewed", self.grouped: "-classes"}
        held = "".join(f"-{style}{shapes.get(style, '')}" for style in self.styles)
        return f"{self.form}-{'styles' if held else 'content'}{held}" + "+careless" * self.careless

    def with_styles(self, styles: set[Style]) -> Choice:
        return replace(self, styles=tuple(style for style in STYLES if style in styles))

    @property
    def model(self) -> Model:
        name, effect = FORMS[self.form]
        shapes = {self.skewed: "skewed or flat {}", self.grouped: "two classes of {}"}
        held = _listed([shapes.get(style, "{}").format(_WORDS[style]) for style in self.styles])
        own = partial(_nodes, self.form, self.styles)
        everyone = {"attentive" if self.careless else "all": "Answers by the trait and their own style."}
        classes = [
            RespondentClass(label, text if self.styles else "Answers by the trait.", own)
            for label, text in (_CLASSES[self.grouped] if self.grouped else everyone).items()
        ]
        description = "Traits need not be normal, and similar items may share more than their trait. " + (
            f"Each respondent's style {effect}." if held else "No response style."
        )
        simpler = replace(self, careless=False) if self.careless else replace(self, grouped=None)
        return Model(
            self.key,
            name + f" with {held}" * bool(held) + " + careless" * self.careless,
            description + " Some answer without regard to the items." * self.careless,
            "groups" if self.grouped else "degree" if self.styles else "none",
            (*classes, *[_CARELESS] * self.careless),
            self._unsuitable,
            "unlisted",
            nested=(simpler.key,) if simpler != self else (),
            independent=frozenset({"acquiescence"}),
            for_sliders=self.form == "slider",
            styles=self.styles,
            joint=True,
            skewed=self.skewed,
            grouped=self.grouped,
        )

    def _unsuitable(self, items: Sequence[Item]) -> str | None:
        needs = (f"it needs {need}" for style in self.styles if (need := why_unseen(style, items)))
        return (needs_line if self.form == "slider" else needs_categories)(items) or next(needs, None)


def with_every_style(form: str, careless: bool = False) -> Model:
    """For a user to choose. It holds the styles that it can on any one item."""
    styles = STYLES if form == "slider" else STYLES[1:]
    model = Choice(form, styles, careless).model
    return replace(
        model,
        key=f"{form}-styles" + "+careless" * careless,
        title=f"{FORMS[form][0]} with every style" + " + careless" * careless,
        unsuitable=Choice(form, ("extremity",)).model.unsuitable,
        offered="unlisted" if careless else "listed",
        nested=(f"{form}-styles",) * careless,
    )


_CARELESS = RespondentClass(
    CARELESS,
    "Answers at random, in a straight line or in a pattern, from the start or from some item on.",
    lambda item: [],
    ignores_items=True,
)


def _nodes(form: str, styles: tuple[Style, ...], item: Item) -> list[Node]:
    if item.line:
        node = Node("mark", "Where the mark is put", (0, 1, 2), (), "segmented", curved=True)
        size, zoned = len(SEGMENTS) + 2, _on_a_line(styles)
    else:
        node, size = nodes.plain(item)[0], item.categories
        node = node if form == "gpcm" else replace(node, family="cumulative", curved=True)
        zoned = _on_categories(item, form != "gpcm", "midpoint" in styles)
    rising = tuple(range(size))
    # The one trait of a battery is acquiescence, which moves all its items alike.
    loadings = [Loading(CONTENT, rising, "shared" if item.scale == BATTERY else "own")]
    loadings += [each for each in zoned if each.trait in (CONTENT, *styles)]
    if "acquiescence" in styles and item.scale != BATTERY:
        loadings.append(Loading("acquiescence", rising[:: -1 if item.reversed else 1], "shared"))
    loadings += [Loading(f"{CLUSTER}{number}", rising, "shared") for number in item.clusters]
    return [replace(node, loadings=tuple(loadings))]


def _on_categories(item: Item, widens: bool, has_midpoint: bool) -> Iterator[Loading]:
    """Acquiescence may take the middle along, and so may extremity without a midpoint style beside it."""
    last = item.categories - 1

    def loading(style: Style, chosen: Callable[[int], bool], label: str = "") -> Loading:
        sign = -1 if widens and style == "extremity" and label != "middle" else 1
        scores = tuple(sign * chosen(min(k, last - k)) for k in range(last + 1))
        return Loading(style, scores, "shared", bool(label), widens, label)

    def is_middle(inward: int) -> bool:
        return 2 * inward == last

    # An end has no gap of its own, so moving thresholds narrow the category next to it.
    def is_between(inward: int) -> bool:
        return inward > 1 and not is_middle(inward) if widens else inward == 1

    if nodes.has_intensity(item):
        yield loading("extremity", lambda inward: inward == widens)
        if item.categories > 5:
            yield loading("extremity", is_between, "between")
        if nodes.has_middle(item) and not has_midpoint:
            yield loading("extremity", is_middle, "middle")
    if nodes.has_middle(item):
        if item.scale != BATTERY:
            yield loading("acquiescence", is_middle, "middle")
        yield loading("midpoint", is_middle)
        if item.categories > 5:
            yield loading("midpoint", is_between, "between")


def _on_a_line(styles: tuple[Style, ...]) -> Iterator[Loading]:
    """The spread and the ends may depend on the level. Beside a style, their correlation says so."""
    scores: dict[Style, list[int]] = {
        "spread": [-1 for _ in SEGMENTS],
        "extremity": [-(abs(number) >= _OUTER_SEGMENT) for number in SEGMENTS],
        "midpoint": [int(number == 0) for number in SEGMENTS],
    }
    for style, own in scores.items():
        if style in styles:
            yield Loading(style, (0, *own, 0), "shared", widens=True)
        elif style != "midpoint":
            yield Loading(CONTENT, (0, *own, 0), "shared", signed=True, widens=True, label=style)
    if "extremity" not in styles:
        return

    def narrowing(label: str, distances: range) -> Loading:
        own = (0, *(-(abs(number) in distances) for number in SEGMENTS), 0)
        return Loading("extremity", own, "shared", signed=True, widens=True, label=label)

    yield Loading("extremity", (1, *(0 for _ in SEGMENTS), 1), "shared", widens=True, label="snap")
    yield narrowing("near", range(_OUTER_SEGMENT - 1, _OUTER_SEGMENT))
    if "spread" not in styles:
        yield narrowing("between", range(_OUTER_SEGMENT))


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
