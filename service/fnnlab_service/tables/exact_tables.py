"""An upload as a file from which another server gets the same bits, with nothing guessed again."""

from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import Field
from safetensors import SafetensorError

from fnnlab_service.tables.describing import describe
from fnnlab_service.tables.parsing import Parsed
from fnnlab_service.tables.reading.numerals import LARGEST
from fnnlab_shared.datasets.strokes import STYLES
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.packing import pack, unpack
from fnnlab_shared.specs.base import Request, parse
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.run import RunRequest

SUFFIX = ".safetensors"
Side = Annotated[int, Field(ge=1, le=1000)]


class About(Request):
    title: str = Field(max_length=100)
    credit: str = Field("", max_length=1000)
    suggested: dict[str, Any]
    image: Annotated[list[Side], Field(min_length=2, max_length=2)] | None
    columns: list[tuple[str, tuple[str, ...] | None]] = Field(min_length=1)


def written(table: Table, info: DatasetInfo) -> bytes:
    about = info.model_dump(include={"title", "credit", "suggested", "image"})
    about["columns"] = [(column.name, column.labels) for column in table.columns]
    values = {str(at): column.values for at, column in enumerate(table.columns)}
    return pack({"about": np.frombuffer(orjson.dumps(about), np.uint8), **values})


def is_one(content: bytes) -> bool:
    return content[4:10] == b'\0\0\0\0{"'  # the high bytes of its header's length, and the header


def read(content: bytes, limits: Limits) -> Parsed:
    try:
        arrays = unpack(content)
        about = About.model_validate_json(arrays["about"].tobytes())
        at_most(limits.max_columns, len(about.columns), _("columns"), "file")
        named = enumerate(about.columns)
        table = Table(tuple(Column(name, arrays[str(at)], labels) for at, (name, labels) in named))
        at_most(limits.max_rows, len(table), _("rows"), "file")
        is_sound = len(table) and all(_is_sound(column, len(table)) for column in table.columns)
    except (SafetensorError, KeyError, ValueError, TypeError):
        is_sound = False
    if not is_sound or len(dict(about.columns)) < len(about.columns):
        raise Invalid(_("This table is damaged."), field="file")
    features = parse(RunRequest, about.suggested | {"dataset": "any"}).features or ()
    if about.image and [*about.image, len(features)] not in ([n, n, n * n] for n in STYLES):
        raise Invalid(_("This table is damaged."), field="file")
    facts = about.model_dump(exclude={"columns"}) | describe(table)
    return Parsed(DatasetInfo(id="", **facts), table.packed)


def _is_sound(column: Column, rows: int) -> bool:
    if column.values.shape != (rows,) or column.values.dtype.char not in "efdB":  # B: pixels
        return False
    given, labels = column.tally[0], column.labels
    if labels is None:
        return bool(np.all(np.abs(given) <= LARGEST))
    return 0 < len(labels) == len(set(labels)) and bool(np.isin(given, range(len(labels))).all())
