"""A path, a DataFrame or arrays, as the form in which the service takes a table."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from zipfile import ZipFile

import numpy as np

from fnnlab.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.datasets import PICTURE_ENDINGS

# What we write ourselves needs no guessing.
EXACTLY = {"separator": "comma", "decimal": "point", "header_row": 1, "header_rows": 1}


@dataclass(frozen=True)
class Form:
    name: str
    content: bytes
    fields: dict[str, Any]

    @property
    def parts(self) -> list[tuple[str, Any]]:
        """A list is sent as one field for each of its items."""
        fields = [
            (name, str(item))
            for name, value in self.fields.items()
            for item in (value if isinstance(value, list | tuple | set) else [value])
            if item is not None
        ]
        return [*fields, ("file", (self.name, self.content))]


@runtime_checkable
class Frame(Protocol):
    """A DataFrame, of pandas or its like."""

    columns: Any
    dtypes: Any


def as_form(data: Any, target: Any, reading: Mapping[str, Any]) -> Form:
    """`target` is the name of a column, or the values of one more."""
    known: dict[str, Any] = {}
    if isinstance(target, str):
        known["target"], target = target, None
    if isinstance(data, str | PathLike) and Path(data).is_dir():
        return Form(Path(data).resolve().name, _zipped(Path(data)), known | dict(reading))
    if isinstance(data, str | PathLike):
        return Form(Path(data).name, Path(data).read_bytes(), known | dict(reading))
    if hasattr(data, "columns") or isinstance(data, Mapping):
        columns = [(name, list(data[name])) for name in getattr(data, "columns", data)]
        kinds = {name: str(getattr(data[name], "dtype", "")) for name, _ in columns}
        known["categories"] = [name for name, kind in kinds.items() if kind == "category"]
    else:
        rows = np.asarray(data, object)
        columns = [(f"x{n}", list(each)) for n, each in enumerate(rows.reshape(len(rows), -1).T, 1)]
    if target is not None:
        columns.append(("y", np.ravel(target).tolist()))
        known["target"] = "y"
    if len({len(cells) for _, cells in columns}) != 1:
        raise Invalid(_("The columns must be of one length."))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(name for name, _ in columns)
    writer.writerows(zip(*(map(_cell, cells) for _, cells in columns), strict=True))
    return Form("table.csv", text.getvalue().encode("utf-8-sig"), EXACTLY | known | dict(reading))


def _zipped(folder: Path) -> bytes:
    """The pictures in its folders. Nothing else leaves this computer."""
    file = io.BytesIO()
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        for path in sorted(folder.glob("*/**/*")):
            if path.suffix.lower() in PICTURE_ENDINGS and path.is_file():
                archive.write(path, path.relative_to(folder))
    return file.getvalue()


def _cell(value: Any) -> str:
    return "NaN" if _is_gap(value) else str(value)


def _sent(value: Any) -> Any:
    """True and False are labels, as they are in an upload."""
    return None if _is_gap(value) else str(value) if isinstance(value, bool | np.bool_) else value


def label_values(labels: Collection[str]) -> dict[str, Any]:
    """The service's labels are texts. In a DataFrame they equal what pandas would have read."""
    if set(labels) <= {"True", "False"}:
        return {each: each == "True" for each in labels}
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", each) for each in labels)
    return {each: int(each) if are_whole else each for each in labels}


def _is_gap(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def in_portions(inputs: Any, features: list[str]) -> list[np.ndarray]:
    """New rows, from an array or a DataFrame, in pieces that stay well within a request's 1 MB."""
    if hasattr(inputs, "columns"):
        names = {str(name).strip().casefold(): name for name in inputs.columns}
        if absent := [name for name in features if name.casefold() not in names]:
            raise Invalid(_("There is no column {name!r}.", name=absent[0]), field="inputs")
        inputs = inputs[[names[name.casefold()] for name in features]].to_numpy()
    rows = np.vectorize(_sent, otypes=[object])(np.atleast_2d(np.asarray(inputs, object)))
    at_once = max(1, min(10_000, 30_000 // max(rows.shape[1], 1)))
    return [rows[start : start + at_once] for start in range(0, len(rows), at_once)]
