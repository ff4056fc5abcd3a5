"""`fnnlab dataset`: the built-in tables, and your own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Reading, Yes, flattened, group

app = group("List, upload, share and delete tables.")
Which = Annotated[str, Argument(metavar="DATASET", help="Its id, or an upload's file name.")]
Table = Annotated[Path, Argument(help="CSV, TSV, text, xlsx, xls or ods.")]


@dataclass
class Roles:
    """What the upload is to suggest, to you and to whoever it is shared with."""

    target: Annotated[str | None, Option(help="The column to predict.")] = None
    leave_out: Annotated[list[str] | None, Option(help="Columns not to use. Repeatable.")] = None
    features: Annotated[
        list[str] | None, Option("--keep", help="Columns to use after all. Repeatable.")
    ] = None


@app.command("list")
def list_datasets(as_json: Json = False) -> None:
    """List the datasets that you can use."""
    from fnnlab.cli import output

    every = list(fnnlab.Client().datasets)
    rows = (
        [each.id, f"{each.rows:,}", each.description or each.title, len(each.classes) or ""]
        for each in every
    )
    output.show(
        every, as_json, output.table(["Dataset", "Rows", "About", "Shared with classes"], rows)
    )


@app.command()
def show(which: Which, as_json: Json = False) -> None:
    """Show a dataset's first rows and its columns."""
    from fnnlab.cli import listings, names, output

    found = names.find_dataset(fnnlab.Client(), which)
    output.show(found, as_json, *listings.dataset(found))


@app.command()
def csv(which: Which, as_json: Json = False) -> None:
    """Print all its rows."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    output.print_csv(client.datasets.csv(names.find_dataset(client, which).id).encode(), as_json)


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
    whom = ", ".join(each.name for each in found) or "no class"
    output.show(shared, as_json, f"{shared.title} is shared with {whom}.")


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
    output.confirm(f"Delete {found.title}{' and its runs' * with_runs} for good?", yes)
    client.datasets.delete(found.id, with_runs=with_runs)
    output.show({"deleted": found.id}, as_json, f"Deleted {found.title}.")
