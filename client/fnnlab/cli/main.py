"""The tree of commands, and what becomes of an error."""

import atexit
import gc
import json
import os
import sys
from typing import Literal

import typer

from fnnlab.cli.commands import (
    assignments,
    bandits,
    classes,
    collections,
    datasets,
    exploring,
    keys,
    lessons,
    login,
    pictures,
    platforms,
    results,
    serving,
    studies,
    topics,
    training,
    webhooks,
)
from fnnlab.cli.exits import FOR_STATUS, Exit
from fnnlab.cli.options import group
from fnnlab.cli.text import printable
from fnnlab_shared.errors import Invalid, LabError
from fnnlab_shared.i18n import _, chosen_language, language

FLAGS = ("decimal", "sheet", "header_row", "encoding", "letter_case", "task", "with_runs")

app = group("A neural-network lab for classrooms. Start with `fnnlab demo`.")
for commands in (training, studies, topics, results, exploring, login, serving):
    app.add_typer(commands.app)
app.add_typer(bandits.app, name="bandit")
app.add_typer(datasets.app, name="dataset")
app.add_typer(pictures.app, name="pictures")
app.add_typer(collections.app, name="collection")
app.add_typer(classes.app, name="class")
app.add_typer(classes.seats, name="seat")
app.add_typer(lessons.app, name="lesson")
app.add_typer(assignments.app, name="assignment")
app.add_typer(keys.app, name="key")
app.add_typer(platforms.app, name="platform")
app.add_typer(webhooks.app, name="webhook")


@app.callback(invoke_without_command=True)
def root(
    version: bool = typer.Option(False, "--version", help="Print the version."),
    code: Literal["en", "de"] | None = typer.Option(
        None, "--language", help="Of results and figures. [default: FNNLAB_LANGUAGE, or en]"
    ),
) -> None:
    language.set(chosen_language(code))
    os.environ["FNNLAB_LANGUAGE"] = language.get()  # for every client that a command makes
    if version:
        from importlib import metadata

        print(metadata.version("fnnlab"))


def main() -> None:
    # Or a quarter of a command would go on looking for garbage, while loading and at the end.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="fnnlab")
    except OSError as error:
        _fail(
            error
            if isinstance(error, LabError)
            else Invalid(f"{error.filename}: {error.strerror}.")
        )
    except LabError as error:
        _fail(error)


def _fail(error: LabError) -> None:
    print(_("Error: {cause}", cause=printable(str(error))), file=sys.stderr)
    if error.field and error.field in FLAGS:
        print(_("Use the option --{name}.", name=error.field.replace("_", "-")), file=sys.stderr)
    if "--json" in sys.argv:
        problem = {name: getattr(error, name) for name in ("status", "detail", "field", "choices")}
        print(json.dumps(problem))
    sys.exit(FOR_STATUS.get(error.status, Exit.ERROR))
