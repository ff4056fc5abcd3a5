"""Collections: a class draws examples, and its teacher makes a dataset of them."""

from collections.abc import Sequence

from flask import Response, request
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import SEAT, STAFF
from fnnlab_service.api.datasets import dataset_info
from fnnlab_service.api.endpoint import Paging, Query, endpoint
from fnnlab_service.classroom import collecting
from fnnlab_service.http.lab import lab
from fnnlab_service.http.rationing import ration
from fnnlab_service.http.replies import send_json
from fnnlab_service.inspection.pictures import contact_sheet, shape_of
from fnnlab_service.store.collections import Entry, StoredCollection
from fnnlab_service.store.tokens import hashed
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.datasets.strokes import rasterised
from fnnlab_shared.errors import Conflict, Forbidden, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.collections import (
    Collection,
    CollectionChanges,
    CollectionRequest,
    DatasetRequest,
    Drawing,
    NewDrawing,
)
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.connection import new_id

ns = Namespace("collections")


class WhichDrawings(Paging):
    seat_id: str | None = None
    label: str | None = None


class Erasing(Query):
    with_runs: bool = Field(
        False,
        description="Also delete the runs on datasets that hold these drawings. Without it, such "
        "runs give a 409 that names them, and nothing is deleted.",
    )


class ErasingOfSeat(Erasing):
    seat_id: str


def _is_in_class(collection: StoredCollection) -> bool:
    who = access.caller()
    if who.role == "seat":  # of its own year, if an LMS's course has been reset
        return (who.class_id, who.year) == (collection.class_id, int(collection.record["year"]))
    return access.teaches(collection.class_id)


def _visible(collection_id: str) -> StoredCollection:
    for found in filter(_is_in_class, lab().store.collections.get([collection_id])):
        return found
    raise NotFound(_("There is no such collection."))


def _shown(collection: StoredCollection) -> Collection:
    who = access.caller()
    seat_id = who.id if who.role == "seat" else None
    return collecting.described(lab().store, collection, seat_id, lab().settings)


def _entries(collection: StoredCollection) -> list[Entry]:
    who = access.caller()
    return collection.of_seat(who.id) if who.role == "seat" else collection.entries


def check_losses(datasets: Sequence[str], query: Erasing, leaving: str = "") -> None:
    if not query.with_runs:
        classwork = lab().classwork
        using = {each.id: each for dataset in datasets for each in classwork.using(dataset)}
        titles = [a.terms.title or in_language(classwork.lesson(a).title) for a in using.values()]
        collecting.check_losses(lab().store, datasets, titles, leaving)


@ns.route("/classes/<class_id>/collections")
class OfClass(Resource):
    @endpoint(Collection, status=201, roles=STAFF)
    def post(self, class_id: str, body: CollectionRequest) -> Response:
        """Have a class draw examples of some labels."""
        access.visible_class(class_id)
        at_most(lab().settings.max_classes - 10, len(body.labels), _("classes"), "labels")
        made = lab().store.collections.create(class_id, body)
        return send_json(_shown(_visible(made)), 201, f"/collections/{made}")

    @endpoint(Page[Collection])
    def get(self, class_id: str, query: Paging) -> Page[Collection]:
        """List a class's collections, newest first."""
        if access.caller().class_id != class_id:
            access.visible_class(class_id)
        every = list(filter(_is_in_class, lab().store.collections.of_class(class_id)))[::-1]
        chosen, following = query.cut(every)
        return Page[Collection](items=list(map(_shown, chosen)), total=len(every), next=following)


@ns.route("/collections/<collection_id>")
class OneCollection(Resource):
    @endpoint(Collection)
    def get(self, collection_id: str) -> Collection:
        """Get a collection's counts and datasets, and for a seat what to draw next."""
        return _shown(_visible(collection_id))

    @endpoint(Collection, roles=STAFF)
    def patch(self, collection_id: str, body: CollectionChanges) -> Collection:
        """Rename, close or open a collection."""
        lab().store.collections.change(_visible(collection_id).id, body)
        return _shown(_visible(collection_id))

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, collection_id: str, query: Erasing) -> None:
        """Delete a collection, its drawings and its datasets for good."""
        collection = _visible(collection_id)
        if collection.entries:
            access.require_right_to_delete()
        check_losses(list(collection.datasets), query)
        lab().store.collections.delete(collection_id)


@ns.route("/collections/<collection_id>/drawings")
class Drawings(Resource):
    @endpoint(Drawing, status=201, roles=SEAT, idempotent=True)
    def post(self, collection_id: str, body: NewDrawing) -> Drawing:
        """Add a drawing."""
        collection, seat = _visible(collection_id), access.caller()
        if seat.preview:  # its next preview would erase it, and the class's runs with it
            raise Forbidden(_("A preview adds no drawings to the class's collection."))
        if body.label not in collection.labels:
            detail = _("{value!r} is not one of the choices.", value=body.label)
            raise Invalid(detail, field="label", choices=collection.labels)
        shape = shape_of(body.strokes, lab().settings, "strokes")
        strokes, retry = [each.tolist() for each in shape], request.headers.get("Idempotency-Key")
        drawing_id = hashed(repr((seat.id, retry, body.label, strokes)))[:12] if retry else new_id()
        drawing = Drawing(id=drawing_id, label=body.label, seat_id=seat.id, strokes=strokes)
        pixels = rasterised(shape).tobytes()
        lab().store.collections.add_drawing(collection, access.as_owner(), drawing, pixels)
        return drawing

    @endpoint(Page[Drawing])
    def get(self, collection_id: str, query: WhichDrawings) -> Page[Drawing]:
        """List the drawings, newest first. A seat gets only its own."""
        every = [
            each
            for each in reversed(_entries(_visible(collection_id)))
            if query.seat_id in (None, each.seat) and query.label in (None, each.label)
        ]
        left = [each for each in every if each.number <= (query.cursor or each.number)]
        items = lab().store.collections.drawings(collection_id, left[: query.limit])
        following = left[query.limit].number if len(left) > query.limit else None
        return Page[Drawing](items=items, total=len(every), next=following)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, collection_id: str, query: ErasingOfSeat) -> None:
        """Erase all of a seat's drawings. Datasets that hold any are replaced."""
        collection, seat = _visible(collection_id), access.visible_seat(query.seat_id)
        check_losses(collection.datasets_with(collection.of_seat(seat.id)), query)
        lab().store.collections.erase(collection_id, seat_id=seat.id)
        collecting.remake_datasets(lab().store)


@ns.route("/collections/<collection_id>/drawings/<drawing_id>")
class OneDrawing(Resource):
    @endpoint(None, status=204)
    def delete(self, collection_id: str, drawing_id: str, query: Erasing) -> None:
        """Erase a drawing. Datasets that hold it are replaced.

        A seat can take its own back until a dataset holds it.
        """
        collection = _visible(collection_id)
        if not (found := [each for each in _entries(collection) if each.id == drawing_id]):
            raise NotFound(_("There is no such drawing."))
        datasets = collection.datasets_with(found)
        if access.caller().role == "seat" and lab().store.datasets.get(datasets):
            raise Conflict(_("This drawing is in a dataset already. Ask your teacher to erase it."))
        check_losses(datasets, query)
        lab().store.collections.erase(collection_id, drawing_id=drawing_id)
        collecting.remake_datasets(lab().store)


@ns.route("/collections/<collection_id>/dataset")
class Made(Resource):
    @endpoint(DatasetInfo, status=201, roles=STAFF)
    def post(self, collection_id: str, body: DatasetRequest) -> Response:
        """Make a dataset of the drawings that are there now, and share it with the class.

        Its test part has other writers than its training part. Later drawings do not change it.
        """
        collection, owner = _visible(collection_id), access.caller().id
        ration(owner)
        made = collecting.make_dataset(lab().store, collection, owner, body.add_to)
        return send_json(dataset_info(made), 201, f"/datasets/{made}")


@ns.route("/collections/<collection_id>/findings")
class Sheet(Resource):
    @endpoint(Findings, roles=STAFF)
    def get(self, collection_id: str) -> Findings:
        """Get the newest drawings of each label as pictures, with no names."""
        collection = _visible(collection_id)
        newest = {label: list[Entry]() for label in collection.labels}
        for each in reversed(collection.entries):
            newest[each.label] += [each] * (len(newest[each.label]) < 12)
        pixels = lab().store.collections.pixels
        by_label = {
            name: list(pixels(collection_id, some).values()) for name, some in newest.items()
        }
        return contact_sheet(_shown(collection), by_label)
