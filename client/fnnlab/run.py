"""A run on the service."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import orjson

from fnnlab.drawing import Drawable, Epoch
from fnnlab.errors import Invalid
from fnnlab.findings import Explanation, Findings
from fnnlab.pictures import ReadsPictures
from fnnlab.results import (
    Codes,
    Confusion,
    EpochMetrics,
    Heatmap,
    Metrics,
    Points,
    Predicted,
    Predictions,
    Weights,
)
from fnnlab.submitted import TIMEOUT
from fnnlab.tables import as_form, in_portions
from fnnlab.transport import Deadline
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs import replies
from fnnlab_shared.specs.captions import Captions, Confusions
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.lms import Link
from fnnlab_shared.specs.replies import FrameList, RunState
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.summary import UNFINISHED, Summary
from fnnlab_shared.wording import model_name

Export = Literal["metrics.csv", "predictions.csv", "model.json", "model.onnx"]


class Run(Drawable, ReadsPictures):
    route, reply = "runs", RunState

    def __repr__(self) -> str:
        spec = self.spec
        return (
            f"<Run {self.id}: {spec.target} in {spec.dataset}, {model_name(spec)}, {self.status}>"
        )

    @property
    def spec(self) -> RunSpec:
        return self.state.spec

    @property
    def data(self) -> replies.RunData:
        return self.state.data

    @property
    def summary(self) -> Summary | None:
        return self.state.summary

    @property
    def error(self) -> str | None:
        return self.state.error

    @property
    def runs(self) -> "list[Run]":
        return [self]

    def epochs(self, timeout: float = TIMEOUT) -> Iterator[EpochMetrics]:
        """Each epoch from 0 on, as it arrives, until the run ends."""
        deadline, after = Deadline(timeout, f"run {self.id}"), -1
        for seconds in deadline.polls():
            reply = self._json("/metrics", after=after, wait=seconds, deadline=deadline)
            yield from (EpochMetrics.from_reply(reply, i) for i in range(len(reply["epoch"])))
            after += len(reply["epoch"])
            if reply["status"] not in UNFINISHED:
                self.refresh()
                return

    def metrics(self, after: int = -1) -> Metrics:
        return Metrics.from_reply(self._json("/metrics", after=after))

    def frames(self) -> list[int]:
        """The epochs whose heatmap and weights are stored. Any other takes a replay."""
        return self._transport.fetch(FrameList, "GET", self._path + "/heatmaps").epochs

    def heatmap(self, epoch: Epoch = "last", resolution: int | None = None) -> Heatmap:
        packed = self._ready(f"/heatmaps/{epoch}.bin", resolution=resolution)
        return Heatmap.from_packed(packed, self.data.classes)

    def unit_maps(self, epoch: Epoch = "last", resolution: int | None = None) -> list[Floats]:
        """For each hidden layer, what its units give over the heatmap's grid: (units, y, x)."""
        reply = orjson.loads(self._ready("/units", epoch=epoch, resolution=resolution))
        return [np.array(layer) for layer in reply["layers"]]

    def weights(self, epoch: Epoch = "last") -> Weights:
        return Weights.from_reply(
            orjson.loads(self._ready("/weights", epoch=epoch)), self.spec.dtype
        )

    def explain(self, epoch: Epoch = "last", **focus: float | None) -> Explanation:
        """A perceptron's learning step, a point's neighbours, or a tree with a node's gains.

        `focus` takes `row`; or `x` and `y`, a place on the map; or a tree's `node`.
        """
        return self._model(Explanation, "/explanation", epoch=epoch, **focus)

    def codes(self, epoch: Epoch = "last") -> Codes:
        """Of an autoencoder: its bottleneck, and how PCA compares."""
        return self._model(Codes, "/codes", epoch=epoch)

    def findings(self) -> Findings:
        """Of an autoencoder."""
        return self._model(Findings, "/findings")

    @property
    def has_findings(self) -> bool:
        return self.spec.task == "autoencoder"

    def points(self) -> Points:
        return Points.from_reply(self._json("/points"))

    def rows(self, epoch: Epoch = "last", **which: Any) -> replies.Predictions:
        """One page of predictions. `which` takes sort, part, row, wrong, limit and offset."""
        return self._model(replies.Predictions, "/predictions", epoch=epoch, **which)

    def predictions(self, epoch: Epoch = "last", **which: Any) -> Predictions:
        """Every row, or those that `which` selects by sort, part, row and wrong."""
        pages: list[Predictions] = []
        while True:
            offset = sum(len(each.row) for each in pages)
            page = orjson.loads(
                self._ready("/predictions/columns", epoch=epoch, offset=offset, **which)
            )
            pages.append(Predictions.from_reply(page, self.spec.features))
            epoch = page["epoch"]  # "last" could move on between two pages
            if offset + len(page["row"]) >= page["total"]:
                return Predictions.joined(pages)

    def predict(self, inputs: Any, epoch: Epoch = "last") -> Predicted:
        """For new rows in original units: an array of (rows, features), or a DataFrame."""
        outputs, advice = [], []
        predicted: list[Any] = []
        for rows in in_portions(inputs, self.spec.features):
            body = {"inputs": rows}
            reply = orjson.loads(self._ready("/predict", "POST", body=body, epoch=epoch))
            outputs += reply["outputs"]
            after = _("Counted from row {row:,}: ", row=len(predicted) + 1) * bool(predicted)
            advice += [after + text for text in reply["advice"]]
            predicted += reply["predicted"]
        index = inputs.index if hasattr(inputs, "iloc") and inputs.ndim == 2 else None
        return Predicted(self.data.classes, np.array(outputs), np.array(predicted), advice, index)

    def predict_file(
        self, data: Any, epoch: Epoch = "last", dialect: str = "standard", **reading: Any
    ) -> bytes:
        """A table, as `client.datasets.upload` takes it, with the answers beside it, as CSV."""
        form = as_form(data, None, reading)
        return self._ready("/predict.csv", "POST", form=form, epoch=epoch, dialect=dialect)

    def preview_file(self, data: Any, **reading: Any) -> DatasetInfo:
        """How `predict_file` reads a table. The notes include warnings about its values."""
        form = as_form(data, None, reading)
        reply = self._ready("/predict-preview", "POST", form=form)
        return self._transport.read(DatasetInfo, reply)

    def importance(self, epoch: Epoch = "last") -> replies.Importance:
        """The score lost when each column is shuffled, largest first."""
        return self._model(replies.Importance, "/importance", epoch=epoch)

    def confusion(self, epoch: Epoch = "last", part: str | None = None) -> Confusion:
        """Of a part: by default the test rows, or else the validation or the training rows."""
        frame = self._model(Confusions, "/confusion", epoch=epoch).frames[0]
        for found in (each for each in frame.parts if part in (None, each.part)):
            return Confusion(**vars(found), epoch=frame.epoch, classes=self.data.classes)
        scored = [each.part for each in frame.parts]
        raise Invalid(_("This run has no such part."), field="part", choices=scored)

    def captions(self, beside: "Run | None" = None) -> Captions:
        """What the page says about it, or about the two side by side."""
        return self._model(Captions, "/captions", waits=False, beside=beside and beside.id)

    def export(self, what: Export, epoch: Epoch = "last", dialect: str = "standard") -> bytes:
        """The content of a file. The dialect "german" is for CSV that German Excel is to open."""
        query: dict[str, Any] = {} if what == "metrics.csv" else {"epoch": epoch}
        query |= {"dialect": dialect} if "csv" in what else {}
        return self._ready(f"/{what}", **query)

    def embed_link(
        self, kind: Literal["probability", "argmax", "report"] = "probability", seconds: int = 3600
    ) -> Link:
        """A URL for an <img> or an iframe, which needs no token and opens nothing else."""
        path, body = self._path + "/embed-link", {"kind": kind, "seconds": seconds}
        return self._transport.fetch(Link, "POST", path, body=body, repeatable=True)

    def _record(self) -> dict[str, Any]:
        """Its settings, named as in `vary`, and its summary."""
        state, summary = self.state, self.summary
        scores = dict(reversed(summary.parts.items())) | vars(summary) if summary else {}
        head: dict[str, Any] = {"id": self.id, "status": self.status, "dataset": self.spec.dataset}
        head |= (
            {"score": summary.judged[1].score, "scored_on": summary.judged[0]} if summary else {}
        )
        settings = {k: v for k, v in vars(self.spec).items() if k != "initial_weights"}
        sizes = {"size": scores.pop("model", None)}  # of a tree, say; `model` is in the spec
        return head | settings | scores | sizes | {"owner": state.owner, "created": state.created}

    def _json(self, tail: str, **options: Any) -> Any:
        return orjson.loads(self._transport.send("GET", self._path + tail, **options).content)
