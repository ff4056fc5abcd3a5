"""What a run's network says about its own rows, and about new ones."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, Literal

import numpy as np
from flask import Response
from flask_restx import Namespace, Resource
from pydantic import ConfigDict, Field

from fnnlab_service.api.endpoint import Index, Limit, SheetQuery, endpoint, send_csv
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.api.uploads import UploadedFile
from fnnlab_service.http.lab import lab
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.importance import importance
from fnnlab_service.inspection.pictures import evidence, shape_of, style_of
from fnnlab_service.tables.csv_export import (
    Cells,
    Columns,
    Dialect,
    RowsOnDemand,
    heading,
    table_cells,
)
from fnnlab_service.tables.new_rows import doubts, reading_options, rows_from_cells, rows_from_table
from fnnlab_shared.datasets.strokes import rasterised
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, recall
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.spans import spans
from fnnlab_shared.specs.base import Request
from fnnlab_shared.specs.collections import Strokes
from fnnlab_shared.specs.datasets import Cell, DatasetInfo
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.replies import (
    Importance,
    Predicted,
    PredictionColumns,
    Predictions,
    RunData,
)

ns = Namespace("results")
MOST_ADVICE, MOST_REMARKS = 20, 5  # in a reply, and in one cell


class WhichRows(AtEpoch):
    sort: Literal["row", "-row", "loss", "-loss"] = Field("row", description="-loss: worst first.")
    part: Literal["train", "validation", "test", "unused"] | None = None
    row: Index | None = Field(None, description="Only this source row.")
    wrong: bool = Field(False, description="Only rows that are given the wrong class.")


class RowsPage(WhichRows):
    limit: Limit = 100
    offset: Index = 0


class ColumnsPage(WhichRows):
    offset: Index = 0


class RowsSheet(WhichRows, SheetQuery):
    pass


class FileQuery(AtEpoch, SheetQuery):
    pass


Inputs = Annotated[
    list[list[Cell]],
    Field(
        min_length=1,
        max_length=10_000,
        description="A value for each feature, in original units; null for a gap.",
    ),
]


class NewRows(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": [[2.5, 7.5]]}]})

    inputs: Inputs


class RowsOrDrawings(Request):
    model_config = NewRows.model_config

    inputs: Inputs | None = None
    drawings: Annotated[list[Strokes], Field(min_length=1, max_length=100)] | None = Field(
        None, description="In place of `inputs`, for a run on pictures."
    )
    explain: bool = Field(False, description="For one picture: also show which pixels decided.")


@ns.route("/runs/<run_id>/predictions")
class OwnRows(Resource):
    @endpoint(Predictions, also=MAY_REPLAY)
    def get(self, run_id: str, query: RowsPage) -> dict[str, Any]:
        """Get each row's outputs and loss."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        return model.rows(**query.model_dump(exclude={"epoch", "wait"}))


@ns.route("/runs/<run_id>/predictions/columns")
class OwnRowsAsColumns(Resource):
    @endpoint(PredictionColumns, also=MAY_REPLAY)
    def get(self, run_id: str, query: ColumnsPage) -> dict[str, Any]:
        """Get the same by column, in far longer pages. Go on from `offset` until `total`."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        return model.columns(**query.model_dump(exclude={"epoch", "wait"}))


@ns.route("/runs/<run_id>/predictions.csv")
class OwnRowsCsv(Resource):
    @endpoint("text/csv", also=MAY_REPLAY)
    def get(self, run_id: str, query: RowsSheet) -> Response:
        """Download each row's outputs and loss."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        which, chosen = model.select(query.sort, query.part, query.row, query.wrong), model.chosen
        gaps = ((np.isnan(c.values[chosen.source_rows[which]]), c.name) for c in chosen.features)
        filled = _remarks(heading("filled", query.dialect), gaps, len(which), ", ")

        def columns(some: slice) -> Columns:
            facts = model.about_rows(which[some])

            def headed(*names: str) -> list[tuple[str, Cells]]:
                return [(heading(name, query.dialect), facts[name]) for name in names]

            used = zip(chosen.features, chosen.inputs[which[some]].T, strict=True)
            features = table_cells(Table(tuple(replace(c, values=values) for c, values in used)))
            found = [*headed("row", "part"), *features, *headed("target")]
            found += [*_answer_cells(model, facts, query.dialect), *headed("loss")]
            found += headed("baseline") * bool(chosen.classes)
            return found + [(title, cells[some]) for title, cells in filled]

        return send_csv(RowsOnDemand(len(which), columns), query, f"predictions-{run_id}")


@ns.route("/runs/<run_id>/importance")
class Importances(Resource):
    @endpoint(Importance, also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> Importance:
        """Get how much of its score the network loses when each column is shuffled.

        It is measured on held-out rows if there are any. Columns that say the same hide each other.
        """
        return importance(find_frame(run_id, query.epoch, query.wait).model())


@ns.route("/runs/<run_id>/predict")
class Predict(Resource):
    @endpoint(Predicted, also=MAY_REPLAY)
    def post(self, run_id: str, body: RowsOrDrawings, query: AtEpoch) -> dict[str, Any]:
        """Run the network on new rows, or on drawings."""
        frame = find_frame(run_id, query.epoch, query.wait)
        model, data = frame.model(), frame.reader.run.state.data
        rows = _rows_of(body, model, data)
        for index, at in np.argwhere(np.isnan(model.chosen.filled(rows))).tolist():
            name = model.spec.features[at]
            detail = _("{name!r} has no value, and this run fills no gaps.", name=name)
            raise Invalid(detail, field=f"inputs.{index}")
        answer = model.answer(rows)
        for index in np.flatnonzero(~np.isfinite(answer["logits"]).all(axis=1)).tolist():
            raise Invalid(_("These values are too large to compute with."), field=f"inputs.{index}")
        facts: dict[str, Any] = {"classes": model.chosen.classes}
        facts["advice"] = [] if body.drawings else _advice(model, rows)
        facts["findings"] = None
        if body.explain:
            at_most(1, len(rows), _("pictures"), "explain")
            facts["findings"] = evidence(model, rows[0], style_of(data)).model_dump()
        return {
            "target": model.spec.target,
            **facts,
            **answer,
            "predicted": list(answer["predicted"]),
        }


@ns.route("/runs/<run_id>/predict.csv")
class PredictFile(Resource):
    @endpoint("text/csv", also=MAY_REPLAY)
    def post(self, run_id: str, file: UploadedFile, query: FileQuery) -> Response:
        """Run the network on the rows of a file.

        The reply is the file's table with the answers beside it, and a column of warnings if there
        are any. A row that lacks a feature gets no answer, unless the run fills gaps. Nothing is
        stored.
        """
        model = find_frame(run_id, query.epoch, query.wait).model()
        _info, table, rows = _read_for(model, file)
        warnings = doubts(model.examples, rows)
        warned = _remarks(heading("warning", query.dialect), warnings, len(rows), " ")

        def columns(some: slice) -> Columns:
            answer = model.answer(rows[some])
            blank = np.isnan(model.chosen.filled(rows[some])).any(axis=1)
            blank |= ~np.isfinite(answer["logits"]).all(axis=1)
            answer["outputs"][blank] = np.nan
            if model.chosen.classes:
                answer["predicted"] = np.where(blank, "", answer["predicted"]).tolist()
            found = [*table_cells(table, some), *_answer_cells(model, answer, query.dialect)]
            return found + [(title, cells[some]) for title, cells in warned]

        return send_csv(RowsOnDemand(len(rows), columns), query, f"predicted-{run_id}")


@ns.route("/runs/<run_id>/predict-preview")
class PredictPreview(Resource):
    @endpoint(DatasetInfo, also=MAY_REPLAY)
    def post(self, run_id: str, file: UploadedFile, query: AtEpoch) -> DatasetInfo:
        """See how a file of new rows is read. Its notes end with the warnings about its values."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        info, _table, rows = _read_for(model, file)
        info.notes = [*map(recall, info.notes), *_advice(model, rows)]
        return info


def _rows_of(body: RowsOrDrawings, model: FittedModel, data: RunData) -> Floats:
    if body.inputs and not body.drawings:
        return rows_from_cells(model.chosen.features, body.inputs)
    if body.inputs or not body.drawings:
        raise Invalid(_("Send either `inputs` or `drawings`."), field="inputs")
    style, limits = style_of(data), lab().settings
    shapes = [shape_of(each, limits, f"drawings.{n}") for n, each in enumerate(body.drawings)]
    return np.array([rasterised(each, style) for each in shapes], float)


def _read_for(model: FittedModel, file: UploadedFile) -> tuple[DatasetInfo, Table, Floats]:
    trained, features = lab().store.datasets.info(model.spec.dataset), model.chosen.features
    parsed = file.read(**reading_options(features, trained.read if trained else None))
    table, how = Table.from_packed(parsed.packed), parsed.info.read
    return parsed.info, table, rows_from_table(features, table, bool(how and how.header_row))


def _advice(model: FittedModel, rows: Floats) -> list[str]:
    advice = []
    for which, remark in islice(doubts(model.examples, rows), MOST_ADVICE):
        numbers = spans((np.flatnonzero(which) + 1).tolist())
        placed = _("Row(s) {rows}: {remark}", rows=numbers, remark=remark)
        advice.append(placed if len(rows) > 1 else remark)
    return advice


def _answer_cells(
    model: FittedModel, answer: dict[str, Any], dialect: Dialect
) -> list[tuple[str, Cells]]:
    if model.spec.task == "autoencoder":
        rebuilt = zip(model.examples.input_names, answer["outputs"].T, strict=True)
        return [(f"{heading('rebuilt', dialect)} {name}", values) for name, values in rebuilt]
    shares = zip(model.chosen.classes, answer["outputs"].T, strict=False)
    predicted = heading("predicted", dialect), answer["predicted"]
    return [predicted, *((f"p({name})", p) for name, p in shares)]


def _remarks(
    title: str, remarks: Iterable[tuple[np.ndarray, str]], rows: int, between: str
) -> list[tuple[str, Cells]]:
    """A column with each row's first few remarks, unless no row has any."""
    cells: list[list[str]] = [[] for _row in range(rows)]
    counts = np.zeros(rows, int)
    for which, text in remarks:
        for index in np.flatnonzero(which & (counts <= MOST_REMARKS)).tolist():
            cells[index].append(text if counts[index] < MOST_REMARKS else "…")
        counts += which
    return [(title, list(map(between.join, cells)))] if counts.any() else []
