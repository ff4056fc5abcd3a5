"""`fnnlab key`: the admin's keys for teachers and integrations."""

from typing import Annotated, Literal

import typer

import fnnlab
from fnnlab.cli.options import Json, Origins, group

app = group("Issue and revoke keys for teachers and integrations.")
KeyId = Annotated[str, typer.Argument(metavar="KEY", help="Its id, from `fnnlab key list`.")]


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
    rows = ([k.id, k.name, k.role, f"{k.created:%Y-%m-%d}", "revoked" * k.revoked] for k in keys)
    output.show(keys, as_json, output.table(["Key", "Name", "Role", "Issued", ""], rows))


@app.command()
def change(key_id: KeyId, origins: Origins = None, as_json: Json = False) -> None:
    """Set a key's origins."""
    from fnnlab.cli import output

    key = fnnlab.Client().keys.change(key_id, origins=origins or ())
    output.show(key, as_json, f"Origins of {key.name}: {' '.join(key.origins) or 'none'}")


@app.command()
def replace_token(key_id: KeyId, as_json: Json = False) -> None:
    """Give a key a new token. It keeps its classes."""
    from fnnlab.cli import listings, output

    key = fnnlab.Client().keys.replace_token(key_id)
    output.show(key, as_json, *listings.issued(key))


@app.command()
def revoke(key_id: KeyId, as_json: Json = False) -> None:
    """Revoke a key. Its classes stay."""
    from fnnlab.cli import output

    fnnlab.Client().keys.revoke(key_id)
    output.show({"revoked": key_id}, as_json, f"Revoked {key_id}.")
