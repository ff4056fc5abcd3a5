"""Planning a projection, and reading a stored one."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fnnlab_service.store.runs import StoredProjection
from fnnlab_service.store.store import Store
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.unlabelled import UnlabelledRows, complete_rows
from fnnlab_shared.errors import Conflict, Invalid, existing
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.components import centred_kernel
from fnnlab_shared.models.least_squares import SECONDS_PER_CUBED_COLUMN
from fnnlab_shared.packing import Arrays, unpack
from fnnlab_shared.planning.cost import SECONDS_PER_WEIGHT_AND_ROW
from fnnlab_shared.planning.resolve import Work, data_of, found_dataset
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import MEGABYTE, Limits, at_most
from fnnlab_shared.specs.projections import SPARE_VECTORS, ProjectionRequest, ProjectionSpec

MOST_KERNEL_ROWS = 2000  # the matrix then has 32 MB
SECONDS_PER_KERNEL_ENTRY = 1e-7


def plan_projection(
    request: ProjectionRequest, limits: Limits, find: Callable[[str], Dataset | None]
) -> Work:
    dataset, asked = found_dataset(request.dataset, find), request.model_dump(exclude_none=True)
    generator = dataset.generator(request.generator)
    table = dataset.table(generator, limits)
    usual = table.those_of(dataset.suggested.get("features") or ())
    names = request.features or usual or [c.name for c in table.columns]
    features = table.several(names, "features")
    if len({column.name for column in features}) < len(features):
        raise Invalid(_("A feature is listed twice."), field="features")
    inputs, complete = (
        sum(len(column.labels or "1") for column in features),
        len(complete_rows(features)),
    )
    at_most(limits.max_columns, inputs, _("inputs"), "features")
    if complete < 2:
        raise Invalid(
            _("A projection needs two rows with a value in every feature."), field="features"
        )
    with_kernel = request.method == "kernel_pca"
    most_rows = min(complete, MOST_KERNEL_ROWS) if with_kernel else complete
    rows = request.rows or most_rows
    at_most(most_rows, rows, _("rows"), "rows")
    at_most(limits.max_input_values, rows * inputs, _("input values"), "features")
    most_components = rows if with_kernel else min(rows, inputs)
    count = (
        request.components if "components" in request.model_fields_set else min(2, most_components)
    )
    at_most(most_components, count, _("components"), "components")
    at_most(int(limits.max_run_mb * MEGABYTE / 16), rows * count, _("scores"), "components")
    defaults = {"normalize": "none" if dataset.image else "standard", "gamma": 1 / inputs}
    settled = {
        "dataset": dataset.id,
        "generator": generator,
        "features": [column.name for column in features],
        "target": table.column(request.target or dataset.suggested["target"], "target").name,
        "rows": rows,
        "components": count,
    }
    spec = parse(ProjectionSpec, defaults | asked | settled)
    if with_kernel and request.gamma is None:
        spec = spec.model_copy(update={"gamma": _suited_gamma(UnlabelledRows(table, spec))})
    data = data_of(dataset, spec.features, [], {"train": rows}, len(table) - complete)
    if with_kernel:
        seconds, checkpoint = rows**2 * SECONDS_PER_KERNEL_ENTRY, 8 * rows * (count + SPARE_VECTORS)
    else:
        seconds = (
            rows * inputs**2 * SECONDS_PER_WEIGHT_AND_ROW + inputs**3 * SECONDS_PER_CUBED_COLUMN
        )
        checkpoint = 8 * inputs**2
    return Work(spec, table, data, seconds, 16 * (rows + inputs) * count + checkpoint, checkpoint)


def _suited_gamma(data: UnlabelledRows) -> float:
    """Two rows are then about √(2 / γ) apart, whatever their units."""
    variance = float(data.inputs(data.rows).var(axis=0).sum())
    return min(float(f"{1 / (variance or 1):.6g}"), 1e12) or 1.0


class ProjectionReader:
    def __init__(self, store: Store, stored: StoredProjection) -> None:
        self.store, self.stored, self.state = store, stored, stored.state
        self.is_linear = stored.state.spec.method == "pca"

    @cached_property
    def cloud(self) -> UnlabelledRows:
        return UnlabelledRows(self.store.results.table(self.stored.table), self.state.spec)

    @cached_property
    def result(self) -> Arrays:
        if self.state.status == "cancelled":
            raise Conflict(_("This projection was stopped before it had a result."))
        if self.state.status != "finished":
            raise Conflict(self.state.error or _("This projection has not finished."))
        packed = self.store.results.frame(self.stored.computation, "weights", 0)
        return unpack(existing(filter(None, [packed])))

    @property
    def explained(self) -> Floats:
        """For PCA, of every component that there is."""
        return self.result["values"] / (self.result["total"].item() or 1)

    def reply(self) -> dict[str, Any]:
        reply = self.state.model_dump()
        if self.state.status != "finished":
            return reply
        result, count = self.result, self.state.spec.components
        return reply | {
            "inputs": self.cloud.input_names,
            "eigenvalues": result["values"][:count].copy(),
            "explained": self.explained[:count].copy(),
            "components": result["axes"].T.copy(),
            "row": self.cloud.source_rows + 1,
            "scores": result["scores"],
            "reconstruction_error": result["values"][count:].sum() if self.is_linear else None,
        }

    def project(self, rows: Floats) -> tuple[Floats, Floats | None]:
        """New rows in original units → their scores, and for PCA their reconstruction."""
        cloud, axes, mean = self.cloud, self.result["axes"], self.result["mean"]
        if self.is_linear:
            scores = (cloud.inputs(rows) - mean) @ axes
            return scores, cloud.encoding.scaling.undo(scores @ axes.T + mean)
        roots = np.sqrt(self.result["values"])
        axes = axes / np.where(roots > 0, roots, np.inf)
        pieces = np.array_split(rows, len(rows) // 500 + 1)
        return np.concatenate(
            [centred_kernel(cloud.kernel(each), mean) @ axes for each in pieces]
        ), None
