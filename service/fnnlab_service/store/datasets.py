"""Uploaded datasets. A table is stored once, however many uploads and computations use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson

from fnnlab_service.store.submissions import Owner, Submissions
from fnnlab_shared.datasets.catalogue import Dataset, built_in
from fnnlab_shared.datasets.table import digest_of
from fnnlab_shared.errors import Conflict
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.store.connection import Connection, Script, key, new_id
from fnnlab_shared.store.results import Results


@dataclass(frozen=True)
class Upload:
    dataset: Dataset
    owner: Owner
    classes: list[str]
    is_collected: bool  # it holds pupils' drawings


def dataset_order(info: DatasetInfo, packed: bytes) -> tuple[int, dict[str, Any], str]:
    """For `add_dataset` in runs.lua: its size, the order, and its description."""
    described = info.model_dump_json()
    fields = {"title": info.title, "suggested": orjson.dumps(info.suggested).decode()}
    # Pictures bring their settings. A table's follow from the columns that a run chooses.
    fields |= {"side": str(info.image[0]), "source": info.credit} if info.image else {"tuned": "1"}
    order = {"id": new_id(), "table": digest_of(packed), "fields": fields}
    return len(packed) + len(described), order, described


class Datasets:
    def __init__(self, connection: Connection, results: Results, submissions: Submissions) -> None:
        self._connection, self._results, self._submissions = connection, results, submissions
        self._script = Script(connection.text, __package__, "runs")

    def add(self, owner: Owner, info: DatasetInfo, packed: bytes) -> str:
        size, order, described = dataset_order(info, packed)
        return self._submissions.place("add_dataset", [(owner, size, order)], described, packed)[0]

    def twin(self, owner: Owner, info: DatasetInfo, packed: bytes) -> str | None:
        """An upload of the owner's with the same name and table, read in the same way."""
        ids, table = self._connection.all_of("datasets", owner.id), digest_of(packed)
        for dataset_id, record in zip(ids, self._connection.records("dataset", ids), strict=True):
            if record.get("table") == table and self.info(dataset_id) == info:
                return dataset_id
        return None

    def get(self, ids: Sequence[str]) -> list[Upload]:
        uploads = []
        for dataset_id, record in zip(ids, self._connection.records("dataset", ids), strict=True):
            if record:
                suggested = orjson.loads(record["suggested"])
                load = partial(self._results.table, record["table"])
                kind: dict[str, Any] = {"uploaded": True, "tuned": "tuned" in record}
                if side := record.get("side"):
                    kind |= {"image": [int(side)] * 2, "source": record["source"]}
                dataset = Dataset(dataset_id, record["title"], suggested, load, **kind)
                owner = Owner(record["owner"], record.get("class"))
                classes = record.get("classes", "").split()
                uploads.append(Upload(dataset, owner, classes, "upto" in record))
        return uploads

    def find(self, name: str) -> Dataset | None:
        """Whoever's it is: for work whose right to use it was checked before."""
        return built_in(name) or next((upload.dataset for upload in self.get([name])), None)

    def info(self, dataset_id: str) -> DatasetInfo | None:
        text = self._connection.text.get(key("description", dataset_id))
        return DatasetInfo.model_validate_json(text) if text else None

    def ids(self, owner: Owner) -> list[str]:
        """The owner's own and those shared with their class, newest first."""
        indexes = [key("datasets", holder) for holder in (owner.id, owner.class_id) if holder]
        return list(reversed(self._connection.text.zunion(indexes, aggregate="max")))

    def share(self, dataset_id: str, classes: Sequence[str]) -> None:
        self._script("share_dataset", dataset_id, *classes)

    def delete(self, dataset_id: str, *, with_runs: bool) -> None:
        if runs := self._script("delete_dataset", dataset_id, int(with_runs)):
            detail = _(
                "{runs:,} run(s) use this dataset, so it was not deleted. Delete them first, or "
                "delete it with its runs.",
                runs=runs,
            )
            raise Conflict(detail, field="with_runs")
