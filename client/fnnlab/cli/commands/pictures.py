"""`fnnlab pictures`: runs on pictures, and why they read as they do."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import fnnlab
from fnnlab.cli.commands.results import RunId
from fnnlab.cli.options import Limit, Showing, flattened, group
from fnnlab.cli.spec_options import SpecOptions

if TYPE_CHECKING:
    from fnnlab.findings import Findings

app = group("Have a run read drawings, and see why it reads pictures as it does.")
Offset = Annotated[int, Option(min=0, help="How many to skip.")]


def _run(run: str, showing: Showing) -> tuple["fnnlab.Run", Any]:
    from fnnlab.cli import presenting

    return presenting.find_run(fnnlab.Client(), run), presenting.as_epoch(showing.epoch or "last")


def _present(found: "Findings", showing: Showing) -> None:
    from fnnlab.cli import findings

    findings.present(found, showing)


@app.command()
@flattened
def read(
    run: RunId, file: Annotated[Path, Argument(help="JSON: [[[x, y], …], …]")], showing: Showing
) -> None:
    """Read a drawing, and show the pixels that decided."""
    from fnnlab.cli.text import read_json

    found, epoch = _run(run, showing)
    _present(found.why(read_json(file), epoch), showing)


@app.command()
@flattened
def units(run: RunId, showing: Showing, offset: Offset = 0, limit: Limit = 48) -> None:
    """Show the weights of the first layer's units."""
    found, epoch = _run(run, showing)
    _present(found.unit_pictures(epoch, offset, limit), showing)


@app.command()
@flattened
def misread(run: RunId, showing: Showing, offset: Offset = 0, limit: Limit = 48) -> None:
    """Show the held-out pictures that get the wrong class."""
    found, epoch = _run(run, showing)
    _present(found.misread(epoch, offset, limit), showing)


@app.command("try")
@flattened
def try_on(run: RunId, dataset: str, showing: Showing) -> None:
    """Score a run on another dataset's pictures."""
    from fnnlab.cli import names

    found, epoch = _run(run, showing)
    _present(found.try_on(names.find_dataset(fnnlab.Client(), dataset), epoch), showing)


@app.command()
@flattened
def augmentation(spec: SpecOptions, showing: Showing) -> None:
    """Show what augmentation does to some training pictures. [default dataset: handwriting]"""
    _present(fnnlab.Client().augmentation(spec.request({"dataset": "handwriting"})), showing)
