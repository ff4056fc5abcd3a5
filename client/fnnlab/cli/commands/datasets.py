"""`fnnlab dataset`: the built-in tables, and your own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Reading, Yes, decimal, flattened, group
from fnnlab_shared.i18n import _, number

app = group("List, upload, share and delete tables.")
Which = Annotated[str, Argument(metavar="DATASET", help="Its id, or an upload's file name.")]
Table = Annotated[Path, Argument(help="CSV, TSV, text, xlsx, xls or ods.")]


@dataclass
class Roles:
    """What the upload is to suggest, to you and to whoever it is shared with."""

    target: Annotated[str | None, Option(help="The column to predict.")] = None
    leave_out: Annotated[list[str] | None, Option(help="Columns not to use. Repeatable.")] = None
    features: Annotated[
        list[str] | None,
        Option("--features", "--keep", help="Columns to use after all. Repeatable."),
    ] = None


@dataclass
class Drawing:
    """For a generated dataset."""

    formula: Annotated[str | None, Option(help="Of the dataset `formula`.")] = None
    size: Annotated[int | None, Option(help="Rows of a generated dataset.")] = None
    noise: Annotated[float | None, decimal(help="Noise of a generated dataset.")] = None
    classes: Annotated[int | None, Option(help="Classes of blobs or spiral.")] = None
    seed: Annotated[int | None, Option("--data-seed", help="Seed of a generated dataset.")] = None


@app.command("list")
def list_datasets(as_json: Json = False) -> None:
    """List the datasets that you can use."""
    from fnnlab.cli import output

    every = list(fnnlab.Client().datasets)
    rows = (
        [each.id, number(each.rows, ","), each.description or each.title, len(each.classes) or ""]
        for each in every
    )
    output.show(
        every,
        as_json,
        output.table([_("Dataset"), _("Rows"), _("About"), _("Shared with classes")], rows),
    )


@app.command()
@flattened
def show(which: Which, drawing: Drawing, as_json: Json = False) -> None:
    """Show a dataset's first rows and its columns."""
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    found = client.datasets.get(names.find_dataset(client, which).id, **vars(drawing))
    output.show(found, as_json, *listings.dataset(found))


@app.command()
@flattened
def csv(which: Which, drawing: Drawing, as_json: Json = False) -> None:
    """Print all its rows."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    text = client.datasets.csv(names.find_dataset(client, which).id, **vars(drawing))
    output.print_csv(text.encode(), as_json)


@app.command()
@flattened
def preview(file: Table, reading: Reading, roles: Roles, as_json: Json = False) -> None:
    """Show how a file would be read. Nothing is stored."""
    from fnnlab.cli import listings, output

    read = fnnlab.Client().datasets.preview(file, **vars(reading), **vars(roles))
    output.show(read, as_json, *listings.dataset(read))


@app.command()
@flattened
def upload(
    file: Table,
    reading: Reading,
    roles: Roles,
    share: Annotated[list[str] | None, Option(help="With this class. Repeatable.")] = None,
    as_json: Json = False,
) -> None:
    """Upload a table."""
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    classes = [names.find_class(client, each).id for each in share or ()]
    dataset = client.datasets.upload(file, **vars(reading), **vars(roles))
    if classes:
        dataset = client.datasets.share(dataset.id, classes)
    output.show(dataset, as_json, *listings.dataset(dataset))


@app.command()
def share(
    which: Which,
    classes: Annotated[list[str] | None, Argument(metavar="[CLASS]...")] = None,
    as_json: Json = False,
) -> None:
    """Share an upload with exactly these classes. With none, it is private again."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = [names.find_class(client, each) for each in classes or ()]
    shared = client.datasets.share(
        names.find_dataset(client, which).id, [each.id for each in found]
    )
    whom = ", ".join(each.name for each in found) or _("no class")
    output.show(shared, as_json, _("{title} is shared with {whom}.", title=shared.title, whom=whom))


@app.command()
def delete(
    which: Which,
    with_runs: Annotated[bool, Option("--with-runs", help="Delete its runs too.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete an upload for good."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = names.find_dataset(client, which)
    output.confirm(
        _("Delete {title} and its runs for good?", title=found.title)
        if with_runs
        else _("Delete {name} for good?", name=found.title),
        yes,
    )
    client.datasets.delete(found.id, with_runs=with_runs)
    output.show({"deleted": found.id}, as_json, _("Deleted {name}.", name=found.title))
