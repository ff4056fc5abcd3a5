"""`fnnlab assignment`: giving a lesson to a class, and working on it."""

from datetime import datetime
from typing import Annotated, Any

from typer import Argument, Option

import fnnlab
from fnnlab.cli.commands import grading
from fnnlab.cli.commands.grading import Seat, Which
from fnnlab.cli.options import (
    ExternalId,
    Json,
    Showing,
    Waiting,
    Yes,
    flattened,
    group,
    moment,
    number,
)
from fnnlab.cli.spec_options import SpecOptions
from fnnlab.errors import Invalid
from fnnlab_shared.i18n import _

app = group("Assign, rehearse, answer, mark and grade a lesson.")
app.add_typer(grading.app)
Opens = Annotated[
    datetime | None, Option(parser=moment, metavar="TIME", help="Such as '2030-03-04 08:00'.")
]
Due = Annotated[
    datetime | None,
    Option(
        parser=lambda text: moment(text, end_of_day=True), metavar="TIME", help="A day or a time."
    ),
]
Attempts = Annotated[
    int | None, Option(min=0, help="For each question; 0 for no limit. [default: 3]")
]
Title = Annotated[str | None, Option(help="In place of the lesson's.")]
Scale = Annotated[
    str | None,
    Option(help="1-6, 0-15, none, or each grade's least percentage: 'A=90; B=72,5; F=0'."),
]
MOST_REDRAWS = 5


def _scale(text: str | None) -> dict[str, Any]:
    if text is None or "=" not in text:
        return {} if text is None else {"scale": None if text == "none" else text}
    steps = (step.rpartition("=") for step in text.split(";") if step.strip())
    return {"scale": [{"grade": g.strip(), "percent": number(p.strip(" %"))} for g, _, p in steps]}


def _terms(opens: datetime | None, due: datetime | None, attempts: int | None) -> dict[str, Any]:
    given = {"opens": opens, "due": due, "attempts": attempts}
    return {name: value or None for name, value in given.items() if value is not None}


@app.command()
def create(
    classroom: Annotated[str, Argument(metavar="CLASS")],
    lesson: str,
    title: Title = None,
    opens: Opens = None,
    due: Due = None,
    attempts: Attempts = None,
    scale: Scale = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same variants.")] = None,
    external_id: ExternalId = None,
    as_json: Json = False,
) -> None:
    """Assign a lesson to a class."""
    from fnnlab.cli import classwork, names, output

    client = fnnlab.Client()
    class_id = names.find_class(client, classroom).id
    terms = _terms(opens, due, attempts) | _scale(scale) | {"title": title, "seed": seed}
    made = client.assignments.create(class_id, lesson, external_id=external_id, **terms)
    output.show(
        made,
        as_json,
        classwork.assignments([made]),
        "",
        _("Next: fnnlab assignment rehearse {id} --redraw", id=made.id),
    )


@app.command("list")
def list_assignments(
    classroom: Annotated[str | None, Argument(metavar="CLASS", help="A seat needs none.")] = None,
    as_json: Json = False,
) -> None:
    """List a class's assignments."""
    from fnnlab.cli import classwork, names, output

    client = fnnlab.Client()
    class_id = client.me().class_id or names.find_class(client, classroom or "").id
    every = list(client.assignments.list(class_id))
    output.show(every, as_json, classwork.assignments(every))


@app.command()
def change(
    which: Which,
    title: Title = None,
    opens: Opens = None,
    due: Due = None,
    attempts: Attempts = None,
    scale: Scale = None,
    release: Annotated[bool | None, Option("--release/--withhold", help="The solutions.")] = None,
    archive: Annotated[
        bool | None, Option("--archive/--restore", help="Hide it from pupils. Grades stay.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change title, times, attempts or grade scale, release the solutions, or archive it."""
    from fnnlab.cli import classwork, output

    client, terms = fnnlab.Client(), _terms(opens, due, attempts) | _scale(scale)
    others = {"title": title, "released": release, "archived": archive}
    terms |= {name: value for name, value in others.items() if value is not None}
    changed = client.assignments.change(classwork.find(client, which).id, **terms)
    stays_closed = _("It stays closed, since it was released. See `fnnlab assignment extend`.")
    is_in_vain = changed.was_released and (release is False or due)
    output.show(
        changed, as_json, classwork.assignments([changed]), *[stays_closed] * bool(is_in_vain)
    )


@app.command()
def extend(
    which: Which,
    seats: Annotated[
        list[str] | None, Argument(help="Numbers or pseudonyms. None for all.")
    ] = None,
    due: Due = None,
    extra_attempts: Annotated[int | None, Option(min=0, help="For each question.")] = None,
    fresh_variant: Annotated[
        bool,
        Option("--fresh-variant", help="For seats that have had the solutions. Wrong answers go."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Give seats more time or attempts. Without either, those named lose theirs."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    ids = [classwork.seat_id(client, found, each) or "" for each in seats] if seats else None
    given = {"due": due, "extra_attempts": extra_attempts}
    terms = {name: value for name, value in given.items() if value is not None}
    taken_back = {"due": None, "extra_attempts": 0}
    client.assignments.extend(found.id, ids, fresh_variant=fresh_variant, **terms or taken_back)
    output.show({"extended": found.id}, as_json, _("Saved."))


@app.command()
def rehearse(
    which: Which,
    redraw: Annotated[
        bool,
        Option("--redraw", help="Replace variants that have a problem, with their saved numbers."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Run every seat's variant. Any that cannot be answered is reported."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    assignment_id = classwork.find(client, which).id
    result = client.assignments.rehearse(assignment_id)
    for _round in range(MOST_REDRAWS * redraw):
        if any(problem.can_redraw for problem in result.problems):
            result = client.assignments.rehearse(assignment_id, redraw=True)
    rows = [[each.pseudonym, each.prompt.text, each.cause] for each in result.problems]
    problems = output.table([_("Seat"), _("Question"), _("Problem")], rows)
    output.show(
        result,
        as_json,
        problems if rows else _("Every variant can be answered ({runs} runs).", runs=result.runs),
    )


@app.command()
def show(which: Which, seat: Seat = None, as_json: Json = False) -> None:
    """Show a seat's questions, answers and marks."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    sheet = client.assignments.get(found.id, classwork.seat_id(client, found, seat))
    output.show(sheet, as_json, *classwork.sheet(sheet))


@app.command()
@flattened
def run(which: Which, step: int, spec: SpecOptions, waiting: Waiting, showing: Showing) -> None:
    """Start a step's experiment, as a pupil. Options change its settings."""
    from fnnlab.cli import classwork, presenting

    presenting.check(showing)
    client = fnnlab.Client()
    presenting.see_through(
        classwork.start(client, classwork.find(client, which), step, spec), waiting, showing
    )


@app.command()
@flattened
def projector(which: Which, showing: Showing) -> None:
    """Set the class's games against the algorithms, in a lesson that has a game."""
    from fnnlab.cli import classwork, findings, output, presenting
    from fnnlab.findings import Findings

    presenting.check(showing)
    client = fnnlab.Client()
    gallery = client.assignments.gallery(classwork.find(client, which).id)
    if not gallery.findings:
        raise Invalid(_("This lesson has no game. Its projector, if it has one, is on the page."))
    found = Findings(**vars(gallery.findings))
    output.print_json(gallery) if showing.as_json else findings.describe(found)
    findings.save(found, showing)


@app.command(context_settings={"ignore_unknown_options": True})  # -5 is an answer, not an option
def answer(
    which: Which,
    question: str,
    text: Annotated[
        str | None, Argument(help="For a choice, its numbers. None for a goal.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Answer a question, as a pupil."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    state = classwork.answer(client, classwork.find(client, which), question, text)
    output.show(state, as_json, *classwork.outcome(state))


@app.command()
def delete(which: Which, yes: Yes = False, as_json: Json = False) -> None:
    """Delete an assignment with all answers and marks, for good."""
    from fnnlab.cli import classwork, output

    client = fnnlab.Client()
    found = classwork.find(client, which)
    output.confirm(
        _(
            "Delete {title!r} and {contents} for good?",
            title=found.title,
            contents=classwork.contents(client, [found]),
        ),
        yes,
    )
    client.assignments.delete(found.id)
    output.show({"deleted": found.id}, as_json, _("Deleted {name}.", name=found.id))
