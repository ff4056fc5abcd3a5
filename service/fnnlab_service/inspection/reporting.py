"""Drawing a run's picture or report without holding up other requests.

matplotlib holds the interpreter for seconds and keeps 60 MB, so a report is drawn by a process of
its own.
"""

import threading
from functools import cache, lru_cache, partial

from fnnlab_service.inspection.raster import heatmap_png
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.store import Store
from fnnlab_service.tables.isolation import Exhausted, isolated
from fnnlab_shared.errors import Unavailable, existing
from fnnlab_shared.i18n import _, language
from fnnlab_shared.plots.shown_run import ShownRun, last_epoch, telling_rows
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.metrics import Metrics
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.replies import Predictions
from fnnlab_shared.store.connection import Connection
from fnnlab_shared.wording import labels

MOST_WAITING = 32
_drawing, _painting = threading.Lock(), threading.Lock()
_places = threading.Semaphore(MOST_WAITING)


def picture_of(heatmap: Heatmap, points: Points, kind: str) -> bytes:
    with _painting:  # one at a time, so that a page full of them leaves the other cores free
        return heatmap_png(heatmap, points, kind)


def report_of(reader: RunReader) -> bytes:
    busy = Unavailable(_("Too many reports are being drawn. Try again soon."), retry_after=10)
    if not _places.acquire(blocking=False):
        raise busy
    try:
        with _drawing:
            state = reader.run.state
            return _drawn(
                reader.store.connection.url, state.id, language.get(), state.epoch, state.status
            )
    except Exhausted:
        raise busy from None
    finally:
        _places.release()


@lru_cache(maxsize=8)
def _drawn(redis_url: str, run_id: str, code: str, *_progress: object) -> bytes:
    return isolated(partial(_draw, redis_url, run_id, code), niceness=10)


def _draw(redis_url: str, run_id: str, code: str) -> bytes:
    from fnnlab_shared.plots.report import report  # loads matplotlib

    language.set(code)
    store = Store(Connection(redis_url), Limits())
    shown_runs = [_shown(RunReader(store, existing(store.runs.get([run_id]))))]
    return report(shown_runs, last_epoch(shown_runs)).encode()


def _shown(reader: RunReader) -> ShownRun:
    state = reader.run.state

    def rows(epoch: int) -> Predictions:
        model = reader.model(epoch, reader.stored("weights", epoch))
        return Predictions.model_validate(model.rows(**telling_rows(state.data)))

    metrics = Metrics.from_reply(reader.metrics())
    shown = Points.of(reader.examples), reader.own_frames(), cache(reader.heatmap), rows
    return ShownRun(labels([state.spec])[0], state, metrics, *shown)
