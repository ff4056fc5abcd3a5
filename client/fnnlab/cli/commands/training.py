"""Starting, following and managing runs."""

from typing import Annotated

from typer import Argument

import fnnlab
from fnnlab.cli.options import Json, Reading, Showing, Waiting, Whose, Yes, flattened, group
from fnnlab.cli.spec_options import SpecOptions
from fnnlab_shared.i18n import _

app = group()
Id = Annotated[str, Argument(metavar="ID", help="Of any work, or `last`.")]


@app.command()
@flattened
def train(spec: SpecOptions, reading: Reading, waiting: Waiting, showing: Showing) -> None:
    """Train a network, or the --model named, and show how it did."""
    from fnnlab.cli import files, presenting

    presenting.check(showing)
    request, client = spec.request(), fnnlab.Client()
    with files.uploaded(client, request, reading) as request:
        run = client.submit(request)
    presenting.see_through(run, waiting, showing)


@app.command()
@flattened
def runs(whose: Whose) -> None:
    """List runs, newest first."""
    whose.show("runs")


@app.command()
@flattened
def studies(whose: Whose) -> None:
    """List studies, newest first."""
    whose.show("studies")


@app.command()
@flattened
def projections(whose: Whose) -> None:
    """List projections, newest first."""
    whose.show("projections")


@app.command()
@flattened
def show(
    names: Annotated[
        list[str], Argument(metavar="ID...", help="Of runs, or any other work, or `last`.")
    ],
    showing: Showing,
) -> None:
    """Show results. Several runs are compared."""
    from fnnlab.cli import presenting

    client = fnnlab.Client()
    found = [presenting.find(client, name) for name in names]
    if len(found) == 1:
        return presenting.present(found[0], showing)
    return presenting.present(
        fnnlab.Comparison(run for each in found for run in presenting.runs_of(each)), showing
    )


@app.command()
@flattened
def watch(name: Id, waiting: Waiting, showing: Showing) -> None:
    """Follow a run, study, projection or bandit to its end."""
    from fnnlab.cli import presenting

    presenting.check(showing)
    presenting.see_through(presenting.find_queued(fnnlab.Client(), name), waiting, showing)


@app.command()
def cancel(name: Id, as_json: Json = False) -> None:
    """Stop a run, study, projection or bandit. A run keeps the epochs that it has."""
    from fnnlab.cli import output, presenting
    from fnnlab_shared.wording import word

    work = presenting.find_queued(fnnlab.Client(), name).cancel()
    output.show(work.state, as_json, f"{work.id}: {word(work.status)}")


@app.command()
def delete(name: Id, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a run, study, projection, bandit or game for good."""
    from fnnlab.cli import output, presenting

    work = presenting.find(fnnlab.Client(), name)
    output.confirm(_("Delete {name} for good?", name=work.id), yes)
    work.delete()
    output.show({"deleted": work.id}, as_json, _("Deleted {name}.", name=work.id))
