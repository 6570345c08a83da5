"""SPSS and Stata files, with their value labels and declared missing codes."""

import io
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyreadstat

from stylemix.spec.proposal import Source
from stylemix.spec.result import Note
from stylemix.surveys.cells import text_of
from stylemix.surveys.labels import no_answers
from stylemix.surveys.limits import check_shape
from stylemix.surveys.records import column_of_objects, typed_column
from stylemix.surveys.table import Column, Heading

# One date outside Python's range would stop the whole file, so dates stay the numbers that are stored.
_OPTIONS = {"user_missing": True, "disable_datetime_conversion": True, "output_format": "dict"}
_BROKEN_TEXT = Note(
    code="broken_text",
    text="Some text is not valid in the file's encoding, so letters outside a to z may have been misread.",
)


def labelled_columns(content: bytes, source: Source, encoding: str | None) -> list[Column]:
    """Names and labels are read apart from the cells, so that a broken comment cannot garble them."""
    try:
        _, about = _read(content, source, encoding, metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        cells, found = _read(content, source, encoding, metadataonly=False)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from None
    return [
        _column(name, cells.pop(key), found.missing_user_values.get(key, []), about)
        for name, key in zip(about.column_names, found.column_names, strict=True)
    ]


def _read(content: bytes, source: Source, encoding: str | None, *, metadataonly: bool) -> Any:
    read = pyreadstat.read_sav if source.format == "SPSS" else pyreadstat.read_dta
    try:
        return read(io.BytesIO(content), metadataonly=metadataonly, encoding=encoding, **_OPTIONS)
    except (pyreadstat.ReadstatError, UnicodeDecodeError):
        # pyreadstat cannot skip a broken character, which must not block the items. Latin-1 takes any byte.
        if _BROKEN_TEXT not in source.notes:
            source.notes.append(_BROKEN_TEXT)
        return read(io.BytesIO(content), metadataonly=metadataonly, encoding="latin1", **_OPTIONS)


def _column(name: str, values: Sequence[object], letters: list[str], about: Any) -> Column:
    """`letters` are those of Stata's missing codes .a to .z that stand among the numbers."""
    labels = about.variable_value_labels.get(name, {})
    heading = Heading(
        name=name,
        question=about.column_names_to_labels.get(name) or "",
        labels={text_of(value): label for value, label in labels.items()},
        missing=letters,
    )
    # A dash labels the unnamed points of a scale.
    unanswered = [label for label in no_answers(labels.values()) if any(map(str.isalpha, label))]
    heading.missing += [text for text, label in heading.labels.items() if label in unanswered]
    if letters:
        return column_of_objects(heading, values)
    column = typed_column(heading, pa.array(values))
    for span in about.missing_ranges.get(name, []):
        if isinstance(span["lo"], str):
            heading.missing.append(span["lo"])
        else:
            inside = (span["lo"] <= column.numbers) & (column.numbers <= span["hi"])
            heading.missing += [text for _, text in column.entries(inside)]
            heading.missing += [text_of(value) for value in labels if span["lo"] <= value <= span["hi"]]
    return column
