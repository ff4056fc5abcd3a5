"""Datasets: the built-in ones, and uploads."""

import gzip
from dataclasses import replace
from functools import lru_cache
from typing import Any

from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import STAFF
from fnnlab_service.api.endpoint import Paging, Query, SheetQuery, endpoint, send_csv
from fnnlab_service.api.uploads import UploadedFile
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import JSON, send_json, send_zipped
from fnnlab_service.store.datasets import Upload
from fnnlab_service.tables.csv_export import table_cells
from fnnlab_service.tables.describing import describe
from fnnlab_shared.datasets.catalogue import Dataset, built_in, catalogue
from fnnlab_shared.datasets.pictures import PIXELS, SIDE
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Conflict, Forbidden, NotFound, just_deleted
from fnnlab_shared.i18n import _, recall, translated
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.datasets import DatasetInfo, Sharing
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.run import Generator

ns = Namespace("datasets")


class Drawing(Query):
    """For a generated dataset, as in a spec's `generator`."""

    size: int | None = None
    noise: float | None = None
    seed: int | None = None
    classes: int | None = None
    formula: str | None = None


class Download(Drawing, SheetQuery):
    pass


class Uploading(Query):
    reuse: bool = Field(False, description="If you have this very upload already, get that (200).")


class Deletion(Query):
    with_runs: bool = Field(False, description="Also delete every run and study that uses it.")


@ns.route("/datasets")
class Datasets(Resource):
    @endpoint(Page[DatasetInfo])
    def get(self, query: Paging) -> Response:
        """List the built-in datasets, then your own and your class's.

        Pictures of 28 × 28 are listed without their pixels' columns, and without a preview.
        """
        store, classwork = lab().store, lab().classwork
        given = filter(classwork.has_opened, classwork.given_to(access.caller()))
        lessons = (classwork.lesson(each) for each in given)
        assigned = store.datasets.get([name for lesson in lessons for name in lesson.datasets])
        own = [*store.datasets.ids(access.as_owner()), *(each.dataset.id for each in assigned)]
        names = [*catalogue(), *dict.fromkeys(own)]
        chosen, following = query.cut(names)
        items = [_in_brief(dataset_info(name)) for name in chosen]
        page = Page[DatasetInfo](items=items, total=len(names), next=following)
        return send_zipped(gzip.compress(page.model_dump_json().encode(), 1), JSON)

    @endpoint(DatasetInfo, status=201, also={200: DatasetInfo})
    def post(self, file: UploadedFile, query: Uploading) -> Response:
        """Upload a table (CSV, TSV, text, xlsx, xls, ods), or a zip with a folder for each label.

        It is private until it is shared, and never changes. `notes` lists every guess.
        """
        parsed = file.read()
        store, upload = lab().store.datasets, (access.as_owner(), parsed.info, parsed.packed)
        twin = store.twin(*upload) if query.reuse else None
        dataset_id = twin or store.add(*upload)
        return send_json(dataset_info(dataset_id), 200 if twin else 201, f"/datasets/{dataset_id}")


@ns.route("/dataset-preview")
class Preview(Resource):
    @endpoint(DatasetInfo)
    def post(self, file: UploadedFile) -> DatasetInfo:
        """See how a file would be read. Nothing is stored."""
        info = file.read().info
        return info.model_copy(update={"notes": list(map(recall, info.notes))})


@ns.route("/datasets/<dataset_id>")
class OneDataset(Resource):
    @endpoint(DatasetInfo)
    def get(self, dataset_id: str, query: Drawing) -> DatasetInfo:
        """Describe a dataset and its columns."""
        return dataset_info(dataset_id, query)

    @endpoint(DatasetInfo, roles=STAFF)
    def patch(self, dataset_id: str, body: Sharing) -> DatasetInfo:
        """Say which of your classes may use an upload of yours."""
        if _managed(dataset_id).owner.class_id:
            raise Forbidden(_("A seat's upload cannot be shared."))
        classes = [access.visible_class(each).id for each in dict.fromkeys(body.classes)]
        lab().store.datasets.share(dataset_id, classes)
        return dataset_info(dataset_id)

    @endpoint(None, status=204)
    def delete(self, dataset_id: str, query: Deletion) -> None:
        """Delete an upload for good. If runs or assignments use it, the reply is 409."""
        access.require_right_to_delete(_managed(dataset_id).owner)
        if lab().classwork.using(dataset_id) and not query.with_runs:
            detail = _("An assignment uses this dataset. To delete it anyway, do so with its runs.")
            raise Conflict(detail, field="with_runs")
        lab().store.datasets.delete(dataset_id, with_runs=query.with_runs)


@ns.route("/datasets/<dataset_id>.csv")
class DatasetCsv(Resource):
    @endpoint("text/csv")
    def get(self, dataset_id: str, query: Download) -> Response:
        """Download a dataset."""
        dataset = _visible(dataset_id)
        return send_csv(table_cells(_table(dataset, query)), query, dataset.id)


def _in_brief(info: DatasetInfo) -> DatasetInfo:
    if info.image != [SIDE, SIDE]:
        return info
    return info.model_copy(update={"columns": info.columns[len(PIXELS) :], "preview": []})


def _visible(dataset_id: str) -> Dataset:
    if dataset := access.usable_dataset(dataset_id):
        return dataset
    raise NotFound(_("There is no dataset {name!r}.", name=dataset_id), choices=list(catalogue()))


def _managed(dataset_id: str) -> Upload:
    _visible(dataset_id)
    for upload in lab().store.datasets.get([dataset_id]):
        if access.may_manage(upload.owner):
            return upload
    raise Forbidden(_("Only whoever uploaded a dataset can change it."))


def _table(dataset: Dataset, query: Drawing) -> Table:
    asked = query.model_dump(include=set(Drawing.model_fields), exclude_none=True)
    return dataset.table(parse(Generator, asked) if asked else None, lab().settings)


@lru_cache(maxsize=16)
def _described(table: Table) -> dict[str, Any]:
    return describe(table, len(PIXELS) if table.columns[0].name == PIXELS[0] else 0)


def dataset_info(dataset_id: str, query: Drawing | None = None) -> DatasetInfo:
    if dataset := built_in(dataset_id):
        texts = {"title": translated(dataset.title), "description": translated(dataset.description)}
        facts = vars(replace(dataset, **texts)) | _described(_table(dataset, query or Drawing()))  # type: ignore[arg-type]
        return DatasetInfo(**facts, credit=dataset.credit)
    _visible(dataset_id)
    store = lab().store.datasets
    uploads, info = store.get([dataset_id]), store.info(dataset_id)
    if not (uploads and info):
        raise just_deleted()
    info.id, info.owner, info.notes = dataset_id, uploads[0].owner.id, list(map(recall, info.notes))
    info.classes = uploads[0].classes if access.may_manage(uploads[0].owner) else []
    return info
