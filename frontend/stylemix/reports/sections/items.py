"""Item parameters, by class and node."""

from collections import defaultdict

from stylemix.reports.blocks import Column, Table
from stylemix.reports.findings import Findings
from stylemix.reports.wording import class_label, listed
from stylemix.spec.details import ItemParameter

FORMS = {"intercept": "Slope-intercept form", "threshold": "Threshold form"}
# By item and scale, and then by parameter.
Rows = dict[tuple[str, str], dict[str, ItemParameter]]
# How to read a table, by a parameter that only its kind has. The first that applies is used.
_READINGS = {
    "alpha": "Samejima's parameters: a is the discrimination, b the difficulty, and alpha scales the "
    "logit of the answer.",
    "residual_variance": "The answer, on the node's scale, is intercept + loading × trait + a residual "
    "with this variance.",
    "style_slope": "This node depends on two traits, with a slope on each, so it has no threshold form.",
    "threshold": "The log-odds of step k against the outcome below it is slope × (trait − threshold k), so a "
    "threshold is the trait level at which the two are equally likely.",
    "slope": "The log-odds of step k against the outcome below it is slope × trait + intercept k.",
}


_CUMULATIVE_READINGS = {
    "style_slope": "The log-odds of reaching step k or a higher one is intercept k, plus each trait times "
    "its slope.",
    "threshold": "The log-odds of reaching step k or a higher one is slope × (trait − threshold k), so a "
    "threshold is the trait level at which half do.",
    "intercept": "The log-odds of reaching step k or a higher one is slope × trait + intercept k.",
}


_OF_A_JOINT_MODEL = {
    "cumulative": "For a respondent of average style, the chance of step k or a higher one is a half where "
    "slope × trait + intercept k is 0, which is at threshold k. The link is curved, so the log-odds are "
    "a little further from 0 than that sum.",
    "credit": "For a respondent of average style, the log-odds of step k against the outcome below it is "
    "slope × trait + intercept k, or slope × (trait − threshold k).",
    "segmented": "For a respondent of average style, half the marks lie above the middle of the line where "
    "slope × trait + intercept is 0. The larger the unit, the closer the marks keep to the middle. "
    "The snap odds are those of going straight to an end, wherever the mark would have been.",
}


def item_parameters(findings: Findings) -> list[ItemParameter]:
    """A joint model's classes share them all, so they are given once."""
    first = next(iter(findings.classes))
    return [each for each in findings.details.items if each.class_name == first or not findings.is_joint]


def _reading(family: str, parameters: list[str]) -> str:
    readings = _CUMULATIVE_READINGS if family == "cumulative" else _READINGS
    return next((text for kind, text in readings.items() if any(p.startswith(kind) for p in parameters)), "")


def _node_title(findings: Findings, class_name: str, node: str) -> str:
    has_own = findings.is_mixture and not findings.is_joint
    return f"{class_label(class_name)}, {node} node" if has_own else f"{node} node"


def _merged(rows: Rows) -> Rows:
    """Items that have their parameters in common, as in a careless class, take one row."""
    alike = defaultdict(list)
    for place, row in rows.items():
        alike[tuple((each.parameter, each.estimate, each.se) for each in row.values())].append(place)
    merged = {}
    for first, *others in alike.values():
        scales = ", ".join(dict.fromkeys(scale for _, scale in (first, *others)))
        several = "All items" if len(alike) == 1 else f"{first[0]} and {len(others)} more"
        merged[several if others else first[0], scales] = rows[first]
    return merged


def item_tables(findings: Findings, form: str) -> list[Table]:
    nodes: dict[tuple[str, str], Rows] = defaultdict(dict)
    for each in item_parameters(findings):
        if form in each.forms and not _is_shared(findings, each):
            nodes[each.class_name, each.node].setdefault((each.item, each.scale), {})[each.parameter] = each
    described = {(node.class_name, node.node): node for node in findings.details.nodes}
    tables = []
    for (class_name, node), rows in nodes.items():
        parameters = list(dict.fromkeys(name for row in rows.values() for name in row))
        about = described.get((class_name, node))
        if about and not about.traits:
            rows = _merged(rows)
        sentences = [
            f"{about.description.rstrip('.')}." if about else "",
            "This node is shared with another class." if about and about.shared else "",
            _OF_A_JOINT_MODEL[about.family]
            if about and findings.is_joint
            else _reading(about.family if about else "", parameters),
            f"Brackets give {findings.intervals}.",
        ]
        table = Table(
            f"{FORMS[form]}: {_node_title(findings, class_name, node)}",
            [
                Column("Item"),
                Column("Scale"),
                *(
                    Column(name if len(name) == 1 else name.replace("_", " ").capitalize(), ",.2f")
                    for name in parameters
                ),
            ],
            [
                [item, scale if len(findings.scales) > 1 else None, *(row.get(name) for name in parameters)]
                for (item, scale), row in rows.items()
            ],
            " ".join(filter(None, sentences)),
        )
        tables.append(table.without_empty_columns())
    return [*tables, *_shared_slopes(findings)]


def _is_shared(findings: Findings, each: ItemParameter) -> bool:
    return findings.is_joint and each.parameter.endswith("_slope")


def _shared_slopes(findings: Findings) -> list[Table]:
    items: dict[tuple[str, float | None], list[ItemParameter]] = defaultdict(list)
    for each in item_parameters(findings):
        if _is_shared(findings, each):
            # Beside the content trait alone, a style's slope does not bear its name.
            name = listed(findings.styles) if each.parameter == "style_slope" else each.parameter
            items[name.removesuffix("_slope").replace("_", " "), each.estimate].append(each)
    table = Table(
        "Slopes that items share",
        [Column("On"), Column("Items", ",.0f"), Column("Slope", ".2f")],
        [[name, len(alike), alike[0]] for (name, _), alike in items.items()],
        "Items with the same answer format share each style's slope. “Middle” and “between” name a further "
        f"slope, on those categories. Brackets give {findings.intervals}.",
    )
    return [table] if items else []
