"""Which sections stand where, on the results pages and in the reports."""

from collections.abc import Callable

from stylemix.reports.blocks import Section
from stylemix.reports.classes import classes, traits
from stylemix.reports.comparison import comparison
from stylemix.reports.convergence import convergence
from stylemix.reports.findings import Findings
from stylemix.reports.item_figures import item_figures
from stylemix.reports.items import FORMS, item_tables
from stylemix.reports.methods import methods
from stylemix.reports.score_figures import score_figures
from stylemix.reports.summary import summary

PAGES: dict[str, list[Callable[[Findings], Section]]] = {
    "summary": [summary, classes, traits],
    "comparison": [comparison],
    "items": [item_figures],
    "scores": [score_figures],
    "convergence": [convergence, methods],
}


def report_sections(findings: Findings) -> list[Section]:
    parts = [summary, methods, comparison, classes, traits, score_figures, convergence, item_figures]
    appendices = [
        Section(f"Item parameters: {FORMS[form].lower()}", item_tables(findings, form)) for form in FORMS
    ]
    return [*(part(findings) for part in parts), *appendices]
