"""Printing. In a pipe there is no colour, no box and no cursor movement."""

import csv
import io
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import typer
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fnnlab.cli.text import printable
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.lms import Link

PLAIN: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
console = Console(**PLAIN, width=None if sys.stdout.isatty() else 200)
errors = Console(**PLAIN, stderr=True)


def say(text: str = "", style: str = "") -> None:
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def print_json(value: Any) -> None:
    print(to_json(value, indent=2, ensure_ascii=True).decode())


def print_text(text: str) -> None:
    """A file's content: as it is into a pipe, and made safe for a terminal."""
    if sys.stdout.isatty():
        print("\n".join(map(printable, text.removeprefix("\ufeff").splitlines())))
    else:
        sys.stdout.buffer.write(text.encode())


def print_csv(content: bytes, as_json: bool) -> None:
    if as_json:
        print_json(list(csv.DictReader(io.StringIO(content.decode()))))
    else:
        print_text(content.decode())


def table(headers: Sequence[str], rows: Iterable[Iterable[object]], *, left: int = 99) -> Table:
    """The first `left` columns are aligned left and the others right."""
    result = Table(
        box=box.SIMPLE_HEAD if console.is_terminal else None, pad_edge=False, show_edge=False
    )
    for index, header in enumerate(headers):
        justify: Any = "left" if index < left else "right"
        result.add_column(printable(header), justify=justify, overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else printable(str(cell)) for cell in row))
    return result


def show(value: Any, as_json: bool, *pieces: str | Table) -> None:
    """`value` as JSON, or else the pieces."""
    if as_json:
        print_json(value)
        return
    for piece in pieces:
        say(piece) if isinstance(piece, str) else console.print(piece)


def show_link(link: Link, as_json: bool) -> None:
    """On one line, however long, so that it can be copied."""
    print_json(link) if as_json else print(printable(link.url))


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Invalid(_("{question} Pass --yes to go ahead.", question=question))
    typer.confirm(printable(question), abort=True, err=True)


def megabytes(size: int) -> str:
    return number(size / 1e6, ",.1f") + " MB"
