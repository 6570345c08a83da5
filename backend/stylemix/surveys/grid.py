"""From the rows of a text file or a sheet to columns, without the titles, totals and empty rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice

import numpy as np
import pyarrow as pa

from stylemix.spec.errors import InputError
from stylemix.spec.proposal import Source
from stylemix.spec.result import Note
from stylemix.surveys.cells import counted, listed
from stylemix.surveys.headers import HEAD_ROWS, Row, find_header
from stylemix.surveys.limits import check_shape
from stylemix.surveys.table import Column, Heading, Integers, Mask

_BATCH_CELLS = 2_000_000
_FOOTER_ROWS = 12
_SUMMARY = re.compile(
    r"(grand )?(totals?|totale|totaal|sum|summe|gesamt|mean|average|avg|median|mittelwert|moyenne|media|sd"
    r"|std\.? ?dev\.?|standard deviation|count|min|max):?",
    re.IGNORECASE,
)


def read_grid(rows: Iterator[Row], source: Source, header_row: int | None) -> list[Column]:
    """Also records in `source` where the header was, and what was skipped."""
    head = list(islice(rows, HEAD_ROWS))
    width = max(map(len, head), default=0)
    check_shape(0, width)
    trimmed = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in head]
    if not any(map(any, trimmed)):
        return []
    header = find_header(trimmed, header_row)
    source.layout = header.layout
    source.header_row = header.rows[0] + 1 if header.rows else 0
    headings = header.headings
    lengths = [len(row) for row in head[header.end :] if len(row) > 1]
    if not header.rows:
        width = max(lengths, key=lengths.count, default=width)
        text = f"The file has no header, so its columns are named V1 to V{width}."
        source.notes.append(Note(code="no_header", text=text))
    else:
        width = max(len(head[at]) for at in header.rows)
        if set(lengths) == {width + 1} and all(row[width] and row[0] for row in trimmed[header.end :][:3]):
            # R writes no header cell above its row names.
            headings, width = [Heading(name=""), *headings], width + 1

    short: list[int] = []
    body = _evened(chain(head[header.end :], rows), width, header.end + 1, short)
    columns = _transposed(body, headings[:width])
    if not columns:
        return []
    kept = _respondent_rows(columns, [trimmed[at] for at in header.rows], source, header.end + 1)
    if cut := [number for number in short if kept[number - header.end - 1]]:
        text = (
            f"The file has {counted(len(cut), 'row')} with fewer cells than the header ({listed(cut)}). "
            "The cells absent at the end were read as empty."
        )
        source.notes.append(Note(code="short_rows", text=text))
    return [column.take(kept) for column in columns]


def _evened(rows: Iterable[Row], width: int, first_number: int, short: list[int]) -> Iterator[Row]:
    for number, row in enumerate(rows, first_number):
        if len(row) < width:
            short.append(number)
            row = row + [""] * (width - len(row))
        elif len(row) > width:
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"Row {number} of the file has {len(row)} cells, but the header has {width}. "
                    "A text or number there probably holds the separator: put that cell in quotes.",
                    "ragged_row",
                )
            row = row[:width]
        yield row


def _transposed(rows: Iterator[Row], headings: list[Heading]) -> list[Column]:
    width, count = len(headings), 0
    chunks: list[list[pa.Array]] = [[] for _ in headings]
    for batch in batched(rows, _BATCH_CELLS // width):
        count += len(batch)
        check_shape(count, width)
        cells = pa.array(batch, pa.list_(pa.string())).values
        for at, column in enumerate(chunks):
            column.append(cells.take(np.arange(at, len(cells), width)).dictionary_encode())
    return [
        Column.encode(heading, pa.chunked_array(chunks.pop(0)).combine_chunks())
        for heading in headings
        if count
    ]


def _respondent_rows(columns: list[Column], header: list[Row], source: Source, first_number: int) -> Mask:
    filled: Integers = np.zeros(len(columns[0].codes), np.int32)
    for column in columns:
        filled += column.codes > 0
    kept = filled > 0
    skipped = []
    for row in header:  # Files that were joined repeat their header.
        repeats = np.flatnonzero(filled == sum(map(bool, row)))
        for column, cell in zip(columns, row, strict=False):
            if len(repeats):
                repeats = repeats[column.codes[repeats] == column.texts.index(cell).as_py()]
        skipped += repeats.tolist()
    for at in np.flatnonzero(kept)[: -_FOOTER_ROWS - 1 : -1].tolist():
        if not _is_footer(columns, at, filled[at]):
            break
        skipped.append(at)
    if skipped:
        kept[skipped] = False
        numbers = listed(at + first_number for at in sorted(skipped))
        text = f"Rows that hold totals, remarks or the header again were skipped: {numbers}."
        source.notes.append(Note(code="skipped_rows", text=text))
    return kept


def _is_footer(columns: list[Column], row: int, filled: int) -> bool:
    column = next(column for column in columns if column.codes[row])
    code = column.codes[row]
    if column.counts[code] > 1:
        return False
    prose = column.matches(r"\s|^```")
    is_remark = filled == 1 and prose[code] and column.counts[prose].sum() <= _FOOTER_ROWS < len(column.codes)
    return bool(is_remark or column.text(row) == "```" or _SUMMARY.fullmatch(column.text(row)))
