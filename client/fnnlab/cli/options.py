"""Options that several commands share."""

import dataclasses
import inspect
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import wraps
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fnnlab_shared.i18n import _

Dialect = Annotated[
    Literal["standard", "german"], typer.Option(help="`german` is for German Excel.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Limit = Annotated[int, typer.Option(min=1, help="How many to list.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
WithRuns = Annotated[
    bool,
    typer.Option("--with-runs", help="Also delete the runs that were trained on its drawings."),
]
Origins = Annotated[
    list[str] | None,
    typer.Option("--origin", help="A site that may frame the page and call the API. Repeatable."),
]


Remove = Annotated[bool, typer.Option("--remove", help="Take these away, and do not add them.")]
ExternalId = Annotated[
    str | None, typer.Option(help="An LMS's own id. What has it already is used.")
]


def amended(known: list[str], given: list[str] | None, remove: bool) -> list[str]:
    return sorted({*known} - {*(given or ())} if remove else {*known, *(given or ())})


def group(about: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # loading rich would double the time that --help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def number(text: str) -> float:
    """0.5 or 0,5"""
    try:
        return float(str(text).replace(",", "."))
    except ValueError:
        raise typer.BadParameter(_("{text!r} is not a number.", text=text)) from None


def moment(text: str, end_of_day: bool = False) -> datetime:
    """A local time. A day alone stands for its start, or its end."""
    for day, time in product(("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y"), ("", " %H:%M", "T%H:%M")):
        with suppress(ValueError):
            found = datetime.strptime(text.strip(), day + time)
            return (found + timedelta(days=1, seconds=-1) * (end_of_day and not time)).astimezone()
    raise typer.BadParameter(
        _("{text!r} is not like 2030-07-31, 31.07.2030 or '2030-07-31 08:00'.", text=text)
    )


def decimal(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, parser=number, metavar="NUMBER")


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of a dataclass parameter as options, so that commands can share a set."""
    own = inspect.signature(command).parameters
    bundles: dict[str, Any] = {
        name: each.annotation
        for name, each in own.items()
        if dataclasses.is_dataclass(each.annotation)
    }
    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (
            inspect.signature(bundles[name]).parameters.values() if name in bundles else [parameter]
        )
    ]

    @wraps(command)
    def call(**values: Any) -> None:
        for name, bundle in bundles.items():
            values[name] = bundle(
                **{f.name: values.pop(f.name) for f in dataclasses.fields(bundle)}
            )
        command(**values)

    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call


@dataclasses.dataclass
class Showing:
    """What to do with results."""

    out: Annotated[
        list[Path] | None,
        typer.Option("--out", "-o", help="Save as .png, .svg, .pdf, .html or .gif. Repeatable."),
    ] = None
    epoch: Annotated[str | None, typer.Option(help="The epoch of the maps, `last` or `best`.")] = (
        None
    )
    as_json: Json = False


@dataclasses.dataclass
class Whose:
    """Which work to list, newest first."""

    limit: Limit = 20
    seat: Annotated[
        str | None, typer.Option(help="A seat's: by its id, or with --class as you like.")
    ] = None
    classroom: Annotated[str | None, typer.Option("--class", help="A class's.")] = None
    as_json: Json = False

    def show(self, kind: str) -> None:
        """`kind` names both the library's list and its table."""
        from fnnlab.cli import listings, names, output
        from fnnlab.client import Client

        client, seat = Client(), self.seat
        found = names.find_class(client, self.classroom) if self.classroom else None
        seat = names.find_seat(found, seat).id if found and seat else seat
        every = getattr(client, kind)(
            seat_id=seat, class_id=found.id if found and not seat else None
        )
        states = [each.state for each in islice(every, self.limit)]
        empty = _("There are none yet.") + _(" A class's are listed by --class.") * (
            not (found or seat)
        )
        output.show(states, self.as_json, getattr(listings, kind)(states) if states else empty)


@dataclasses.dataclass
class Waiting:
    wait: Annotated[bool, typer.Option(help="Wait for the results.")] = True
    timeout: Annotated[float, decimal(help="Seconds to wait at most.")] = 3600


@dataclasses.dataclass
class Reading:
    """How to read a table, where the guess is wrong."""

    sheet: Annotated[str | None, typer.Option(help="Of a workbook: name or position.")] = None
    header_row: Annotated[int | None, typer.Option(help="Of a file; 0 for none.")] = None
    header_rows: Annotated[int | None, typer.Option(help="Of a file: how many name columns.")] = (
        None
    )
    encoding: Annotated[
        str | None, typer.Option(help="Of a file: utf-8, utf-16, windows-1252, mac-roman or cp850.")
    ] = None
    missing_values: Annotated[
        list[str] | None, typer.Option("--missing-value", help="Marks a gap in a file. Repeatable.")
    ] = None
    real_values: Annotated[
        list[str] | None, typer.Option("--real-value", help="Is no gap, such as NA. Repeatable.")
    ] = None
    categories: Annotated[
        list[str] | None, typer.Option(help="Of a file: columns to read as categories.")
    ] = None
    numbers: Annotated[
        list[str] | None, typer.Option(help="Of a file: columns to read as numbers.")
    ] = None
    decimal: Annotated[str | None, typer.Option(help="Of a file: point or comma.")] = None
    pictures: Annotated[
        str | None,
        typer.Option(help="Of a zip archive: `drawings`, which are cut out, or `photos`."),
    ] = None
    separator: Annotated[
        str | None, typer.Option(help="Of a file: comma, semicolon, tab, bar, space or none.")
    ] = None
