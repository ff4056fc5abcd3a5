"""What a run on pictures can do besides: read drawings, and show why."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import orjson

from fnnlab import findings
from fnnlab.drawing import Epoch
from fnnlab.errors import Invalid
from fnnlab.findings import Findings
from fnnlab.results import Predicted
from fnnlab.submitted import Submitted
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.replies import RunState

MOST_DRAWINGS, MOST_POINTS = 100, 20_000  # in a request, which then stays within its 1 MB


def as_strokes(drawing: Any) -> list[Any]:
    try:
        return [np.asarray(stroke, float).tolist() for stroke in drawing]
    except (TypeError, ValueError):
        raise Invalid(_("A drawing is a list of strokes, each a list of points (x, y).")) from None


class ReadsPictures(Submitted[RunState]):
    def read(self, drawings: Iterable[Any], epoch: Epoch = "last") -> Predicted:
        """A drawing is a list of strokes, each of points (x, y) in any unit, y downwards."""
        replies = [
            orjson.loads(self._ready("/predict", "POST", body={"drawings": some}, epoch=epoch))
            for some in _in_portions(map(as_strokes, drawings))
        ]
        outputs, predicted = (
            np.array([row for reply in replies for row in reply[name]])
            for name in ("outputs", "predicted")
        )
        return Predicted(self.state.data.classes, outputs, predicted, [])

    def why(self, drawing: Any, epoch: Epoch = "last") -> Findings:
        """One drawing as the run sees it, and the pixels that decided."""
        body = {"drawings": [as_strokes(drawing)], "explain": True}
        reply = orjson.loads(self._ready("/predict", "POST", body=body, epoch=epoch))
        return self._transport.read(Findings, orjson.dumps(reply["findings"]))

    def unit_pictures(self, epoch: Epoch = "last", offset: int = 0, limit: int = 48) -> Findings:
        """The weights of the first layer's units."""
        return self._model(Findings, "/unit-pictures", epoch=epoch, offset=offset, limit=limit)

    def misread(self, epoch: Epoch = "last", offset: int = 0, limit: int = 48) -> Findings:
        """Held-out pictures that get the wrong class, the worst first."""
        return self._model(Findings, "/misread", epoch=epoch, offset=offset, limit=limit)

    def try_on(self, dataset: str | DatasetInfo, epoch: Epoch = "last") -> findings.Trial:
        """Its score on another dataset's pictures, less any that it has trained on."""
        name = dataset if isinstance(dataset, str) else dataset.id
        return self._model(findings.Trial, "/trial", epoch=epoch, dataset=name)


def _in_portions(drawings: Iterable[list[Any]]) -> Iterator[list[Any]]:
    portion, points = list[Any](), 0
    for drawing in drawings:
        size = sum(np.size(stroke) for stroke in drawing) // 2
        if portion and (len(portion) == MOST_DRAWINGS or points + size > MOST_POINTS):
            yield portion
            portion, points = [], 0
        portion.append(drawing)
        points += size
    yield portion
