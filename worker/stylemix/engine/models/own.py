"""A model that the specification declares, in the engine's form."""

from collections.abc import Sequence

from stylemix.engine.models.declaration import Item, Loading, Model, Node, RespondentClass
from stylemix.engine.models.nodes import plain
from stylemix.spec.own_models import OwnModel
from stylemix.spec.result import Claim

_FEWEST_ITEMS = 3


def own_model(key: str, declared: OwnModel) -> Model:
    """Items of another answer format are answered with no style, alike in all classes."""
    nodes = {
        name: Node(
            name,
            node.description,
            tuple(node.outcomes),
            tuple(Loading(trait, tuple(node.scores_of(trait))) for trait in node.traits),
        )
        for name, node in declared.nodes.items()
    }

    def fits(item: Item) -> bool:
        return item.line is None and item.categories == declared.categories

    def group(name: str, listed: list[str]) -> RespondentClass:
        own = [nodes[node] for node in listed]
        description = f"Answers by the nodes that you declared: {', '.join(listed)}."
        return RespondentClass(name, description, lambda item: own if fits(item) else plain(item))

    def unsuitable(items: Sequence[Item]) -> str | None:
        if sum(map(fits, items)) < _FEWEST_ITEMS:
            return f"its nodes need at least {_FEWEST_ITEMS} items with {declared.categories} categories"
        scales = {item.scale for item in items}
        for style in declared.styles:
            if scales & {style, f"{style}_se"}:
                return f"its trait '{style}' could be taken for the scale of that name"
        return None

    # Classes without a style trait may differ in content, which does not show groups of style.
    claims: tuple[Claim, Claim] = ("degree", "groups") if declared.styles else ("none", "exploration")
    return Model(
        key,
        declared.title or key,
        declared.description or "A model that you declared.",
        claims[len(declared.classes) > 1],
        tuple(group(*entry) for entry in declared.classes.items()),
        unsuitable,
        independent=frozenset(declared.independent),
    )
