"""The `stylemix` command. Each subcommand imports what it needs only when it runs."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from stylemix.analysis.runtime import configure_process
from stylemix.cli import database, users
from stylemix.cli.fit import fit
from stylemix.cli.inspect import inspect
from stylemix.cli.score import score
from stylemix.cli.serve import serve, worker
from stylemix.cli.simulate import simulate
from stylemix.cli.size import size
from stylemix.spec.errors import InputError

LAB = "Running a lab server"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (serve, inspect, fit, score, simulate, size):
    app.command()(command)
for lab_command in (worker, database.migrate, database.backup, database.restore):
    app.command(rich_help_panel=LAB)(lab_command)
app.add_typer(users.app, name="users", rich_help_panel=LAB)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("stylemix"))
        raise typer.Exit


@app.callback()
def stylemix(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find out whether survey respondents use the answer scale in different ways."""
    configure_process()


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"Error: {error.message}", file=sys.stderr)
        sys.exit(2)
