"""A stored run's results, put back together."""

import gzip
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_service.tables.csv_export import Columns
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import NotFound, existing
from fnnlab_shared.i18n import _
from fnnlab_shared.results.heatmaps import Heatmap, Painter, compress
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_shared.specs.run import RunSpec

MANY_ROWS = 10_000
CELLS_AT_ONCE = 400_000


class RunReader:
    def __init__(self, store: Store, run: StoredRun) -> None:
        self.store, self.run, self.spec = store, run, run.state.spec

    @cached_property
    def examples(self) -> Examples:
        table = self.store.results.table(self.run.table)
        cached = _large_examples if len(table) > MANY_ROWS else _small_examples
        return cached(table, self.spec.model_dump_json())

    def metrics(self, first_epoch: int = 0) -> dict[str, Any]:
        layout = MetricLayout.of(self.spec)
        span = (first_epoch * layout.row_bytes, self.run.epochs * layout.row_bytes)
        return layout.read(self.store.results.metrics(self.run.computation, *span), first_epoch)

    def metric_columns(self, first_epoch: int = 0) -> Columns:
        """The same, flat, for a spreadsheet."""
        metrics = self.metrics(first_epoch)
        columns = {"epoch": metrics["epoch"]}
        for part in PARTS:
            columns |= {f"{part}_{name}": series for name, series in (metrics[part] or {}).items()}
        columns |= {name: metrics[name] for name in ("penalty", "dead_share")}
        norms = enumerate(metrics["gradient_norms"], 1)
        return [*columns.items(), *((f"gradient_norm_{layer}", each) for layer, each in norms)]

    def own_frames(self) -> list[int]:
        stored = self.store.results.frame_epochs(self.run.computation)
        return [epoch for epoch in stored if epoch < self.run.epochs]

    def frames(self) -> dict[int, str]:
        """Each frame's epoch, and the computation that holds it: the run's own, or a replay."""
        own = dict.fromkeys(self.own_frames(), self.run.computation)
        replays = self.store.runs.hidden(self.run.state.id).items()
        replayed = {
            int(name.split()[0]): r.computation
            for name, r in replays
            if r.state.status == "finished" and r.engine == self.run.engine  # unless begun anew
        }
        return dict(sorted((replayed | own).items()))

    def stored(self, kind: str, epoch: int, computation: str | None = None) -> bytes:
        """A frame's "weights" or "heatmaps" entry: the run's own, or that of a replay."""
        return next(self.each_stored(kind, [epoch], computation))

    def each_stored(
        self, kind: str, epochs: Sequence[int], computation: str | None = None
    ) -> Iterator[bytes]:
        """Fetched a few at a time, so that whoever stops early has not loaded the rest."""
        at_once = max(1, CELLS_AT_ONCE // self.spec.heatmaps.resolution**2)
        for start in range(0, len(epochs), at_once):
            some = epochs[start : start + at_once]
            found = self.store.results.frames(computation or self.run.computation, kind, some)
            for epoch, content in zip(some, found, strict=True):
                if content == b"":  # the run keeps no heatmaps, so this one is drawn now
                    model = self.model(epoch, self.stored("weights", epoch, computation))
                    painter = Painter(self.examples, self.spec.heatmaps.resolution)
                    content = compress(painter.heatmap(model.predictor, epoch))
                yield existing([] if content is None else [content])

    def heatmap(self, epoch: int) -> Heatmap:
        packed = gzip.decompress(self.stored("heatmaps", epoch))
        return Heatmap.from_packed(packed, self.run.state.data.classes)

    def no_frame(self) -> NotFound:
        return NotFound(
            _("This run has no frame. Its status is {status}.", status=self.run.state.status)
        )

    def last_model(self) -> FittedModel:
        if not (frames := self.own_frames()):
            raise self.no_frame()
        return self.model(frames[-1], self.stored("weights", frames[-1]))

    def model(self, epoch: int, stored_weights: bytes) -> FittedModel:
        return FittedModel(self.examples, stored_weights, epoch)


def _examples(table: Table, spec: str) -> Examples:
    return Examples(table, RunSpec.model_validate_json(spec))


_small_examples, _large_examples = (lru_cache(most)(_examples) for most in (8, 1))
