"""`fnnlab collection`: what a class draws together."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Limit, Showing, WithRuns, Yes, flattened, group
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

if TYPE_CHECKING:
    from fnnlab_shared.specs.collections import Collection

app = group("Have a class draw examples, and make a dataset of them.")
Which = Annotated[str, Argument(metavar="COLLECTION", help="Its name or id.")]
OfSeat = Annotated[str | None, Option(help="A seat's pseudonym, number or id.")]


def _every(client: "fnnlab.Client") -> list["Collection"]:
    own = client.me().class_id
    classes = [own] if own else [each.id for each in client.classes]
    return [each for class_id in classes for each in client.collections.list(class_id)]


def _find(which: str) -> tuple["fnnlab.Client", "Collection"]:
    from fnnlab.cli import names

    client = fnnlab.Client()
    return client, names.find_collection(_every(client), which)


def _list(collections: list["Collection"], value: object, as_json: bool) -> None:
    from fnnlab.cli import output

    rows = (
        [
            c.id,
            c.name,
            " ".join(c.labels),
            _("closed") if c.closed else _("open"),
            c.drawings,
            c.writers,
        ]
        for c in collections
    )
    headers = [_("Collection"), _("Name"), _("Labels"), _("State"), _("Drawings"), _("Writers")]
    output.show(value, as_json, output.table(headers, rows, left=4))


@app.command()
def create(
    of_class: Annotated[str, Argument(metavar="CLASS")],
    name: str,
    labels: Annotated[list[str] | None, Argument(help="[default: the ten digits]")] = None,
    as_json: Json = False,
) -> None:
    """Start one. The class's pupils find it in the page, under Drawing."""
    from fnnlab.cli import names

    client = fnnlab.Client()
    named = {"labels": labels[0].split(",") if len(labels) == 1 else labels} if labels else {}
    made = client.collections.create(names.find_class(client, of_class).id, name, **named)
    _list([made], made, as_json)


@app.command("list")
def list_collections(as_json: Json = False) -> None:
    """List those of your classes."""
    every = _every(fnnlab.Client())
    _list(every, every, as_json)


@app.command()
@flattened
def show(which: Which, showing: Showing) -> None:
    """Show the newest drawings of each label."""
    from fnnlab.cli import findings

    client, found = _find(which)
    findings.present(client.collections.findings(found.id), showing)


@app.command()
def drawings(which: Which, seat: OfSeat = None, limit: Limit = 50, as_json: Json = False) -> None:
    """List the drawings, newest first. With --json, their strokes too."""
    from fnnlab.cli import names, output

    client, found = _find(which)
    me = client.me()
    classroom = None if me.class_id else client.classes.get(found.class_id)
    seat_id = names.find_seat(classroom, seat).id if classroom and seat else None
    who = {each.id: each.pseudonym for each in classroom.seats} if classroom else {me.id: me.name}
    listed = list(islice(client.collections.drawings(found.id, seat_id=seat_id), limit))
    rows = ([each.id, each.label, who.get(each.seat_id, "")] for each in listed)
    output.show(listed, as_json, output.table(["Id", _("Label"), _("Seat")], rows))


@app.command()
def draw(
    which: Which,
    label: str,
    file: Annotated[Path, Argument(help="JSON: [[[x, y], …], …]")],
    as_json: Json = False,
) -> None:
    """As a seat, add a drawing."""
    from fnnlab.cli import output, text

    client, found = _find(which)
    added = client.collections.draw(found.id, label, text.read_json(file))
    output.show(added, as_json, _("Added {id}.", id=added.id))


@app.command()
def close(which: Which, as_json: Json = False) -> None:
    """Take no more drawings."""
    client, found = _find(which)
    _list([changed := client.collections.change(found.id, closed=True)], changed, as_json)


@app.command("open")
def reopen(which: Which, as_json: Json = False) -> None:
    """Take drawings again."""
    client, found = _find(which)
    _list([changed := client.collections.change(found.id, closed=False)], changed, as_json)


@app.command()
def dataset(
    which: Which,
    add_to: Annotated[
        Literal["mnist", "handwriting"] | None, Option(help="Train on its digits too.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a dataset of what is there now, and share it with the class."""
    from fnnlab.cli import output

    client, found = _find(which)
    made = client.collections.dataset(found.id, add_to)
    output.show(
        made, as_json, _("Made {title}.", title=made.title), *made.notes, f"fnnlab train {made.id}"
    )


@app.command()
def erase(
    which: Which,
    drawing: Annotated[str | None, Argument(help="Its id.")] = None,
    seat: OfSeat = None,
    with_runs: WithRuns = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a drawing, or all of a seat's. Datasets that hold any are replaced."""
    from fnnlab.cli import names

    if (drawing is None) == (seat is None):
        raise Invalid(_("Name either a drawing or a --seat."))
    client, found = _find(which)
    if seat:
        whose = names.find_seat(client.classes.get(found.class_id), seat)
        action = partial(client.collections.erase_seat, found.id, whose.id, with_runs=with_runs)
        _erase(_("the drawings of {pseudonym}", pseudonym=whose.pseudonym), action, yes, as_json)
    else:
        action = partial(client.collections.erase, found.id, drawing or "", with_runs=with_runs)
        _erase(_("drawing {drawing}", drawing=drawing), action, yes, as_json)


@app.command()
def delete(
    which: Which, with_runs: WithRuns = False, yes: Yes = False, as_json: Json = False
) -> None:
    """Delete a collection, its drawings and its datasets for good."""
    client, found = _find(which)
    what = _(
        "{name}, with {drawings:,} drawing(s) and {count} dataset(s)",
        name=found.name,
        drawings=found.drawings,
        count=len(found.datasets),
    )
    _erase(what, lambda: client.collections.delete(found.id, with_runs=with_runs), yes, as_json)


def _erase(what: str, action: Callable[[], None], yes: bool, as_json: bool) -> None:
    from fnnlab.cli import output

    output.confirm(_("Delete {name} for good?", name=what), yes)
    action()
    output.show({"deleted": what}, as_json, _("Deleted {name}.", name=what))
