"""`stylemix fit`: a whole analysis, with no server and no database."""

from pathlib import Path
from typing import Annotated

import typer

from stylemix.cli.inspect import Encoding, HeaderRow, Keep, Sheet
from stylemix.spec.errors import InputError


def fit(
    file: Annotated[Path, typer.Argument(help="The survey, as it was exported.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    spec: Annotated[Path | None, typer.Option(help="The specification, as JSON. See `inspect`.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="How many cores to use. All, by default.")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    keep: Keep = None,
) -> None:
    """Fit the models, and write the results and reports to a folder."""
    import json
    import os

    from rich.console import Console
    from rich.progress import Progress

    from stylemix.analysis.prepare import prepare
    from stylemix.analysis.steps import RESULT_FILE
    from stylemix.reports.downloads import DOCUMENTS
    from stylemix.spec.proposal import ReadOptions
    from stylemix.spec.result import Result
    from stylemix.spec.specification import Spec
    from stylemix.surveys.reading import read_path

    try:
        given = Spec.parse(json.loads(spec.read_bytes())) if spec else Spec()
    except (OSError, ValueError) as error:
        raise InputError(f"The specification '{spec}' cannot be read as JSON: {error}") from None
    options = ReadOptions(encoding=encoding, sheet=sheet, header_row=header_row, keep=keep or [])
    resolved, answers = prepare(read_path(file, options), given)
    write_files(out, {})

    console = Console(stderr=True, markup=False, highlight=False)
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("Loading the engine (the first run compiles it)", total=1)
        from stylemix.analysis.run import run_analysis

        def report(label: str, fraction: float) -> None:
            if not console.is_terminal and label != bar.tasks[0].description:
                console.print(label)
            bar.update(task, description=label, completed=fraction)

        files = run_analysis(resolved, answers, threads or os.cpu_count() or 1, report)
        write_files(out, files)
        report("Writing the reports", 1)
        write_files(out, {name: write(files.__getitem__) for name, write in DOCUMENTS.items()})

    result = Result.model_validate_json(files[RESULT_FILE])
    for note in result.notes:
        console.print(note.text)
    for key, model in result.models.items():
        if not model.diagnostics.converged:
            console.print(f"{key}: {model.error or model.diagnostics.text}")
    if result.verdict:
        console.print(result.verdict.text)
    console.print(f"The results are in {out}. Start with {out / 'report.html'}.")


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"'{error.filename}' cannot be written: {error.strerror}.") from None
