"""Reading an uploaded file without holding up other requests."""

import threading
from dataclasses import dataclass
from functools import partial
from typing import IO

from fnnlab_service.tables.isolation import Exhausted, isolated
from fnnlab_service.tables.picture_folders import is_archive, read_folders
from fnnlab_service.tables.reading.reader import read_table
from fnnlab_service.tables.reading.sources import too_sprawling
from fnnlab_service.tables.suggesting import described
from fnnlab_shared.i18n import language
from fnnlab_shared.specs.datasets import DatasetInfo, ReadingOptions
from fnnlab_shared.specs.limits import Limits

SMALL_BYTES = 60_000
MOST_MEMORY = 1_500_000_000

_readers = threading.Semaphore(2)


@dataclass(frozen=True)
class Parsed:
    info: DatasetInfo  # with no id or title yet, and its notes in stored form
    packed: bytes


def parse_upload(file: IO[bytes], options: ReadingOptions, limits: Limits) -> Parsed:
    # Plain limits: the settings that they come in hold secrets, and are slow to import.
    limits = Limits(**limits.model_dump(include=set(Limits.model_fields)))
    parse = partial(_parse, options=options, limits=limits, language_code=language.get())
    start = file.read(SMALL_BYTES)
    if len(start) < SMALL_BYTES and b"\0" not in start:  # every workbook has NULs
        return parse(start)
    try:
        with _readers:
            return isolated(partial(parse, start + file.read()), niceness=2, most_bytes=MOST_MEMORY)
    except Exhausted:
        raise too_sprawling() from None


def _parse(content: bytes, options: ReadingOptions, limits: Limits, language_code: str) -> Parsed:
    language.set(language_code)
    if is_archive(content):
        table, info = read_folders(content, options, limits)
        return Parsed(info, table.packed)
    reading = read_table(content, options, limits)
    return Parsed(described(reading, options, limits), reading.table.packed)
