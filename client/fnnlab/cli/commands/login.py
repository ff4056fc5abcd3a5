"""Signing in and out."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, group

app = group()


@app.command()
def login(
    url: Annotated[
        str | None, Argument(help="The service, such as https://lab.example.org.")
    ] = None,
    token: Annotated[
        str | None, Option(help="From a slip or a key. Asked for if left out.")
    ] = None,
    code: Annotated[str | None, Option(help="A class's join code: takes a free seat.")] = None,
    as_json: Json = False,
) -> None:
    """Sign in to a service, and remember it."""
    from fnnlab import credentials
    from fnnlab.cli import output

    url = credentials.find_url(url)
    if code:
        client = fnnlab.Client.join(url, code)
    else:
        if not token and sys.stdin.isatty():
            token = typer.prompt("Token", hide_input=True, err=True)
        client = fnnlab.Client(url, token or sys.stdin.readline().strip())
    caller = client.me()
    credentials.Login(client.url, client.token).save()
    output.show(caller, as_json, f"Signed in to {client.url} as {caller.name} ({caller.role}).")


@app.command()
def sign_in_link(as_json: Json = False) -> None:
    """Print a link that signs a browser in as you. It works once, within a day."""
    from fnnlab.cli import output

    output.show_link(fnnlab.Client().sign_in_link(), as_json)


@app.command()
def logout(as_json: Json = False) -> None:
    """Forget the saved login."""
    from fnnlab import credentials
    from fnnlab.cli import output

    credentials.login_file().unlink(missing_ok=True)
    output.show({"signed_in": False}, as_json, "Signed out.")
