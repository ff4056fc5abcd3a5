"""`fnnlab lesson`: a teacher's lesson files."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import fnnlab
from fnnlab.cli.options import Json, Yes, group
from fnnlab.cli.text import read_text
from fnnlab_shared.errors import Invalid

app = group("List, copy, check and upload lessons.")
Lesson = Annotated[str, Argument(help="Its id, from `fnnlab lesson list`.")]


@app.command("list")
def list_lessons(as_json: Json = False) -> None:
    """List the lessons that you can assign."""
    from fnnlab.cli import output

    lessons = list(fnnlab.Client().lessons)
    rows = (
        [x.id, x.title, x.steps, f"{x.points:g}", "" if x.built_in else "yours"] for x in lessons
    )
    output.show(lessons, as_json, output.table(["Lesson", "Title", "Steps", "Points", ""], rows))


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
        raise Invalid(f"{file} exists already.")
    file.write_text(fnnlab.Client().lessons.source(lesson), "utf-8")
    output.show({"file": file}, as_json, f"Saved {file}. Give it an `id` of its own to keep both.")


@app.command()
def check(file: Path, as_json: Json = False) -> None:
    """Check a lesson file. Nothing is stored."""
    from fnnlab.cli import output

    found = fnnlab.Client().lessons.check(read_text(file))
    output.show(
        found,
        as_json,
        f"{found.id} is in order: {found.questions} questions, {found.points:g} points.",
    )


@app.command()
def upload(file: Path, as_json: Json = False) -> None:
    """Upload a lesson file, or replace yours of the same id."""
    from fnnlab.cli import output

    found = fnnlab.Client().lessons.upload(read_text(file))
    output.show(found, as_json, f"Uploaded {found.id}. Assign it with `fnnlab assignment create`.")


@app.command()
def delete(lesson: Lesson, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a lesson of yours. Its assignments stay."""
    from fnnlab.cli import output

    output.confirm(f"Delete the lesson {lesson} for good?", yes)
    fnnlab.Client().lessons.delete(lesson)
    output.show({"deleted": lesson}, as_json, f"Deleted {lesson}.")
