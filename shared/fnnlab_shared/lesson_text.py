"""A lesson's data as TOML text and back, and the line at which a field stands."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

import tomlkit

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

NOTHING = "{{}}"  # TOML has no null, which a setting such as the batch size can be
DEEPEST = 20
PICTURE = re.compile(r"!\[(?P<alt>[^]\n]{0,300})\]\((?P<name>[^()\n]{1,200})\)")
TABLE_PLACE = re.compile(r"\.(spec|vary|example|network|start|start\.base)\.dataset(\.\d)?$")
# Texts and comments, so that the brackets and line ends within them are passed over.
TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[][{}\n]''',
    re.DOTALL,
)


def loads(source: str) -> dict[str, Any]:
    try:
        data = tomllib.loads(source.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        detail = _("This is not valid TOML: {cause}", cause=str(error))
        raise Invalid(detail, field="source") from None
    check_depth(data)
    return dict(mapped(data, lambda leaf: None if leaf == NOTHING else leaf))


def dumps(data: dict[str, Any]) -> str:
    return tomlkit.dumps(mapped(data, lambda leaf: NOTHING if leaf is None else leaf))


def check_depth(node: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise Invalid(_("This is nested too deeply."), field="source")
    for inner in node.values() if isinstance(node, dict) else node if type(node) is list else ():
        check_depth(inner, depth + 1)


def mapped(node: Any, change: Callable[[Any], Any]) -> Any:
    """A copy, with each text, number and so on changed."""
    if isinstance(node, dict):
        return {key: mapped(inner, change) for key, inner in node.items()}
    return [mapped(inner, change) for inner in node] if isinstance(node, list) else change(node)


def walk(node: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """Everything in it, each with its dotted path."""
    yield place, node
    if isinstance(node, dict | list):
        for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
            yield from walk(inner, f"{place}.{key}".lstrip("."))


def line_of(source: str, field: str) -> int | None:
    """Where the field is given; or if it is missing, whatever should hold it.

    No TOML library keeps positions, so this finds the shortest beginning of the file that has it.
    """
    source, starts, depth = source.removeprefix("\ufeff") + "\n", [0], 0
    for token in TOKEN.finditer(source):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            starts.append(token.end())

    def places(end: int) -> set[str]:
        return {place for place, _node in walk(tomllib.loads(source[:end]))}

    nearest = max((p for p in places(len(source)) if f"{field}.".startswith(f"{p}.")), default="")
    if not nearest:
        return None
    statement = bisect_left(starts, True, key=lambda end: nearest in places(end)) - 1
    return source.count("\n", 0, starts[statement]) + 1


def table_places(data: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Wherever it names a table: the path, the list or dict that holds the name, and its key."""
    for place, holder in walk(data):
        if isinstance(holder, dict | list):
            for key, name in holder.items() if isinstance(holder, dict) else enumerate(holder):
                if isinstance(name, str) and TABLE_PLACE.search(f"{place}.{key}"):
                    yield f"{place}.{key}", holder, key


def files_named(data: dict[str, Any]) -> tuple[set[str], set[str]]:
    """Its tables and its pictures, whether they are stored or lie beside it."""
    texts = (node for _place, node in walk(data) if isinstance(node, str))
    pictures = {found["name"] for text in texts for found in PICTURE.finditer(text)}
    return {holder[key] for _place, holder, key in table_places(data)}, pictures
