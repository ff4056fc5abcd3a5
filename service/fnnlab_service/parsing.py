"""Reading an uploaded file without holding up other requests.

All but small text files are read by a process of their own, `python -m fnnlab_service.parsing`. It
takes no turns from the API's threads, its memory is returned, and a hostile workbook ends only it.
"""

import gc
import json
import os
import resource
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import IO

from fnnlab_shared.datasets import suggestions
from fnnlab_shared.datasets.describing import describe
from fnnlab_shared.datasets.reading.reader import read_table
from fnnlab_shared.datasets.reading.sources import too_sprawling
from fnnlab_shared.datasets.reading.spans import quoted
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import language, later
from fnnlab_shared.specs.datasets import DatasetInfo, ReadingOptions
from fnnlab_shared.specs.limits import Limits

SMALL_BYTES = 60_000
MOST_SECONDS = 60
MOST_MEMORY = 1_500_000_000
MOST_NOTES = 100

_readers = threading.Semaphore(2)


@dataclass(frozen=True)
class Parsed:
    info: DatasetInfo  # with no id or title yet, and its notes in stored form
    packed: bytes


def parse_upload(file: IO[bytes], options: ReadingOptions, limits: Limits) -> Parsed:
    start = file.read(SMALL_BYTES)
    if len(start) < SMALL_BYTES and b"\0" not in start:  # every workbook has NULs
        return _parse(start, options, limits)
    task = [
        options.model_dump(),
        limits.model_dump(include=set(Limits.model_fields)),
        language.get(),
    ]
    command = [sys.executable, "-P", "-m", "fnnlab_service.parsing", json.dumps(task)]
    with _readers:
        try:
            done = subprocess.run(
                command,
                input=start + file.read(),
                capture_output=True,
                timeout=MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise too_sprawling() from None
    if done.returncode < 0 or b"MemoryError" in done.stderr:
        raise too_sprawling()
    if done.returncode:  # only the places are logged, as the message may quote the file
        places = [line.strip() for line in done.stderr.splitlines() if line.startswith(b"  File ")]
        raise RuntimeError(f"The reader crashed: {places}")
    head, _newline, packed = done.stdout.partition(b"\n")
    if not packed:
        raise Invalid(**json.loads(head))
    return Parsed(DatasetInfo.model_validate_json(head), packed)


def _parse(content: bytes, options: ReadingOptions, limits: Limits) -> Parsed:
    reading = read_table(content, options, limits)
    table = reading.table
    target = suggestions.default_target(table)
    features = suggestions.default_features(table, target)
    suggested = {
        "features": features or None,
        "target": target.name,
        **suggestions.general_settings(len(table)),
    }
    notes = reading.notes[:MOST_NOTES]
    if len(reading.notes) > MOST_NOTES:
        notes.append(
            later("There are {count:,} more notes.", count=len(reading.notes) - MOST_NOTES)
        )
    used = {target.name, *features}
    if left_out := [column.name for column in table.columns if column.name not in used]:
        notes.append(
            later(
                "Not suggested as features: {names}. They seem to identify rows, never vary or "
                "are often missing. You can still choose them.",
                names=quoted(left_out),
            )
        )
    facts = {"notes": notes, "read": reading.how, "suggested": suggested, **describe(table)}
    return Parsed(DatasetInfo(id="", title="", **facts), table.packed)


def _main() -> None:
    os.nice(2)
    gc.disable()  # it would look through millions of cells again and again, and find no cycle
    if sys.platform == "linux":  # macOS does not support this limit
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    options, limits, code = json.loads(sys.argv[1])
    language.set(code)
    try:
        parsed = _parse(sys.stdin.buffer.read(), ReadingOptions(**options), Limits(**limits))
    except Invalid as error:
        print(json.dumps({"detail": error.detail, "field": error.field, "choices": error.choices}))
    else:
        sys.stdout.buffer.writelines([parsed.info.model_dump_json().encode(), b"\n", parsed.packed])
    gc.freeze()  # spares the last collection too


if __name__ == "__main__":
    _main()
