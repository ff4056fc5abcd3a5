"""`fnnlab key`: the admin's keys for teachers and integrations."""

from typing import Annotated, Literal

import typer

import fnnlab
from fnnlab.cli.options import Json, Origins, Remove, amended, group
from fnnlab_shared.i18n import _

app = group("Issue and revoke keys for teachers and integrations.")
Which = Annotated[str, typer.Argument(metavar="KEY", help="Its name or id.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for. Avoid a person's name.")],
    role: Literal["teacher", "integration"] = "teacher",
    origins: Origins = None,
    as_json: Json = False,
) -> None:
    """Issue a key."""
    from fnnlab.cli import listings, output

    key = fnnlab.Client().keys.create(name, role, origins or ())
    output.show(key, as_json, *listings.issued(key))


@app.command("list")
def list_keys(as_json: Json = False) -> None:
    """List the keys."""
    from fnnlab.cli import output

    keys = list(fnnlab.Client().keys)
    rows = (
        [k.id, k.name, k.role, f"{k.created:%Y-%m-%d}", " ".join(k.origins), "revoked" * k.revoked]
        for k in keys
    )
    output.show(
        keys,
        as_json,
        output.table([_("Key"), _("Name"), _("Role"), _("Issued"), _("Origins"), ""], rows),
    )


@app.command()
def change(
    which: Which, origins: Origins = None, remove: Remove = False, as_json: Json = False
) -> None:
    """Add origins to a key, or remove some."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    key = names.find_key(client, which)
    key = client.keys.change(key.id, origins=amended(key.origins, origins, remove))
    output.show(
        key,
        as_json,
        _("Origins of {name}: {origins}", name=key.name, origins=" ".join(key.origins) or "none"),
    )


@app.command()
def replace_token(which: Which, as_json: Json = False) -> None:
    """Give a key a new token. It keeps its classes."""
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    key = client.keys.replace_token(names.find_key(client, which).id)
    output.show(key, as_json, *listings.issued(key))


@app.command()
def revoke(which: Which, as_json: Json = False) -> None:
    """Revoke a key. Its classes stay."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    key = names.find_key(client, which)
    client.keys.revoke(key.id)
    output.show({"revoked": key.id}, as_json, _("Revoked {name}.", name=key.name))
