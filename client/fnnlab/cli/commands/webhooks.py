"""`fnnlab webhook`"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Yes, group
from fnnlab_shared.i18n import _

if TYPE_CHECKING:
    from fnnlab_shared.specs.lms import Delivery

app = group("Tell another server of ended runs and changed grades.")
Which = Annotated[str, Argument(metavar="WEBHOOK", help="Its id, from `fnnlab webhook list`.")]


@app.command()
def create(
    url: str,
    events: Annotated[
        list[str] | None,
        Option("--event", help="run.ended, study.ended or grade.changed. [default: all]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a webhook, and show its secret once."""
    from fnnlab.cli import output

    chosen: Any = events or ()
    made = fnnlab.Client().webhooks.create(url, chosen)
    output.show(
        made,
        as_json,
        _("Webhook {id}. Its secret is shown only now:", id=made.id),
        made.secret or "",
    )


@app.command("list")
def list_webhooks(as_json: Json = False) -> None:
    """List your webhooks."""
    from fnnlab.cli import output

    webhooks = list(fnnlab.Client().webhooks)
    rows = (
        [each.id, each.url, " ".join(each.events), _("on") if each.active else _("off")]
        for each in webhooks
    )
    output.show(webhooks, as_json, output.table(["Webhook", "URL", _("Events"), ""], rows))


@app.command()
def switch(which: Which, state: Literal["on", "off"], as_json: Json = False) -> None:
    """Switch a webhook on or off. A reply of 410 switches it off too."""
    from fnnlab.cli import output

    changed = fnnlab.Client().webhooks.change(which, active=state == "on")
    output.show(
        changed,
        as_json,
        _(
            "Webhook {id} is {active}.",
            id=changed.id,
            active=_("on") if changed.active else _("off"),
        ),
    )


@app.command()
def deliveries(which: Which, as_json: Json = False) -> None:
    """Show what was sent, what is being tried again, and why."""
    every = list(fnnlab.Client().webhooks.deliveries(which))
    _show(every, every, as_json)


@app.command()
def redeliver(which: Which, delivery: str, as_json: Json = False) -> None:
    """Send a message again."""
    sent = fnnlab.Client().webhooks.redeliver(which, delivery)
    _show(sent, [sent], as_json)


@app.command()
def delete(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a webhook and its log."""
    from fnnlab.cli import output

    output.confirm(_("Delete the webhook {which} and its log for good?", which=which), yes)
    fnnlab.Client().webhooks.delete(which)
    output.show({"deleted": which}, as_json, _("Deleted {name}.", name=which))


def _show(value: object, every: "list[Delivery]", as_json: bool) -> None:
    from fnnlab.cli import listings, output

    headers = [_("Delivery"), _("Time"), _("Event"), _("Subject"), _("Status"), _("Tries"), ""]
    rows = (
        [
            d.id,
            listings.when(d.created),
            d.event,
            d.subject,
            d.status,
            d.tries,
            d.cause or "",
        ]
        for d in every
    )
    output.show(value, as_json, output.table(headers, rows))
