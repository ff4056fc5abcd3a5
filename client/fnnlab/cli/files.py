"""A file named where a dataset is expected."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fnnlab.cli.options import Reading
from fnnlab.cli.output import errors
from fnnlab.cli.text import printable
from fnnlab.client import Client
from fnnlab.errors import Invalid


@contextmanager
def uploaded(client: Client, request: dict[str, Any], reading: Reading) -> Iterator[dict[str, Any]]:
    """The request with its file uploaded. If the run is then refused, a new upload goes again."""
    path = Path(str(request["dataset"])).expanduser()
    if not (path.suffix or path.is_file()):
        yield request
        return
    keep_case = {"letter_case": "distinct"} if request.get("letter_case") == "distinct" else {}
    dataset, is_new = client.datasets.find_or_upload(path, **vars(reading), **keep_case)
    done = "Uploaded" if is_new else "Found"
    said = f"{done} {dataset.title} as {dataset.id}: {dataset.rows:,} rows."
    for line in (said, *dataset.notes):
        errors.print(printable(line), soft_wrap=True)
    try:
        yield request | {"dataset": dataset.id}
    except Invalid:
        if is_new:
            client.datasets.delete(dataset.id)
        raise
