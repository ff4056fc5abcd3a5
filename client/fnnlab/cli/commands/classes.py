"""`fnnlab class` and `fnnlab seat`: a teacher's commands."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Dialect, ExternalId, Json, WithRuns, Yes, flattened, group, moment
from fnnlab.cli.spec_options import SpecOptions
from fnnlab_shared.i18n import _

app = group("Create, watch, pause and delete classes.")
seats = group("Add seats, replace a lost slip, export or delete a seat.")

Which = Annotated[str, Argument(metavar="CLASS", help="Its name, id or external id.")]
WhichSeat = Annotated[
    str, Argument(metavar="SEAT", help="Its number, pseudonym, id or external id.")
]
Slips = Annotated[Path | None, Option(help="Where to save the printable slips, as HTML.")]
RoomUrl = Annotated[str | None, Option("--url", help="The service's address as pupils reach it.")]
JoinLimit = Annotated[
    int | None, Option(min=0, help="Seats that the join code may add. At first, one for each slip.")
]
LinkTo = Annotated[str | None, Option(help="The id of one to open.")]
Language = Annotated[str | None, Option(help="en or de.")]


def end_of_day(text: str) -> datetime:
    return moment(text, end_of_day=True)


@app.command()
def create(
    name: str,
    count: Annotated[int, Option("--seats", help="How many slips.")] = 30,
    join_limit: JoinLimit = None,
    expires: Annotated[
        datetime | None, Option(parser=end_of_day, metavar="DATE", help="Delete it after this day.")
    ] = None,
    external_id: ExternalId = None,
    slips: Slips = None,
    url: RoomUrl = None,
    as_json: Json = False,
) -> None:
    """Create a class, and save its join slips."""
    from fnnlab.cli import listings, output
    from fnnlab.cli.slips import SlipPrinter

    client = fnnlab.Client()
    printer = SlipPrinter(client, url, slips, as_json)
    made = client.classes.create(
        name, count, expires, external_id=external_id, join_limit=join_limit
    )
    output.show(made, as_json, *listings.class_heading(made), *printer.save(made, made.seats))


@app.command("list")
def list_classes(as_json: Json = False) -> None:
    """List your classes."""
    from fnnlab.cli import listings, output

    classes = list(fnnlab.Client().classes)
    output.show(
        classes, as_json, listings.classes(classes) if classes else _("There are no classes yet.")
    )


@app.command()
def show(which: Which, as_json: Json = False) -> None:
    """Show a class, its join code and its seats."""
    from fnnlab.cli import listings, names, output

    found = names.find_class(fnnlab.Client(), which)
    output.show(found, as_json, *listings.class_heading(found), "", listings.seats(found))


@app.command()
def watch(which: Which, as_json: Json = False) -> None:
    """Keep a table of the seats up to date, until Ctrl-C."""
    from fnnlab.cli import board, names

    client = fnnlab.Client()
    board.watch(client, names.find_class(client, which).id, as_json)


@app.command()
@flattened
def submit(which: Which, spec: SpecOptions, as_json: Json = False) -> None:
    """Start the same run for every seat."""
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    runs = client.submit_for_class(names.find_class(client, which).id, spec.request())
    states = [run.state for run in runs]
    output.show(states, as_json, listings.runs(states))


@app.command()
def pause(which: Which, as_json: Json = False) -> None:
    """Hold a class's runs."""
    _change(which, as_json, paused=True)


@app.command()
def resume(which: Which, as_json: Json = False) -> None:
    """Let a paused class's runs go on."""
    _change(which, as_json, paused=False)


@app.command()
def change(
    which: Which,
    name: str | None = None,
    join_limit: JoinLimit = None,
    expires: Annotated[
        str | None, Option(metavar="DATE", help="Delete it after this day, or `never`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change a class's name, its join limit, or when it expires."""
    changes: dict[str, Any] = {"name": name} if name else {}
    changes |= {} if join_limit is None else {"join_limit": join_limit}
    if expires:
        changes["expires"] = None if expires.lower() == "never" else end_of_day(expires)
    _change(which, as_json, **changes)


@app.command()
def replace_code(which: Which, as_json: Json = False) -> None:
    """Replace the join code."""
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    changed = client.classes.replace_code(names.find_class(client, which).id)
    output.show(changed, as_json, *listings.class_heading(changed))


@app.command()
def grades(which: Which, dialect: Dialect = "standard", as_json: Json = False) -> None:
    """Print the grades of all assignments as CSV."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    class_id = names.find_class(client, which).id
    sheet = client.classes.grades_csv(class_id, "standard" if as_json else dialect)
    output.print_csv(sheet.encode(), as_json)


@app.command()
def new_year(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Archive last year's assignments. Their grades stay."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = names.find_class(client, which)
    current = [each for each in client.assignments.list(found.id) if not each.retired]
    chosen = [each for each in current if each.id in found.last_year] or current
    titles = ", ".join(repr(each.title) for each in chosen) or _("nothing")
    output.confirm(
        _("Archive {titles}? In an LMS, new grades will replace theirs.", titles=titles), yes
    )
    changed = client.classes.new_year(found.id, [each.id for each in chosen])
    output.show(
        changed,
        as_json,
        _("Archived {titles}. `fnnlab class grades` has the grades.", titles=titles),
    )


@app.command("sign-in-link")
def teachers_link(
    which: Which, assignment: LinkTo = None, language: Language = None, as_json: Json = False
) -> None:
    """Print a link that signs a browser in as a teacher of this class only."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    class_id = names.find_class(client, which).id
    output.show_link(client.classes.sign_in_link(class_id, assignment, language), as_json)


@app.command()
def delete(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a class and all its work for good."""
    from fnnlab.cli import classwork, names, output

    client = fnnlab.Client()
    found = names.find_class(client, which)
    grades = classwork.contents(client, list(client.assignments.list(found.id)))
    held = _(
        "{seat_count} seat(s), {count} run(s) and {grades}",
        seat_count=found.seat_count,
        count=sum(seat.runs for seat in found.seats),
        grades=grades,
    )
    output.confirm(_("Delete {name}, {held} for good?", name=found.name, held=held), yes)
    client.classes.delete(found.id)
    output.show({"deleted": found.id}, as_json, _("Deleted {name}.", name=found.name))


@app.command("delete-runs")
def delete_runs(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Free a class's runs. Its answers, marks and grades stay."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = client.classes.get(names.find_class(client, which).id)
    output.confirm(
        _(
            "Delete the {runs:,} run(s) of {name}, with its studies and projections, for "
            "good? Uploads, answers, marks and grades stay, but an answer that has yet to"
            " be checked needs its run again.",
            runs=found.runs,
            name=found.name,
        ),
        yes,
    )
    client.classes.delete_runs(found.id)
    freed = found.stored_bytes - client.classes.get(found.id).stored_bytes
    said = _(
        "Deleted {runs:,} run(s), which took {megabytes}.",
        runs=found.runs,
        megabytes=output.megabytes(freed),
    )
    output.show({"runs": found.runs, "freed_bytes": freed}, as_json, said)


def _change(which: str, as_json: bool, **changes: Any) -> None:
    from fnnlab.cli import listings, names, output

    client = fnnlab.Client()
    changed = client.classes.change(names.find_class(client, which).id, **changes)
    output.show(changed, as_json, *listings.class_heading(changed))


@seats.command()
def add(
    which: Which,
    count: Annotated[int, Option("--seats", help="How many.")] = 1,
    external_ids: Annotated[
        list[str] | None,
        Option("--external-id", help="An LMS's own id, in place of a slip. Repeatable."),
    ] = None,
    slips: Slips = None,
    url: RoomUrl = None,
    as_json: Json = False,
) -> None:
    """Add seats to a class, and save their slips."""
    from fnnlab.cli import names, output
    from fnnlab.cli.slips import SlipPrinter

    client = fnnlab.Client()
    printer, found = (
        SlipPrinter(client, url, slips, as_json),
        names.find_class(client, which),
    )
    added = client.seats.add(found.id, external_ids or count)
    output.show(added, as_json, *(printer.save(found, added) or [seat.pseudonym for seat in added]))


@seats.command()
def replace_slip(
    which: Which, seat: WhichSeat, slips: Slips = None, url: RoomUrl = None, as_json: Json = False
) -> None:
    """Replace a lost slip. The seat keeps its work."""
    from fnnlab.cli import names, output
    from fnnlab.cli.slips import SlipPrinter

    client = fnnlab.Client()
    printer, found = (
        SlipPrinter(client, url, slips, as_json),
        names.find_class(client, which),
    )
    new = client.seats.replace_slip(names.find_seat(found, seat).id)
    output.show(new, as_json, f"{new.pseudonym}: {new.token}", *printer.save(found, [new]))


@seats.command()
def sign_in_link(
    which: Which,
    seat: WhichSeat,
    assignment: LinkTo = None,
    only: Annotated[bool, Option("--only", help="It opens no other assignment.")] = False,
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Print a link that signs a browser in as this seat. It works once, within five minutes."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    found = names.find_seat(names.find_class(client, which), seat)
    output.show_link(client.seats.sign_in_link(found.id, assignment, language, only=only), as_json)


@seats.command()
def export(which: Which, seat: WhichSeat, file: Path, as_json: Json = False) -> None:
    """Save everything that is stored about a seat as a zip file."""
    from fnnlab.cli import names, output

    client = fnnlab.Client()
    file.write_bytes(client.seats.export(names.find_seat(names.find_class(client, which), seat).id))
    output.show({"file": file}, as_json, _("Saved {path}", path=file))


@seats.command("delete")
def delete_seat(
    which: Which,
    seat: WhichSeat,
    with_runs: WithRuns = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete a seat and all its work for good."""
    from fnnlab.cli import classwork, names, output

    client = fnnlab.Client()
    found = names.find_seat(names.find_class(client, which), seat)
    grades = classwork.contents(client, list(client.assignments.list(found.class_id)), found.id)
    output.confirm(
        _(
            "Delete {pseudonym}, {runs} run(s) and {grades} for good?",
            pseudonym=found.pseudonym,
            runs=found.runs,
            grades=grades,
        ),
        yes,
    )
    client.seats.delete(found.id, with_runs=with_runs)
    output.show({"deleted": found.id}, as_json, _("Deleted {name}.", name=found.pseudonym))
