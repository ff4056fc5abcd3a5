"""Keeping a run within the limits: a default gives way, while a user's own choice is refused."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace

from fnnlab_shared.datasets.catalogue import built_in
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.models.model import Size
from fnnlab_shared.planning.cost import Cost, DescentCost, FittingCost
from fnnlab_shared.specs.limits import MEGABYTE, Limits, at_most
from fnnlab_shared.specs.run import RunRequest

MOST_FULL_TABLES = 5
USUAL_BATCH = 256
MOST_ASKING_STEPS = 40
MOST_GRID_VALUES = 10_000_000  # cells times inputs


def check_sizes(spec: RunRequest, limits: Limits) -> None:
    hidden, field = spec.architecture.hidden, "architecture.hidden"
    at_most(limits.max_hidden_layers, len(hidden), _("hidden layers"), field)
    at_most(limits.max_units, max(hidden, default=0), _("units in a layer"), field)
    at_most(limits.max_epochs, spec.training.epochs, _("epochs"), "training.epochs")
    at_most(
        limits.max_resolution, spec.heatmaps.resolution, _("cells a side"), "heatmaps.resolution"
    )


def check_generated(requests: Iterable[RunRequest], limits: Limits, field: str) -> None:
    """The tables of one request are all in memory at once, so they are counted before any is."""
    sizes = {}
    for request in requests:
        dataset = built_in(request.dataset)
        if dataset and (generator := dataset.generator(request.generator)):
            rows = generator.size * (1 + len(generator.formula or "") // 50)  # by their work
            sizes[dataset.id, generator.model_dump_json()] = min(rows, limits.max_rows)
    at_most(MOST_FULL_TABLES * limits.max_rows, sum(sizes.values()), _("generated rows"), field)


def fit(cost: Cost, request: RunRequest, limits: Limits) -> Cost:
    if isinstance(cost, DescentCost):
        cost = _fit_step(cost, request, limits)
    elif isinstance(cost, FittingCost):
        _check_fitting(cost, limits)
    cost = _fit_storage(_fit_heatmap(cost, request, limits), request, limits)
    if cost.seconds > limits.max_run_seconds:
        cause = _(
            "This run would compute for about {seconds:,.0f} s; the limit is {limit:g} s.",
            seconds=cost.seconds,
            limit=limits.max_run_seconds,
        )
        if not cost.spec.takes("training.epochs"):
            raise _too_large_a_model(cost, cause)
        epochs = int(cost.spec.training.epochs * limits.max_run_seconds / cost.seconds)
        remedy = _("Use about {epochs:,} epochs or a smaller model.", epochs=epochs)
        raise Invalid(f"{cause} {remedy}", field="training.epochs")
    return cost


def _check_fitting(cost: FittingCost, limits: Limits) -> None:
    def too_large(size: Size) -> bool:
        effort = cost.model.effort(size)
        # The service answers for all rows within one request.
        asking = (size.rows + cost.rows - cost.batch) * effort.search_seconds / MOST_ASKING_STEPS
        too_slow = max(effort.step_seconds, asking) > limits.max_step_seconds
        return too_slow or effort.step_bytes > limits.max_step_mb * MEGABYTE

    cost.model.check(size := cost.size(cost.batch))
    if not too_large(size):
        return
    if most := _largest(size.rows, lambda rows: too_large(size._replace(rows=rows))):
        at_most(most, size.rows, _("training rows"), "split.train")
    most = _largest(size.inputs, lambda inputs: too_large(size._replace(inputs=inputs)))
    field = "training.optimizer" if cost.spec.takes("training.optimizer") else "features"
    at_most(most, size.inputs, _("inputs"), field)


def _fit_step(cost: DescentCost, request: RunRequest, limits: Limits) -> Cost:
    def too_large(rows: int) -> bool:
        too_slow = cost.step_seconds(rows) > limits.max_step_seconds
        return too_slow or cost.step_bytes(rows) > limits.max_step_mb * MEGABYTE

    if not too_large(cost.batch):
        return cost
    fitting = _largest(min(cost.batch, USUAL_BATCH), too_large)
    if fitting and "batch_size" not in request.training.model_fields_set:
        return _with(cost, "training", batch_size=fitting)
    cause = _(
        "A step on {rows:,} rows would take about {seconds:.2f} s and {size:,.0f} MB; the limits "
        "are {most_seconds:g} s and {most_size:g} MB.",
        rows=cost.batch,
        seconds=cost.step_seconds(cost.batch),
        size=cost.step_bytes(cost.batch) / MEGABYTE,
        most_seconds=limits.max_step_seconds,
        most_size=limits.max_step_mb,
    )
    if not fitting:
        raise _too_large_a_model(cost, cause)
    remedy = _("Use a batch size of {rows}.", rows=fitting)
    raise Invalid(f"{cause} {remedy}", field="training.batch_size")


def finest_resolution(cost: Cost, asked: int, limits: Limits) -> int:
    """A frame cannot be interrupted, so it has the time limit of a step."""

    def too_large(side: int) -> bool:
        too_many = cost.cells(side) * cost.inputs > MOST_GRID_VALUES
        return too_many or cost.frame_seconds(side) > limits.max_step_seconds

    return _largest(min(asked, limits.max_resolution), too_large)


def too_fine(fitting: int, field: str) -> Invalid:
    return Invalid(
        _("For this model the limit is {cells} cells a side.", cells=fitting), field=field
    )


def _fit_heatmap(cost: Cost, request: RunRequest, limits: Limits) -> Cost:
    fitting = finest_resolution(cost, cost.spec.heatmaps.resolution, limits)
    if fitting == cost.spec.heatmaps.resolution:
        return cost
    if fitting >= 2 and "resolution" not in request.heatmaps.model_fields_set:
        return _with(cost, "heatmaps", resolution=fitting)
    raise too_fine(fitting, "heatmaps.resolution")


def _fit_storage(cost: Cost, request: RunRequest, limits: Limits) -> Cost:
    excess = cost.stored_bytes - limits.max_run_mb * MEGABYTE
    if excess <= 0:
        return cost
    fitting = int(cost.frames - 1 - excess / cost.frame_bytes)
    if fitting >= 2 and "frames" not in request.heatmaps.model_fields_set:
        return _with(cost, "heatmaps", frames=fitting)
    cause = _(
        "This run would store about {size:,.0f} MB; the limit is {limit:g} MB.",
        size=cost.stored_bytes / MEGABYTE,
        limit=limits.max_run_mb,
    )
    if fitting < 2:
        raise _too_large_a_model(cost, cause)
    remedy = _("Use at most {frames:,} frames.", frames=fitting)
    raise Invalid(f"{cause} {remedy}", field="heatmaps.frames")


def _too_large_a_model(cost: Cost, cause: str) -> Invalid:
    if not cost.spec.takes("architecture"):
        remedy = _("Use fewer rows or a smaller model.")
        return Invalid(f"{cause} {remedy}", field="model")
    remedy = _("Use fewer or smaller hidden layers.")
    return Invalid(f"{cause} {remedy}", field="architecture.hidden")


def _largest(most: int, too_large: Callable[[int], bool]) -> int:
    """The largest number from 1 to `most` that is not too large, or 0."""
    return bisect_right(range(1, most + 1), False, key=too_large)


def _with(cost: Cost, section: str, **changes: int) -> Cost:
    changed = getattr(cost.spec, section).model_copy(update=changes)
    return replace(cost, spec=cost.spec.model_copy(update={section: changed}))
