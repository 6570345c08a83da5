"""The continuous response model, its mixtures (Zopluoglu 2020), and their one-class rivals."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from stylemix.engine.models import nodes
from stylemix.engine.models.declaration import CONTENT, Item, Loading, Model, Node, RespondentClass
from stylemix.engine.models.more_classes import one_class_fewer
from stylemix.engine.models.sources import SAMEJIMA_CONTINUOUS, ZOPLUOGLU


def needs_line(items: Sequence[Item]) -> str | None:
    return (
        None
        if any(item.line for item in items)
        else "it needs sliders, or ratings with ten or more categories"
    )


def _censored(item: Item) -> list[Node]:
    if item.line is None:
        return nodes.plain(item)
    return [
        Node(
            "position",
            "Where the mark is put, cut off at the ends",
            (0, 0, 0),
            (Loading(CONTENT),),
            "censored",
        )
    ]


EVERYONE = RespondentClass("all", "Everyone's marks follow the trait in the same way.", nodes.plain)

MODELS = (
    Model(
        "crm",
        "Continuous response",
        "Everyone uses the line in the same way. No response style.",
        "none",
        (EVERYONE,),
        needs_line,
        "screened",
        SAMEJIMA_CONTINUOUS,
        ZOPLUOGLU,
        series="crm",
        for_sliders=True,
    ),
    Model(
        "crm-t",
        "Personal spread",
        "Respondents differ by degree in how widely they spread their marks.",
        "degree",
        (replace(EVERYONE, description="Each has their own spread of marks.", heavy_tails=True),),
        needs_line,
        "challenger",
        for_sliders=True,
        styles=("spread",),
    ),
    Model(
        "censored-linear",
        "Censored linear",
        "Marks rise evenly with the trait, and pile up at the ends. No response style.",
        "none",
        (replace(EVERYONE, nodes=_censored),),
        needs_line,
        "screened",
        for_sliders=True,
    ),
)


def crm_mixture(classes: int, anchors: Collection[str] = ()) -> Model:
    """Anchor items are alike in all classes, which puts the classes' traits on the last class's scale."""

    def group(number: int) -> RespondentClass:
        def own_nodes(item: Item) -> list[Node]:
            return nodes.plain(item, "" if item.name in anchors or item.line is None else str(number))

        description = "Uses the line in a way of its own."
        return RespondentClass(
            str(number), description, own_nodes, own_traits=bool(anchors) and number < classes
        )

    return Model(
        f"crm-mixture-{classes}",
        f"Continuous mixture of {classes}" + (f", linked by {', '.join(anchors)}" if anchors else ""),
        f"{classes} classes each use the line in their own way.",
        "groups" if classes > 1 else "none",
        tuple(group(number) for number in range(1, classes + 1)),
        needs_line,
        "screened" if classes in (2, 3) else "listed" if classes in (4, 5) else "unlisted",
        ZOPLUOGLU.source,
        ZOPLUOGLU,
        nested=one_class_fewer("crm", classes),
        series="crm",
        exchangeable=classes if classes > 1 else 0,
        for_sliders=True,
        styles=("spread", "extremity") if classes > 1 else (),
    )
