"""Signing in and out."""

import re
import sys
from typing import Annotated

import typer
from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, group
from fnnlab.errors import Unauthorized
from fnnlab_shared.i18n import _

app = group()
JOIN_CODE = re.compile(r"\w{5}[- ]?\w{5}")


@app.command()
def login(
    url: Annotated[
        str | None, Argument(help="The service, such as https://lab.example.org.")
    ] = None,
    code: Annotated[
        str | None,
        Option(
            "--code",
            "--token",
            help="From a slip or a key, or a class's join code. Asked for if left out.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Sign in to a service, and remember it."""
    from fnnlab import credentials
    from fnnlab.cli import output

    url = credentials.find_url(url)
    if not code:
        code = (
            typer.prompt("Code", hide_input=True, err=True)
            if sys.stdin.isatty()
            else sys.stdin.readline().strip()
        )
    client, said = fnnlab.Client(url, code), []
    try:
        caller = client.me()
    except Unauthorized:
        if not JOIN_CODE.fullmatch(client.token):
            raise
        client = fnnlab.Client.join(url, client.token)
        caller, said = (
            client.me(),
            [_("Write down your personal code, to come back: {token}", token=client.token)],
        )
    credentials.Login(client.url, client.token).save()
    output.show(
        caller,
        as_json,
        _(
            "Signed in to {url} as {name} ({role}).",
            url=client.url,
            name=caller.name,
            role=caller.role,
        ),
        *said,
    )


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
    output.show(
        {"signed_in": False}, as_json, _("Signed out. To come back, you need your code again.")
    )
