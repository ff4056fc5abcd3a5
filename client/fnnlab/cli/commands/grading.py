"""The commands of `fnnlab assignment` for marks, corrections, grades and papers."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import fnnlab
from fnnlab.cli.options import (
    Dialect,
    Json,
    Yes,
    number,
)
from fnnlab.errors import Invalid
from fnnlab_shared.i18n import _

app = Typer()
Which = Annotated[str, Argument(metavar="ASSIGNMENT", help="Its id, or a class for its newest.")]
Seat = Annotated[str | None, Option(help="Its number, pseudonym or id.")]


@app.command()
def correct(
    which: Which,
    file: Annotated[Path, Argument(help="The mended lesson file.")],
    keep_points: Annotated[bool, Option("--keep-points", help="Nobody loses points.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Mend an assignment's lesson, after seeing whose marks would change."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    drafts = client.lessons.drafts
    with drafts.opened(file, corrects=classwork.find(client, which).id) as draft:
        result = drafts.correct(draft.id, keep_points=keep_points)
        if dry_run or not as_json:
            output.show(result, as_json, *classwork.correction(result))
        if not dry_run:
            output.confirm(_("Apply this correction?"), yes)
            output.show(
                drafts.correct(draft.id, result.token, keep_points=keep_points),
                as_json,
                _("Corrected."),
            )


@app.command()
def mark(
    which: Which,
    seat: str,
    question: str,
    points: Annotated[str, Argument(help="A number, or `undo`.")],
    comment: str = "",
    version: Annotated[
        int | None, Option(help="The answer's, from `show`. A newer answer is not marked.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Mark free text, or override a mark."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found, given = classwork.find(client, which), None if points == "undo" else number(points)
    state = client.assignments.mark(
        found.id,
        classwork.seat_id(client, found, seat) or "",
        question,
        given,
        comment,
        version=version,
    )
    output.show(
        state, as_json, _("Answer: {given}", given=state.given or "–"), *classwork.outcome(state)
    )


@app.command()
def grades(
    which: Which,
    names: Annotated[
        Path | None, Option(help="A CSV of seats and Moodle users. It is not sent.")
    ] = None,
    dialect: Dialect = "standard",
    as_json: Json = False,
) -> None:
    """Print the grades as CSV, for Moodle's import."""
    from fnnlab.cli import classwork, name_list, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    if as_json and not names:
        return output.print_json(client.assignments.grades(found.id))
    sheet = client.assignments.grades_csv(found.id, "standard" if as_json else dialect)
    if names:
        sheet, left_out = name_list.with_names(sheet, names)
        if left_out:
            output.errors.print(
                _(
                    "Not in {names}, and so left out: {left_out}",
                    names=names,
                    left_out=", ".join(left_out),
                )
            )
    return output.print_csv(sheet.encode(), as_json)


@app.command()
def redeliver(which: Which, as_json: Json = False) -> None:
    """Send every score to the LMS again, over LTI."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    client.assignments.redeliver(found.id)
    output.show({"redelivering": found.id}, as_json, _("`fnnlab class watch` shows how it goes."))


@app.command()
def papers(
    which: Which,
    what: Literal["worksheet", "key", "report", "class-report"],
    file: Annotated[Path, Argument(help="An HTML file, to print.")],
    seat: Seat = None,
    as_json: Json = False,
) -> None:
    """Save worksheets, answer keys or reports."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    if file.suffix.lower() not in (".html", ".htm"):
        raise Invalid(_("Papers are HTML, so name an .html file. A browser prints it as PDF."))
    if what == "key":
        client.assignments.rehearse(found.id)
    if what == "class-report":
        file.write_text(client.assignments.class_report(found.id), "utf-8")
    else:
        file.write_text(
            client.assignments.papers(found.id, what, classwork.seat_id(client, found, seat)),
            "utf-8",
        )
    output.show({"file": file}, as_json, _("Saved {path}", path=file))
