"""`results.xlsx`, and any table as a workbook. Numbers stay numbers and text stays text."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd
import xlsxwriter

from stylemix.reports.blocks import Facts, Section, Table, Text
from stylemix.reports.bootstrap import bootstrap_tests
from stylemix.reports.classes import classes, traits
from stylemix.reports.comparison import comparison
from stylemix.reports.contents import PAGES, sections_of
from stylemix.reports.convergence import convergence
from stylemix.reports.findings import Findings
from stylemix.reports.methods import methods
from stylemix.reports.respondents import scores
from stylemix.reports.summary import chosen_model, summary
from stylemix.reports.survey_size import survey_size
from stylemix.spec.result import Estimate

Row = Sequence[object]
_PARTS = ("estimate", "se", "lower", "upper")


class Heading(list[object]):
    """A row that is set in bold."""


def workbook(sheets: Mapping[str, Iterable[Row]]) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, 0, 28)
            sheet.set_column(1, 30, 16)
            for at, row in enumerate(rows):
                look = bold if isinstance(row, Heading) else None
                for column, value in enumerate(row):
                    # `write` would make formulas and links of some text, whatever its options.
                    if isinstance(value, str):
                        sheet.write_string(at, column, value, look)
                    elif value is not None and value == value:
                        sheet.write_number(at, column, value)
    return content.getvalue()


def results_workbook(findings: Findings) -> bytes:
    fields = ["class_name", "scale", "item", "node", "parameter", *_PARTS]
    return workbook(
        {
            "Summary": _section_rows(summary(findings), chosen_model(findings), methods(findings)),
            "Comparison": _section_rows(
                comparison(findings), bootstrap_tests(findings), convergence(findings)
            ),
            "Checks": _section_rows(*sections_of(findings, [*PAGES["fit"], survey_size])),
            "Classes and traits": _section_rows(classes(findings), traits(findings)),
            "Consequences": _section_rows(*sections_of(findings, PAGES["consequences"])),
            "Items": [
                Heading(["class", *fields[1:]]),
                *([getattr(item, field) for field in fields] for item in findings.details.items),
            ],
            "Respondents": rows_of(scores(findings)),
        }
    )


def rows_of(frame: pd.DataFrame) -> Iterator[Row]:
    yield Heading(frame.columns)
    yield from frame.itertuples(index=False, name=None)


def _section_rows(*sections: Section) -> Iterator[Row]:
    for section in sections:
        yield Heading([section.title])
        for block in section.blocks:
            match block:
                case Text():
                    yield from ([line] for line in [block.title, *block.text.splitlines()] if line)
                case Facts():
                    yield from ([fact.label, fact.value, fact.note] for fact in block.facts)
                case Table():
                    yield from [[], Heading([block.title]), *_table_rows(block), [block.explanation]]
        yield []


def _table_rows(table: Table) -> list[Row]:
    """An estimate takes four columns."""
    columns: list[list[object]] = []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        if any(isinstance(cell, Estimate) for cell in cells):
            headings = [column.heading, "SE", "Lower", "Upper"]
            for heading, part in zip(headings, _PARTS, strict=True):
                columns.append([heading, *(getattr(cell, part, None) for cell in cells)])
        else:
            columns.append([column.heading, *cells])
    heading_row, *rows = zip(*columns, strict=True)
    return [Heading(heading_row), *rows]
