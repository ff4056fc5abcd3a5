"""`fnnlab lesson`: a teacher's lesson files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Yes, group
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, number

app = group("List, copy, check, upload and pass on lessons.")
Lesson = Annotated[str, Argument(help="Its id, from `fnnlab lesson list`.")]
File = Annotated[Path, Argument(help="TOML, with its tables and pictures beside it, or .fnnlab.")]


@app.command("list")
def list_lessons(as_json: Json = False) -> None:
    """List the lessons that you can assign."""
    from fnnlab.cli import output

    lessons = list(fnnlab.Client().lessons)
    rows = (
        [x.id, x.title, x.steps, number(x.points, "g"), "" if x.built_in else _("yours")]
        for x in lessons
    )
    output.show(
        lessons, as_json, output.table([_("Lesson"), _("Title"), _("Steps"), _("Points"), ""], rows)
    )


@app.command()
def guide(lesson: Lesson, as_json: Json = False) -> None:
    """Print a lesson's guide for teachers."""
    from fnnlab.cli import output

    found = fnnlab.Client().lessons.get(lesson)
    output.show(found, as_json, found.title, "", *found.guide.text.splitlines())


@app.command()
def copy(lesson: Lesson, file: Path, as_json: Json = False) -> None:
    """Save a lesson's file, to edit."""
    from fnnlab.cli import output

    if file.exists():
        raise Invalid(_("{file} exists already.", file=file))
    file.write_text(fnnlab.Client().lessons.source(lesson), "utf-8")
    output.show(
        {"file": file},
        as_json,
        _("Saved {file}. Give it an `id` of its own to keep both.", file=file),
    )


@app.command()
def check(file: File, as_json: Json = False) -> None:
    """Rehearse a lesson file, and list each problem with its line. Nothing stays stored."""
    from fnnlab.cli import output

    found = fnnlab.Client().lessons.rehearse(file)
    lines = [
        f"{file}:{each.line or 1}: {Invalid(each.detail, field=each.field, choices=each.choices)}"
        for each in found.problems
    ]
    verdict = _(
        "{file} is in order: {questions} questions, {points:g} points.",
        file=file,
        questions=found.questions,
        points=found.points,
    )
    output.show(found, as_json, *lines or [verdict])
    if lines:
        raise Invalid(_("{file} has {count} problem(s).", file=file, count=len(lines)))


@app.command()
def upload(file: File, as_json: Json = False) -> None:
    """Upload a lesson file with its tables and pictures, or replace yours of the same id."""
    from fnnlab.cli import output

    drafts = fnnlab.Client().lessons.drafts
    with drafts.opened(file) as draft:
        found = drafts.publish(draft.id, replace=True)
    said = _("Uploaded {id}. Assign it with `fnnlab assignment create`.", id=found.id)
    output.show(found, as_json, *draft.notes, said)


@app.command()
def export(lesson: Lesson, file: Path, as_json: Json = False) -> None:
    """Save a lesson with its tables and pictures as one .fnnlab file, to pass on."""
    from fnnlab.cli import output

    if file.exists():
        raise Invalid(_("{file} exists already.", file=file))
    file.write_bytes(fnnlab.Client().lessons.export(lesson))
    output.show({"file": file}, as_json, _("Saved {path}", path=file))


@app.command()
def preview(
    file: File, seat: Annotated[int, Option(help="Its number.")] = 1, as_json: Json = False
) -> None:
    """Show a lesson file as one seat would have it, with the solutions."""
    from fnnlab.cli import classwork, output

    drafts = fnnlab.Client().lessons.drafts
    with drafts.opened(file) as draft:
        drafts.check(draft.id)
        sheet = drafts.preview(draft.id, seat)
    output.show(sheet, as_json, *classwork.sheet(sheet))


@app.command("drafts")
def list_drafts(
    discard: Annotated[str | None, Option(metavar="DRAFT", help="Delete this one.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """List the drafts of the page's editor."""
    from fnnlab.cli import listings, output

    drafts = fnnlab.Client().lessons.drafts
    if discard:
        output.confirm(
            _("Discard the draft {title!r} for good?", title=drafts.get(discard).title), yes
        )
        drafts.delete(discard)
    every = list(drafts)
    rows = ([each.id, each.title, listings.when(each.changed)] for each in every)
    output.show(every, as_json, output.table([_("Draft"), _("Title"), _("Changed")], rows))


@app.command()
def delete(lesson: Lesson, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a lesson of yours. Its assignments stay."""
    from fnnlab.cli import output

    output.confirm(_("Delete the lesson {lesson} for good?", lesson=lesson), yes)
    fnnlab.Client().lessons.delete(lesson)
    output.show({"deleted": lesson}, as_json, _("Deleted {name}.", name=lesson))
