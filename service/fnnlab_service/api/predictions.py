"""What a run's network says about its own rows, and about new ones."""

from typing import Any, Literal

import numpy as np
from flask import Response
from flask_restx import Namespace, Resource
from pydantic import ConfigDict, Field

from fnnlab_service.api.endpoint import Index, Limit, SheetQuery, endpoint, send_csv
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.api.uploads import UploadedFile
from fnnlab_service.csv_export import Cells, table_cells
from fnnlab_service.inspection.importance import importance
from fnnlab_service.model import Model
from fnnlab_service.new_rows import rows_from_cells, rows_from_table
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import Request
from fnnlab_shared.specs.replies import Importance, Predicted, PredictionColumns, Predictions

ns = Namespace("results")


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


class NewRows(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": [[2.5, 7.5]]}]})

    inputs: list[list[float | str]] = Field(
        min_length=1, max_length=10_000, description="A value for each feature, in original units."
    )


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
        facts = model.about_rows(which)
        features = table_cells(Table(tuple(chosen.features)), chosen.source_rows[which])
        columns = [*((name, facts[name]) for name in ("row", "part")), *features]
        columns += [
            ("target", facts["target"]),
            *_answer_cells(model, facts),
            ("loss", facts["loss"]),
        ]
        columns += [("baseline", facts["baseline"])] * bool(chosen.classes)
        return send_csv(columns, query, f"predictions-{run_id}")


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
    def post(self, run_id: str, body: NewRows, query: AtEpoch) -> dict[str, Any]:
        """Run the network on new rows."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        answer = model.answer(rows_from_cells(model.chosen.features, body.inputs))
        for index in np.flatnonzero(~np.isfinite(answer["logits"]).all(axis=1)).tolist():
            raise Invalid(_("These values are too large to compute with."), field=f"inputs.{index}")
        return {"classes": model.chosen.classes, **answer, "predicted": list(answer["predicted"])}


@ns.route("/runs/<run_id>/predict.csv")
class PredictFile(Resource):
    @endpoint("text/csv", also=MAY_REPLAY)
    def post(self, run_id: str, file: UploadedFile, query: FileQuery) -> Response:
        """Run the network on the rows of a file.

        The reply is the file's table with the answers beside it. A row that lacks a feature gets
        none. Nothing is stored.
        """
        model, parsed = find_frame(run_id, query.epoch, query.wait).model(), file.read()
        table, how = Table.from_packed(parsed.packed), parsed.info.read
        rows = rows_from_table(
            model.chosen.features, table, has_header=bool(how and how.header_row)
        )
        answer = model.answer(rows)
        blank = np.isnan(rows).any(axis=1) | ~np.isfinite(answer["logits"]).all(axis=1)
        answer["outputs"][blank] = np.nan
        if model.chosen.classes:
            answer["predicted"] = np.where(blank, "", answer["predicted"]).tolist()
        columns = [*table_cells(table), *_answer_cells(model, answer)]
        return send_csv(columns, query, f"predicted-{run_id}")


def _answer_cells(model: Model, answer: dict[str, Any]) -> list[tuple[str, Cells]]:
    if model.spec.task == "autoencoder":
        rebuilt = zip(model.examples.input_names, answer["outputs"].T, strict=True)
        return [(f"rebuilt {name}", values) for name, values in rebuilt]
    shares = zip(model.chosen.classes, answer["outputs"].T, strict=False)
    return [("predicted", answer["predicted"]), *((f"p({name})", p) for name, p in shares)]
