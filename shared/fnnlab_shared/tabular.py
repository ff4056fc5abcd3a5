"""Every result as a table, for Jupyter or for pandas. A class says only what its rows are.

Columns have the API's names in every language, with a dot where the API nests them.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from html import escape
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar, get_args, get_origin

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 20, 20, 30  # that are shown; letters of a list
SINGLE = (str, int, float, datetime)

Item = TypeVar("Item")


class Tabular:
    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        return import_module("pandas").DataFrame(columns_of(self._rows()), index=self._index())

    def _rows(self) -> Any:
        """Records, or columns by name. Unless a class knows better, its last list of records."""
        name = _main_list(self)
        return getattr(self, name) if name else [self]

    def _index(self) -> Any:
        return None

    def _record(self) -> dict[str, Any]:
        """What it is as one row among others."""
        return vars(self)

    def _repr_html_(self) -> str:
        rows = self._rows()
        is_one = isinstance(rows, list) and len(rows) == 1 and rows[0] is self
        own = _flat(self._record()) if is_one else self._record()
        facts = [  # texts in full, as they may be warnings
            (name, "; ".join(value) if _is_texts(value) else value)
            for name, value in own.items()
            if not _is_blank(value) and (is_one or _is_texts(value) or isinstance(value, SINGLE))
        ]
        return html_table(facts, header=False) + ("" if is_one else _shown(rows, self._index()))


class _OwnRows(Tabular):
    def _rows(self) -> Any:
        return self

    def _repr_html_(self) -> str:
        return _shown(self)


class Rows(_OwnRows, list[Item]):
    """A list that is all at hand."""


class Listing(_OwnRows, Iterator[Item]):
    """A list whose pages are fetched as they are needed. `next` takes its first item off."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._rest, self._fetched = iter(items), list[Item]()

    def __iter__(self) -> Iterator[Item]:
        position = 0
        while self._has(position + 1):
            yield self._fetched[position]
            position += 1

    def __next__(self) -> Item:
        if not self:
            raise StopIteration
        return self._fetched.pop(0)

    def __bool__(self) -> bool:
        return self._has(1)

    def __len__(self) -> int:
        self._fetched += self._rest
        return len(self._fetched)

    def __getitem__(self, position: Any) -> Any:
        self._has(position + 1 if isinstance(position, int) and position >= 0 else len(self))
        return self._fetched[position]

    def __repr__(self) -> str:
        first = list(islice(self, MOST_ROWS))
        return repr(first)[:-1] + ", …" * self._has(MOST_ROWS + 1) + "]"

    def _has(self, count: int) -> bool:
        self._fetched += islice(self._rest, max(count - len(self._fetched), 0))
        return len(self._fetched) >= count


def columns_of(rows: Any) -> dict[str, Any]:
    """Those that nothing has a value in are left out."""
    if isinstance(rows, Mapping):
        return {name: each for name, each in _flat(rows).items() if each is not None}
    records = [_flat(each._record() if isinstance(each, Tabular) else each) for each in rows]
    names = dict.fromkeys(n for each in records for n, value in each.items() if value is not None)
    return {name: [_cell(each.get(name)) for each in records] for name in names}


def _cell(value: Any) -> Any:
    """pandas can group by a tuple, and not by a list."""
    return tuple(map(_cell, value)) if isinstance(value, list) else value


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        inner = value._record() if isinstance(value, Tabular) else value
        if isinstance(inner, dict) and not isinstance(value, list | Counter):
            flat |= _flat(inner, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def _main_list(result: Any) -> str | None:
    for name, field in reversed(getattr(type(result), "model_fields", {}).items()):
        kinds = get_args(field.annotation) if get_origin(field.annotation) is list else ()
        if any(hasattr(kind, "model_fields") for kind in kinds):
            return str(name)
    return None


def _shown(rows: Any, index: Any = None) -> str:
    """Its first rows. If it is too wide, the columns in which they all agree go first."""
    if isinstance(rows, Mapping):
        columns = ({} if index is None else {"": list(index)}) | columns_of(rows)
        count = max(map(len, columns.values()), default=0)
    else:
        first = list(islice(rows, MOST_ROWS + 1))
        columns, count = columns_of(first), len(first)
    texts = {name: list(map(_text, each[:MOST_ROWS])) for name, each in columns.items()}
    names = list(texts)
    if len(names) > MOST_COLUMNS and count > 1:
        names = [name for at, name in enumerate(names) if at < 3 or len(set(texts[name])) > 1]
    names = names[:MOST_COLUMNS]
    html = html_table([names, *zip(*(texts[name] for name in names), strict=True)])
    is_cut = count > MOST_ROWS or len(names) < len(texts)
    return html + "<p>… <code>to_frame()</code> has it all.</p>" * is_cut if count else "<p>–</p>"


def html_table(rows: Iterable[Iterable[Any]], header: bool = True) -> str:
    """With a heading in its first row, or else at the start of each."""
    lines = []
    for at, row in enumerate(rows):
        tags = (("th" if (at if header else n) == 0 else "td", cell) for n, cell in enumerate(row))
        lines.append("".join(f"<{tag}>{escape(_text(cell))}</{tag}>" for tag, cell in tags))
    # The class keeps MathJax from reading users' dollar signs as a formula.
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def html_text(*paragraphs: str, bold: bool = False) -> str:
    start = '<p class="tex2jax_ignore mathjax_ignore"' + ' style="font-weight:bold"' * bold
    return "".join(f"{start}>{escape(each)}</p>" for each in paragraphs if each)


def html_image(png: bytes, text: str) -> str:
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img alt="{escape(text)}" style="max-width:100%" src="{source}">'


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str | list) and not value)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Tabular) and not isinstance(value, list):
        value = value._record()
    if isinstance(value, dict):
        value = [f"{name}: {_text(each)}" for name, each in islice(value.items(), MOST_LETTERS)]
    if isinstance(value, list | tuple):
        text = ", ".join(map(_text, value[:MOST_LETTERS]))
        return f"[{text[:MOST_LETTERS]}{'…' * (len(text) > MOST_LETTERS)}]".replace(" ", "\xa0")
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return f"{value:.5g}" if isinstance(value, float) else "–" if value is None else str(value)
