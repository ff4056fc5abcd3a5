"""Everything stored about one seat, as a zip archive of plain formats."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from pydantic_core import to_json

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.sheets import Sheets
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.studies.bandits import bandit_reply
from fnnlab_service.studies.projections import ProjectionReader
from fnnlab_service.tables.csv_export import csv_pieces, table_cells
from fnnlab_shared.i18n import recall
from fnnlab_shared.specs.people import Seat


def export_seat(
    classwork: Classwork, seat: Seat, assignments: Sequence[StoredAssignment]
) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _files(classwork, seat, assignments):
            archive.writestr(name, content)
    file.seek(0)
    return file


def _files(
    classwork: Classwork, seat: Seat, assignments: Sequence[StoredAssignment]
) -> Iterator[tuple[str, str | bytes]]:
    yield "seat.json", seat.model_dump_json(indent=2, exclude={"token", "latest_run"})
    store = classwork.store
    for assignment in assignments:
        is_given = classwork.is_given_to(seat, assignment)
        if not (is_given or store.assignments.answers(assignment.id, [seat.id])[0].started):
            continue
        sheet = Sheets(classwork, assignment, "pupil" if is_given else "worksheet").of(seat.id)
        yield f"assignments/{assignment.id}.json", sheet.model_dump_json(indent=2)
    for upload in store.datasets.get(store.connection.all_of("datasets", seat.id)):
        name, info = f"datasets/{upload.dataset.id}", store.datasets.info(upload.dataset.id)
        if info and upload.dataset.load:
            info.notes = list(map(recall, info.notes))
            yield f"{name}.json", info.model_dump_json(indent=2)
            yield f"{name}.csv", "".join(csv_pieces(table_cells(upload.dataset.load())))
    for collection in store.collections.of_class(seat.class_id):
        if drawings := store.collections.drawings(collection.id, collection.of_seat(seat.id)):
            kept = {"name": collection.record["name"], "drawings": drawings}
            yield f"collections/{collection.id}.json", to_json(kept)
    for study in store.runs.studies(store.connection.all_of("studies", seat.id)):
        yield f"studies/{study.id}.json", to_json(study, indent=2)
    for projection in store.runs.projections(store.connection.all_of("projections", seat.id)):
        reply = ProjectionReader(store, projection).reply()
        yield (
            f"projections/{reply['id']}.json",
            orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY),
        )
    for bandit in store.runs.bandits(store.connection.all_of("bandits", seat.id)):
        as_json = orjson.dumps(bandit_reply(store, bandit), option=orjson.OPT_SERIALIZE_NUMPY)
        yield f"bandits/{bandit.state.id}.json", as_json
    for game in store.games.of(seat.id):
        yield f"games/{game.state.id}.json", game.state.model_dump_json(indent=2)
    for run in store.runs.get(store.connection.all_of("runs", seat.id)):
        reader, folder = RunReader(store, run), f"runs/{run.state.id}"
        yield f"{folder}/run.json", run.state.model_dump_json(indent=2)
        yield f"{folder}/metrics.csv", "".join(csv_pieces(reader.metric_columns()))
        for epoch, computation in reader.frames().items():
            weights = store.results.frame(computation, "weights", epoch)
            heatmap = store.results.frame(computation, "heatmaps", epoch)
            if weights and (model := reader.model(epoch, weights)).predictor.weight_layers():
                as_json = orjson.dumps(model.describe(), option=orjson.OPT_SERIALIZE_NUMPY)
                yield f"{folder}/weights/{epoch}.json", as_json
            elif weights:
                yield f"{folder}/models/{epoch}.safetensors", weights
            if heatmap:
                yield f"{folder}/heatmaps/{epoch}.safetensors.gz", heatmap
