"""In a joint model a trait moves a node's level, or it treats a zone of outcomes alike, such as the ends."""

from itertools import pairwise

from stylemix.engine.models.declaration import Loading, Node

ZONES = 5


def moves_level(loading: Loading) -> bool:
    return not loading.widens and len({high - low for low, high in pairwise(loading.scores)}) == 1


def zones_of(node: Node) -> tuple[list[tuple[float, ...]], list[int]]:
    """Each zone's scores on the loadings that do not move the level, and each outcome's zone.

    `ZONES` stands for none: an outcome of a partial credit node that no style favours, or an end of a
    cumulative one, which has no gap. The zone of a line's ends scales the odds of snapping to one.
    """
    scores = [loading.scores for loading in node.loadings if not moves_level(loading)]
    size = len(node.loadings[0].scores) if node.loadings else 0
    columns = [tuple(each[outcome] for each in scores) for outcome in range(size)]
    zoned = [
        any(own) if node.family == "credit" else 0 < k < size - 1 or node.family == "segmented"
        for k, own in enumerate(columns)
    ]
    zones = list(dict.fromkeys(own for own, counts in zip(columns, zoned, strict=True) if counts))
    return zones, [zones.index(own) if counts else ZONES for own, counts in zip(columns, zoned, strict=True)]
