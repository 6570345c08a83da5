"""`stylemix inspect`, and the options of every command that reads a survey file."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

Encoding = Annotated[str | None, typer.Option(help="The text encoding, such as utf-8 or cp1252.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")]
HeaderRow = Annotated[
    int | None, typer.Option(min=0, help="The row of column names, counted from 1; 0 if there is none.")
]
Keep = Annotated[
    list[str] | None, typer.Option(help="Keep this column although it looks like personal data. Repeatable.")
]


def inspect(
    file: Annotated[Path, typer.Argument(help="The survey, as it was exported.")],
    encoding: Encoding = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    keep: Keep = None,
) -> None:
    """Print the proposed specification as JSON, and its open questions on standard error."""
    from stylemix.spec.proposal import ReadOptions
    from stylemix.surveys.cells import counted
    from stylemix.surveys.proposal import propose
    from stylemix.surveys.reading import read_path

    options = ReadOptions(encoding=encoding, sheet=sheet, header_row=header_row, keep=keep or [])
    proposal = propose(read_path(file, options))
    source = proposal.source
    lines = [
        f"Read {counted(proposal.rows, 'respondent')} and {counted(len(proposal.columns), 'column')}.",
        *(f"Left out '{name}', which seems to hold {content}." for name, content in source.left_out.items()),
        *(note.text for note in source.notes),
        *(f"Open question: {question.text} {question.remedy}".strip() for question in proposal.questions),
    ]
    print(*lines, sep="\n", file=sys.stderr)
    keys = proposal.codebook.model_dump(mode="json", exclude_none=True)
    spec = {key: value for key, value in keys.items() if value or key == "reversed"}
    # JSON is UTF-8, whatever the terminal's encoding.
    typer.echo(json.dumps(spec, indent=2, ensure_ascii=False).encode())
