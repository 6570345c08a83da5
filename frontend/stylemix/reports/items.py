"""Item parameters, by class and node."""

from collections import defaultdict

from stylemix.reports.blocks import Block, Column, Section, Table, Text
from stylemix.reports.charts import Axis, Chart, Look, Panel, Series, abreast, looks
from stylemix.reports.findings import Findings
from stylemix.reports.trees import trees
from stylemix.reports.wording import class_label
from stylemix.spec.details import ItemParameter

# Each way of writing the parameters: its name, and how to read it.
FORMS = {
    "intercept": (
        "Slope-intercept form",
        "The log-odds of step k against the outcome below it is slope × trait + intercept k.",
    ),
    "threshold": (
        "Threshold form",
        "The log-odds of step k against the outcome below it is slope × (trait − threshold k), so a "
        "threshold is the trait level at which the two are equally likely.",
    ),
}
_MOST_ITEMS_PLOTTED = 60


def forms(findings: Findings) -> list[str]:
    used = {form for parameter in findings.details.items for form in parameter.forms}
    return [form for form in FORMS if form in used]


def _node_title(findings: Findings, class_name: str, node: str) -> str:
    return f"{class_label(class_name)}, {node} node" if findings.is_mixture else f"{node} node"


def item_tables(findings: Findings, form: str) -> list[Table]:
    nodes: dict[tuple[str, str], dict[tuple[str, str], dict[str, ItemParameter]]] = defaultdict(dict)
    for each in findings.details.items:
        if form in each.forms:
            nodes[each.class_name, each.node].setdefault((each.item, each.scale), {})[each.parameter] = each
    described = {(node.class_name, node.node): node for node in findings.details.nodes}
    form_name, formula = FORMS[form]
    tables = []
    for (class_name, node), rows in nodes.items():
        parameters = list(dict.fromkeys(name for row in rows.values() for name in row))
        about = described.get((class_name, node))
        sentences = [
            f"{about.description.rstrip('.')}." if about else "",
            "This node is shared with another class." if about and about.shared else "",
            formula,
            f"Brackets give {findings.intervals}.",
        ]
        table = Table(
            f"{form_name}: {_node_title(findings, class_name, node)}",
            [
                Column("Item"),
                Column("Scale"),
                *(Column(name.replace("_", " ").capitalize(), ",.2f") for name in parameters),
            ],
            [
                [item, scale if len(findings.scales) > 1 else None, *(row.get(name) for name in parameters)]
                for (item, scale), row in rows.items()
            ],
            " ".join(filter(None, sentences)),
        )
        tables.append(table.without_empty_columns())
    return tables


def _slopes(findings: Findings) -> list[Chart]:
    slopes = [each for each in findings.details.items if each.parameter == "slope"]
    items = list(dict.fromkeys(each.item for each in slopes))
    rows = {item: row for row, item in enumerate(items[:_MOST_ITEMS_PLOTTED])}
    nodes = list(dict.fromkeys(each.node for each in slopes))

    def dots(node: str, class_name: str, look: Look) -> Series:
        shown = [s for s in slopes if (s.class_name, s.node) == (class_name, node) and s.item in rows]
        estimates, lower, upper = (
            [getattr(each, part) for each in shown] for part in ("estimate", "lower", "upper")
        )
        places = [rows[each.item] for each in shown]
        return Series("dots", places, estimates, look, class_label(class_name), lower=lower, upper=upper)

    def panel(node: str) -> Panel:
        series = [dots(node, name, look) for name, look in looks(findings.model.classes).items()]
        return Panel(node, abreast([each for each in series if each.places], 0.6), list(rows))

    explanation = (
        "The steeper an item's slope, the more that step of answering says about its trait. "
        f"Lines are {findings.intervals}."
    )
    if len(items) > len(rows):
        explanation += f" The first {len(rows)} of {len(items)} items are shown."
    chart = Chart(
        "slopes",
        "Item slopes",
        explanation,
        [panel(node) for node in nodes],
        Axis(),
        Axis("Slope"),
        sideways=True,
        most_across=len(nodes),
        row_height=0.5 + 0.2 * len(rows),
    )
    return [chart] if slopes else []


def item_figures(findings: Findings) -> Section:
    introduction = Text(
        "The model splits an answer into one or more steps, called nodes. Each item has its own parameters "
        "at each node. Reversed items are turned round first, so a higher answer means more of the trait."
    )
    blocks: list[Block] = [introduction, *trees(findings), *_slopes(findings)]
    return Section("Items", blocks)
