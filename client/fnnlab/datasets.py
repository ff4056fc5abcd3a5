"""`client.datasets`"""

import io
from collections.abc import Iterable
from http import HTTPStatus
from importlib import import_module
from typing import Any

from fnnlab.school import Group
from fnnlab.tables import as_form, label_values
from fnnlab.transport import at
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.tabular import Listing


class Datasets(Group):
    def __iter__(self) -> Listing[DatasetInfo]:
        return self._transport.pages(DatasetInfo, "/datasets")

    def get(self, dataset_id: str, **generator: Any) -> DatasetInfo:
        return self._transport.fetch(DatasetInfo, "GET", at("datasets", dataset_id), **generator)

    def csv(self, dataset_id: str, **generator: Any) -> str:
        return self._transport.send("GET", at("datasets", dataset_id) + ".csv", **generator).text

    def frame(self, dataset_id: str, **generator: Any) -> Any:
        """Its rows, as a pandas DataFrame."""
        columns = self.get(dataset_id, **generator).columns
        kinds = {each.name: "str" for each in columns if each.kind == "category"}
        text = io.StringIO(self.csv(dataset_id, **generator))
        gaps = {"keep_default_na": False, "na_values": [""]}
        frame = import_module("pandas").read_csv(text, dtype=kinds, **gaps)
        for name in kinds:  # the file guards a spreadsheet against labels that look like formulas
            texts = frame[name].str.replace(r"^'(?=[-=+@\t\r])", "", regex=True)
            labels = texts.astype("category").cat
            frame[name] = labels.rename_categories(label_values(labels.categories))
        return frame

    def upload(self, data: Any, target: Any = None, **reading: Any) -> DatasetInfo:
        """A file's path, a DataFrame, a dict of columns, or arrays X and y.

        `target` may also name a column. `reading` overrides a guess: sheet, header_row,
        header_rows, encoding, decimal, separator or letter_case, or one of the lists
        missing_values, real_values, categories, numbers, features and leave_out.
        """
        form = as_form(data, target, reading)
        return self._transport.fetch(DatasetInfo, "POST", "/datasets", form=form)

    def find_or_upload(
        self, data: Any, target: Any = None, **reading: Any
    ) -> tuple[DatasetInfo, bool]:
        """`upload`, unless you have this very upload already. Also says whether it is new."""
        form = as_form(data, target, reading)
        reply = self._transport.send("POST", "/datasets", form=form, repeatable=True, reuse=True)
        info = self._transport.read(DatasetInfo, reply.content)
        return info, reply.status_code == HTTPStatus.CREATED

    def preview(self, data: Any, target: Any = None, **reading: Any) -> DatasetInfo:
        """What `upload` would make of it. Nothing is stored."""
        form = as_form(data, target, reading)
        return self._transport.fetch(
            DatasetInfo, "POST", "/dataset-preview", form=form, repeatable=True
        )

    def share(self, dataset_id: str, class_ids: Iterable[str]) -> DatasetInfo:
        """With exactly these classes; with none, it is private again."""
        body = {"classes": list(class_ids)}
        return self._transport.fetch(DatasetInfo, "PATCH", at("datasets", dataset_id), body=body)

    def delete(self, dataset_id: str, *, with_runs: bool = False) -> None:
        """Raises `Conflict` if runs use it, unless they are to go too."""
        self._transport.send("DELETE", at("datasets", dataset_id), with_runs=with_runs)
