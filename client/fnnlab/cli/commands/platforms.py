"""`fnnlab platform`: the admin's side of LTI."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Origins, Remove, Yes, amended, group
from fnnlab_shared.i18n import _

if TYPE_CHECKING:
    from fnnlab_shared.specs.lms import Platform, Tool

app = group("Register Moodle, Canvas or another LMS for LTI 1.3.")
Which = Annotated[str, Argument(metavar="PLATFORM", help="Its name or id.")]
Name = Annotated[str, Argument(help="What you call it.")]
Deployments = Annotated[list[str] | None, Option("--deployment", help="Its ID. Repeatable.")]
Audience = Annotated[str | None, Option(help="If it is not the token URL. Empty for none.")]


@app.command()
def invite(name: Name, origins: Origins = None, as_json: Json = False) -> None:
    """Get a URL with which an LMS's admin registers it."""
    from fnnlab.cli import output

    link = fnnlab.Client().platforms.invite(name, origins or ())
    _warn_unless_public(link.url)
    output.errors.print(_("Paste this into the LMS. It works once, within a day."))
    output.show_link(link, as_json)


@app.command()
def tool(as_json: Json = False) -> None:
    """Show what an LMS asks for when a tool is added by hand."""
    _show_tool(fnnlab.Client().platforms.tool(), as_json)


@app.command()
def create(
    name: Name,
    issuer: Annotated[str, Option(help="Moodle calls it the platform ID.")],
    client_id: Annotated[str, Option()],
    auth_url: Annotated[str, Option()],
    token_url: Annotated[str, Option()],
    jwks_url: Annotated[str, Option(help="Of the LMS's public keys.")],
    deployments: Deployments = None,
    origins: Origins = None,
    token_audience: Audience = None,
    as_json: Json = False,
) -> None:
    """Register an LMS by hand."""
    made = fnnlab.Client().platforms.create(
        name,
        issuer=issuer,
        client_id=client_id,
        auth_url=auth_url,
        token_url=token_url,
        jwks_url=jwks_url,
        deployments=deployments or [],
        origins=origins or [],
        token_audience=token_audience,
    )
    _show(made, [made], as_json)


@app.command("list")
def list_platforms(as_json: Json = False) -> None:
    """List the platforms."""
    platforms = list(fnnlab.Client().platforms)
    _show(platforms, platforms, as_json)


@app.command()
def change(
    which: Which,
    deployments: Deployments = None,
    origins: Origins = None,
    remove: Remove = False,
    name: str | None = None,
    issuer: str | None = None,
    client_id: str | None = None,
    auth_url: str | None = None,
    token_url: str | None = None,
    jwks_url: str | None = None,
    token_audience: Audience = None,
    as_json: Json = False,
) -> None:
    """Add deployments or origins, or correct a setting. Its classes and links stay."""
    from fnnlab.cli import names

    client = fnnlab.Client()
    before = names.find_platform(client, which)
    changed = client.platforms.change(
        before.id,
        deployments=amended(before.deployments, deployments, remove),
        origins=amended(before.origins, origins, remove),
        name=name,
        issuer=issuer,
        client_id=client_id,
        auth_url=auth_url,
        token_url=token_url,
        jwks_url=jwks_url,
        token_audience=before.token_audience if token_audience is None else token_audience or None,
    )
    _show(changed, [changed], as_json)


@app.command()
def delete(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a registration. Its classes stay, but no link leads to them again."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = names.find_platform(client, which)
    output.confirm(_("Delete {name}? Its links will stop working.", name=found.name), yes)
    client.platforms.delete(found.id)
    output.show({"deleted": found.id}, as_json, _("Deleted {name}.", name=found.name))


@app.command()
def rotate_key(as_json: Json = False) -> None:
    """Sign with a new key. An LMS that was given the old one as text needs the new one."""
    _show_tool(fnnlab.Client().platforms.rotate_key(), as_json)


def _show(value: object, platforms: "list[Platform]", as_json: bool) -> None:
    from fnnlab.cli import output

    headers = [_("Platform"), _("Name"), "Issuer", "Client ID", "Deployments", _("Origins")]
    rows = (
        [
            p.id,
            p.name,
            p.issuer,
            p.client_id,
            " ".join(p.deployments),
            " ".join(sorted(p.all_origins)),
        ]
        for p in platforms
    )
    output.show(value, as_json, output.table(headers, rows))


def _show_tool(tool: "Tool", as_json: bool) -> None:
    from fnnlab.cli import output

    _warn_unless_public(tool.launch_url)
    urls = (
        f"Login URL    {tool.login_url}",
        f"Launch URL   {tool.launch_url}",
        f"Key set URL  {tool.jwks_url}",
    )
    output.show(tool, as_json, *urls, "", *tool.public_key.splitlines())


def _warn_unless_public(url: str) -> None:
    from fnnlab.cli import output

    if not url.startswith("https://"):
        output.errors.print(
            _("An LMS needs an https address. Set FNNLAB_PUBLIC_URL on the server.")
        )
