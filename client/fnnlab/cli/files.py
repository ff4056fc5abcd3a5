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
from fnnlab_shared.i18n import _


@contextmanager
def uploaded(client: Client, request: dict[str, Any], reading: Reading) -> Iterator[dict[str, Any]]:
    """The request with its file uploaded. If the run is then refused, a new upload goes again."""
    path = Path(str(request["dataset"])).expanduser()
    if not (path.suffix or path.is_file()):
        for name in (name for name, value in vars(reading).items() if value not in (None, [])):
            raise Invalid(_("This says how to read a file, and the dataset is stored."), field=name)
        yield request
        return
    keep_case = {"letter_case": "distinct"} if request.get("letter_case") == "distinct" else {}
    dataset, is_new = client.datasets.find_or_upload(path, **vars(reading), **keep_case)
    done = _("Uploaded") if is_new else _("Found")
    said = _(
        "{done} {title} as {id}: {rows:,} rows.",
        done=done,
        title=dataset.title,
        id=dataset.id,
        rows=dataset.rows,
    )
    try:
        notes, target = dataset.notes, request.get("target")
        if target not in (None, dataset.suggested["target"]):  # some notes are about the target
            notes = client.datasets.preview(path, target, **vars(reading), **keep_case).notes
        for line in (said, *notes):
            errors.print(printable(line), soft_wrap=True)
        yield request | {"dataset": dataset.id}
    except Invalid:
        if is_new:
            client.datasets.delete(dataset.id)
        raise
